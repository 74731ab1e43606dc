"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[str, typer.Option("--model", "-m", help="A bundled name, a checkpoint folder or a Hub id.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda, cuda:1 and so on. The default is a GPU if there is one.")]
DataDir = Annotated[
    Path | None,
    typer.Option("--data-dir", "--data_dir", help="The corpus's zip or folder. The default is CLAIMGRAPH_DATA."),
]
Backend = Annotated[str, typer.Option(help="onnx, torch, or auto: onnx for a parser on a CPU, and otherwise torch.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Use at most this many cores. The default is all.")]

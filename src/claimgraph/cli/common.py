"""What several commands share: options, the progress bar, and how a batch with failures ends."""

import logging
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from claimgraph.report.formats import FORMATS

if TYPE_CHECKING:
    from claimgraph.jobs.job import Outcome

Model = Annotated[str, typer.Option("--model", "-m", help="A bundled name, a checkpoint folder or a Hub id.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda, cuda:1 and so on. The default is a GPU if there is one.")]
DataDir = Annotated[
    Path | None,
    typer.Option("--data-dir", "--data_dir", help="The corpus's zip or folder. The default is CLAIMGRAPH_DATA."),
]
Backend = Annotated[str, typer.Option(help="onnx, torch, or auto: onnx for a parser on a CPU, and otherwise torch.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Use at most this many cores. The default is all.")]
FormatName = Annotated[
    str | None,
    typer.Option("--format", "-f", help=f"{', '.join(FORMATS)}. The default follows the suffix of -o, else is tree."),
]
OutputPaths = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        help="Write to this file; for docx, brat, or a batch as aif, to this folder. .xlsx and .parquet hold "
        "the summary. Repeat it to write several.",
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace an output that is not, unchanged, an earlier one of claimgraph's.")
]
WordingFile = Annotated[
    Path | None, typer.Option(help="Your words for the comments in docx files. `claimgraph wording` starts that file.")
]

T = TypeVar("T")
logger = logging.getLogger(__name__)


def with_progress(items: Iterable[T], total: int | Callable[[], int], done: int = 0) -> Iterable[T]:
    """Show a progress bar, in a terminal and for more than one item. A `total` that is slow to count is a function."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    total = total() if callable(total) else total
    return tqdm(items, total=total, initial=done, unit="essay", disable=total < 2, leave=False)


def end_batch(outcome: "Outcome") -> None:
    """Exit with 1 if any input failed."""
    if failed := len(outcome.failures):
        if outcome.read + failed > 1:
            logger.error(f"{failed} of {outcome.read + failed} inputs could not be read.")
        raise typer.Exit(1)

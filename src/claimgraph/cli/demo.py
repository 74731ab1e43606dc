"""`claimgraph demo`."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import Device, Model
from claimgraph.errors import require


def demo(
    model: Model = "small",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The default is 7860, or the next that is free.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(help="Write the demo to this new folder as a Space, for `claimgraph push`.")
    ] = None,
    device: Device = None,
) -> None:
    """Serve a page, to this computer only, where you can paste an essay or upload a class's files."""
    require("gradio", "the demo")
    if export:
        from claimgraph.demo.space import export_space

        export_space(model, export)
        print(f"The Space is in {export}. Publish it with: claimgraph push {export} OWNER/NAME")
        return
    from claimgraph.demo.server import serve

    serve(model, device=device, port=port)

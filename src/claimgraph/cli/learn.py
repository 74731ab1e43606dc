"""`claimgraph learn`."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import Device, Model
from claimgraph.errors import UsageError


def learn(
    corrections: Annotated[Path, typer.Argument(help="The folder that the demo saved your corrections in.")],
    model: Model = "small",
    output: Annotated[
        Path, typer.Option("--output", "--output_dir", "-o", help="A new folder for the new model.")
    ] = Path("my-model"),
    device: Device = None,
) -> None:
    """Teach a model your habits of marking, from about 30 corrected essays.

    Each essay is held out in turn, and the new model is saved only if it agrees more with your marks on those.
    """
    if output.resolve().is_relative_to(corrections.resolve()):
        raise UsageError(f"{output} lies in {corrections}, which is only for corrections. Give -o another folder.")
    if Path(model).expanduser().resolve().is_relative_to(output.resolve()):
        raise UsageError(f"{output} holds the model to learn from, which stays as it is. Give -o a new folder.")

    from claimgraph.learning import comparison, run

    print(comparison.describe(run.learn(corrections, model, output, device)))

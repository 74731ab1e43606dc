"""`claimgraph learn`."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import Model
from claimgraph.errors import UsageError

_OWN_FIELDS = {"corpus": "the folder of corrections", "init_from": "--model"}


def learn(
    context: typer.Context,
    corrections: Annotated[Path, typer.Argument(help="The folder that the demo saved your corrections in.")],
    model: Model = "small",
    output: Annotated[
        Path, typer.Option("--output", "--output_dir", "-o", help="A new folder for the new model.")
    ] = Path("my-model"),
) -> None:
    """Fine-tune a model on your corrections, and say whether the new one is better. Run it again to resume.

    A third of the essays are held out, and both models are tested on those. Override any field of the recipe with
    a flag, such as --num_train_epochs.
    """
    from claimgraph.training.recipe import parse_flags

    overrides = parse_flags(context.args)
    for name in _OWN_FIELDS.keys() & overrides.keys():
        raise UsageError(f"learn takes no --{name}. Give {_OWN_FIELDS[name]} in its place.")
    if overrides.get("push_to_hub"):
        raise UsageError("learn pushes nothing. Publish the finished model with `claimgraph push`.")
    if output.resolve().is_relative_to(corrections.resolve()):
        raise UsageError(f"{output} lies in {corrections}, which is only for corrections. Give -o another folder.")
    if Path(model).expanduser().resolve().is_relative_to(output.resolve()):
        raise UsageError(f"{output} holds the model to learn from, which stays as it is. Give -o a new folder.")

    from claimgraph.experiments import learning

    print(learning.describe(learning.learn(corrections, model, output, overrides)))

"""`claimgraph train` and `claimgraph experiment`."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.errors import UsageError

RecipePath = Annotated[Path, typer.Argument(help="A YAML recipe.", show_default=False)]


def train(context: typer.Context, recipe: RecipePath) -> None:
    """Train a model from a recipe. Run it again to resume.

    Override any field with a flag, such as --encoder, --num_train_epochs, --learning_rate, --output_dir,
    --data_dir or --use_cpu. With --push_to_hub and --hub_model_id OWNER/NAME, checkpoints and the model go to the Hub.
    """
    from claimgraph.training.recipe import load_recipe, parse_flags

    settings = load_recipe(recipe, parse_flags(context.args))

    from claimgraph.training import run

    if results := run.train(settings):
        print(f"The model is in {settings.output_dir}.")
        if kept := results["kept"]:
            scores = ", ".join(f"{name} {100 * f1:.1f}" for name, f1 in kept.items() if name != "epoch")
            print(f"On validation, at epoch {kept['epoch']:.3g}: F1 of {scores} ({results['protocol']}).")


def experiment(context: typer.Context, recipe: RecipePath) -> None:
    """Run folds x seeds x settings, and write tables and plots. Run it again to resume.

    Override any field of the experiment or its training recipe with a flag, such as --output_dir or --encoder.
    """
    from claimgraph.experiments.plan import load_plan
    from claimgraph.training.recipe import parse_flags

    plan = load_plan(recipe, parse_flags(context.args))
    if any(getattr(setting, "push_to_hub", False) for setting in plan.recipes.values()):
        raise UsageError("an experiment pushes nothing. Set keep_models, and publish one with `claimgraph push`.")

    from claimgraph.experiments.runner import run_experiment

    print(run_experiment(plan), end="")

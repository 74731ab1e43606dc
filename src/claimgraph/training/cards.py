"""Write the model card of a run, and of each of its checkpoints."""

from pathlib import Path
from typing import Any

from claimgraph.checkpoints.folders import read_config
from claimgraph.files import write_text
from claimgraph.hub.cards import CARD
from claimgraph.hub.model_card import Training, model_card
from claimgraph.training.recipe import Recipe
from claimgraph.training.run_folder import PLACE_FIELDS


def write_card(folder: Path, recipe: Recipe, corpus: str, results: dict[str, Any], step: int | None = None) -> None:
    name = Path(str(getattr(recipe, "hub_model_id", None) or Path(recipe.output_dir).resolve())).name
    unset = {field for field in Recipe.model_fields if getattr(recipe, field) is None}
    training = Training(corpus, recipe.model_dump(exclude=PLACE_FIELDS | unset), results, step)
    write_text(folder / CARD, model_card(name, read_config(folder), training))

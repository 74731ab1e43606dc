"""Write the tables of docs/reference/recipes.md from the fields' definitions: `python docs/recipe_table.py`."""

import json
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from claimgraph.model_code.settings import SETTINGS
from claimgraph.training.recipe import Recipe, fields_for_one_model, model_fields

PAGE = Path(__file__).parent / "reference" / "recipes.md"
HEADING = "## Model settings\n"


def choices(annotation: Any) -> list[Any]:
    inner = get_args(annotation)
    return list(inner) if get_origin(annotation) is Literal else [one for part in inner for one in choices(part)]


def table(names: list[str]) -> str:
    rows = ["| Field | For | Default | Meaning |", "|---|---|---|---|"]
    for name in names:
        field = Recipe.model_fields[name]
        default = "" if field.is_required() else "`" + json.dumps(field.default).strip('"') + "`"
        others = ", ".join(f"`{one}`" for one in choices(field.annotation) if one != field.default)
        model = fields_for_one_model().get(name, "all").removeprefix("claimgraph-")
        rows.append(f"| `{name}` | {model} | {default}{f' (or {others})' * bool(others)} | {field.description} |")
    return "\n".join(rows)


def page() -> str:
    settings = list(dict.fromkeys(name for model_type in SETTINGS for name in model_fields(model_type)))
    others = [name for name in Recipe.model_fields if name not in settings]
    top = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    return f"{top}{HEADING}\n{table(settings)}\n\n## The run\n\n{table(others)}\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")

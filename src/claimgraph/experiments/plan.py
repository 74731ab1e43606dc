"""An experiment's recipe, and the runs that follow from it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from claimgraph.errors import UsageError
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.experiments.edges import EDGE_MEASURES
from claimgraph.training.recipe import Recipe, describe, make_recipe, read_recipe_file

# Every setting is scored on the same essays, and the experiment gives each run its seed and folder.
_NOT_PER_SETTING = {"corpus", "data_dir", "seed", "output_dir"}


class Design(BaseModel):
    """The fields that docs/guides/experiments.md describes. An experiment's others go to the training recipe."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    format_version: Literal[1] = 1
    recipe: str
    output_dir: str
    settings: dict[str, dict[str, Any] | None] = Field({"default": None}, min_length=1)
    seeds: list[Annotated[int, Field(ge=0, lt=2**32)]] = Field([0], min_length=1)
    folds: int | None = Field(None, ge=2)
    only_folds: list[int] | None = Field(None, min_length=1)
    fold_test_split: bool = False
    split: Literal["validation", "test"] = "validation"

    protocol: Literal["eger", "morio", "shuffling", "edu-ap", "graph", "segmentation"] = "eger"
    decoding: Literal["valid", "paper"] | None = None
    shuffled_probe: Literal["closed", "open"] | None = None
    measures: list[str] = []
    statistic: Literal["f1", "macro_f1"] = "f1"
    plots: list[str] = []

    max_runs: int | None = Field(None, ge=0)
    keep_models: bool = False

    @field_validator("seeds", "only_folds", "measures", "plots", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [value] if isinstance(value, int | str) else value

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if not set(self.only_folds or []) <= set(range(self.folds or 0)):
            raise ValueError("only_folds names a fold that does not exist. Set folds, and count from 0")
        if self.split == "test" and (self.folds or self.shuffled_probe):
            raise ValueError("folds and shuffled_probe never use the test split. Remove them, or remove split")
        if self.fold_test_split and (self.keep_models or not self.folds):
            raise ValueError("fold_test_split needs folds, and keeps no model, since each has seen test essays")
        known = [*Scorer(self.protocol).measures(), *(EDGE_MEASURES if self.protocol == "edu-ap" else [])]
        if unknown := [name for name in self.measures + self.plots if name not in known]:
            raise ValueError(f"{self.protocol} has no measure {unknown[0]}. Choose from: {', '.join(known)}")
        for name, values in self.settings.items():
            if not re.fullmatch(r"\w[\w.+-]*", name):
                raise ValueError(f"the setting {name!r} names files. Use only letters, digits and . + - _")
            if fixed := sorted(_NOT_PER_SETTING & set(values or {})):
                raise ValueError(f"{fixed[0]} cannot differ between settings. Remove it from {name}")
            if self.baseline_of(name) not in [*self.settings, None]:
                raise ValueError(f"the baseline of {name} is no setting. Choose from: {', '.join(self.settings)}")
        return self

    @property
    def counts_edges(self) -> bool:
        return bool(EDGE_MEASURES.keys() & {*self.measures, *self.plots})

    def baseline_of(self, setting: str) -> str | None:
        """The setting to test against: the one it names, else the first."""
        baseline = (self.settings[setting] or {}).get("baseline", next(iter(self.settings)))
        return None if baseline == setting else baseline


class Run(NamedTuple):
    setting: str
    fold: int | None
    seed: int

    @property
    def name(self) -> str:
        return self.setting + ("" if self.fold is None else f"_fold{self.fold}") + f"_seed{self.seed}"


@dataclass(frozen=True)
class Plan:
    design: Design
    recipes: dict[str, Recipe]  # by setting

    @property
    def folder(self) -> Path:
        return Path(self.design.output_dir)

    def runs(self) -> list[Run]:
        """All runs in order. Settings vary fastest, so an unfinished experiment already holds pairs to compare."""
        design = self.design
        folds = [None] if design.folds is None else list(dict.fromkeys(design.only_folds or range(design.folds)))
        return [
            Run(name, fold, seed) for seed in dict.fromkeys(design.seeds) for fold in folds for name in self.recipes
        ]

    @property
    def scoring(self) -> dict[str, Any]:
        """The fields that decide what a run's counts mean."""
        switches = {name: True for name in ("fold_test_split", "counts_edges") if getattr(self.design, name)}
        return self.design.model_dump(include={"protocol", "decoding", "folds", "split", "shuffled_probe"}) | switches

    def record_path(self, run: Run) -> Path:
        return self.folder / "runs" / f"{run.name}.json"

    def recipe_of(self, run: Run) -> Recipe:
        place = {"seed": run.seed, "output_dir": str(self.folder / "models" / run.name)}
        return self.recipes[run.setting].model_copy(update=place)


def load_plan(path: Path, overrides: Mapping[str, Any] | None = None) -> Plan:
    """Read an experiment's file, and check every setting's recipe before any run starts."""
    values = {**read_recipe_file(path), **(overrides or {})}
    if "seed" in values:
        raise UsageError(f"{path}: an experiment has seeds, not a seed. Write, for example, seeds: [0, 1, 2].")
    try:
        design = Design(**{name: value for name, value in values.items() if name in Design.model_fields})
    except ValidationError as error:
        raise UsageError(f"{path}: {describe(error)}.") from None
    shared = read_recipe_file(path.parent / design.recipe) | {"output_dir": design.output_dir}
    shared |= {name: value for name, value in values.items() if name not in Design.model_fields}
    recipes = {}
    for name, setting in design.settings.items():
        own = {field: value for field, value in (setting or {}).items() if field != "baseline"}
        recipes[name] = make_recipe(shared | own, f"{path}, setting {name}")
        if design.counts_edges and recipes[name].model_type != "claimgraph-edu-ap":
            raise UsageError(f"{path}: only EDU-AP has detected edges, and {name} is none. Remove those measures.")
    return Plan(design, recipes)

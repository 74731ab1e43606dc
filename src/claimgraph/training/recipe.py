"""A recipe: everything that decides a training run, from a YAML file and flags."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from claimgraph.dataset_script.shuffling import check_shuffling
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.text import read_text

FORMAT_VERSION = 1
# Trainer would accept these, and then ignore them or fail without a word.
_UNSUPPORTED = {
    "resume_from_checkpoint": "A run resumes by itself when its command is run again",
    "label_smoothing_factor": "The models compute their own loss",
    "hub_token": "A recipe is published with its model. Set HF_TOKEN, or run `hf auth login`",
}
PARSER_SETTINGS = (
    "read_title",
    "max_link_distance",
    "min_component_words",
    "thesis_bonus",
    "rare_label_weight",
    "structured_loss",
    "element_loss_weight",
)
_MODEL_FIELDS = {
    "claimgraph-parser": (*PARSER_SETTINGS, "drop_thesis", "extra_corpus"),
    "claimgraph-tagger": ("labels", "level"),
    "claimgraph-edu-ap": ("segmenter", "context", "edge_loss_weight", "word_loss_weight", "beta"),
}


class Recipe(BaseModel):
    """docs/training.md describes the fields. Any other field is one of transformers' `TrainingArguments`."""

    model_config = ConfigDict(extra="allow", frozen=True, protected_namespaces=(), coerce_numbers_to_str=True)

    format_version: Literal[1] = 1
    model_type: Literal["claimgraph-parser", "claimgraph-tagger", "claimgraph-edu-ap", "claimgraph-segmenter"] = (
        "claimgraph-parser"
    )
    init_from: str | None = None
    encoder: str | None = None
    encoder_revision: str | None = None
    corpus: str = "aaec"
    data_dir: str | None = None
    max_train_documents: int | None = Field(None, gt=0)
    extra_corpus: str | list[str] | None = None
    extra_per_epoch: int = Field(1000, gt=0)
    output_dir: str

    window: int = Field(512, ge=16)
    structure: Literal["forest", "graph"] | None = None
    read_title: bool = True
    max_link_distance: int = Field(12, gt=0)
    min_component_words: int = Field(1, gt=0)
    thesis_bonus: float = Field(0, ge=0, allow_inf_nan=False)
    rare_label_weight: float = Field(1, gt=0)
    structured_loss: bool = False
    element_loss_weight: float = Field(4, gt=0, allow_inf_nan=False)
    labels: Literal[3, 7] = 7
    level: Literal["sentence", "paragraph", "essay"] = "paragraph"
    segmenter: str = "edu-segmenter"
    context: Literal["none", "prompt", "left", "all"] = "prompt"
    edge_loss_weight: float = Field(0.95, ge=0, le=1)
    word_loss_weight: float = Field(1, gt=0)
    beta: float = Field(0.85, gt=0.5, le=1)

    drop_title: float = Field(0, ge=0, le=1)
    one_block: float = Field(0, ge=0, le=1)
    drop_thesis: float = Field(0, ge=0, le=1)
    misspell: float = Field(0, ge=0, le=1)
    shuffling: Literal["none", "closed", "open"] = "none"
    shuffling_percent: float = Field(0, ge=0, allow_inf_nan=False)

    num_train_epochs: float = Field(10, gt=0)
    per_device_train_batch_size: int = Field(2, gt=0)
    learning_rate: float = Field(1e-4, gt=0)
    head_learning_rate: float = Field(1e-3, gt=0)
    warmup_steps: float = Field(0.1, ge=0)
    weight_decay: float = Field(0.01, ge=0)
    attention_dropout: float | None = Field(None, ge=0, lt=1)
    hidden_dropout: float | None = Field(None, ge=0, lt=1)
    freeze_word_embeddings: bool = False
    adapter_rank: int | None = Field(None, gt=0)
    adapter_int8: bool = False
    early_stopping_patience: int | None = Field(None, gt=0)
    seed: int = Field(0, ge=0, lt=2**32)
    bf16: Literal["auto"] | bool = "auto"
    use_cpu: bool = False

    @model_validator(mode="before")
    @classmethod
    def _checkpoint_wins(cls, values: dict[str, Any]) -> dict[str, Any]:
        """So that `--init_from` works with any recipe."""
        return values | {"encoder": None, "encoder_revision": None} if values.get("init_from") else values

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if not (self.encoder or self.init_from):
            raise ValueError("encoder is missing. Add it, or name a checkpoint to start from with init_from")
        for model_type, names in _MODEL_FIELDS.items():
            changed = [name for name in names if getattr(self, name) != Recipe.model_fields[name].default]
            if changed and model_type != self.model_type:
                raise ValueError(f"{changed[0]} is among the settings of {model_type}. Remove it, or set model_type")
        if self.adapter_int8 and not self.adapter_rank:
            raise ValueError("adapter_int8 needs an adapter. Remove it, or set adapter_rank")
        if self.drop_title + self.one_block > 1:
            raise ValueError("drop_title and one_block are shares of the same essays. Keep their sum at most 1")
        check_shuffling(self.shuffling, self.shuffling_percent, self.level)
        return self

    @property
    def extra_corpora(self) -> list[str]:
        return [self.extra_corpus] if isinstance(self.extra_corpus, str) else self.extra_corpus or []

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(), sort_keys=False)


def load_recipe(path: Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    return make_recipe({**read_recipe_file(path), **(overrides or {})}, path)


def read_recipe_file(path: Path) -> dict[str, Any]:
    """A corpus that starts with a dot is a folder relative to the recipe."""
    try:
        values = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise ClaimgraphError(f"{path} is not valid YAML. Mend it:\n{error}") from None
    if not isinstance(values, dict):
        raise ClaimgraphError(f"{path} is no recipe. Expected lines such as `learning_rate: 1e-4`.")
    if values.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise ClaimgraphError(
            f"{path} has format_version {values['format_version']!r}, and this release reads {FORMAT_VERSION}. "
            "Upgrade claimgraph."
        )
    return {
        str(name): _from_folder(path.parent, value) if name in ("corpus", "extra_corpus") else value
        for name, value in values.items()
    }


def _from_folder(folder: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_from_folder(folder, item) for item in value]
    return str((folder / value).resolve()) if isinstance(value, str) and value.startswith(".") else value


def make_recipe(values: Mapping[str, Any], path: Path | str) -> Recipe:
    """`path` names the recipe in errors."""
    own = {name: value for name, value in values.items() if name in Recipe.model_fields}
    others = {name: _trainer_argument(name, value, path) for name, value in values.items() if name not in own}
    try:
        return Recipe(**own, **others)
    except ValidationError as error:
        raise UsageError(f"{path}: {describe(error)}.") from None


def describe(error: ValidationError) -> str:
    problems = []
    for problem in error.errors():
        name, message = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "missing":
            problems.append(f"{name} is missing. Add it")
        else:
            problems.append(f"{name} is {problem['input']!r}. {message}" if name else message)
    return "; ".join(problems)


def parse_flags(flags: Iterable[str]) -> dict[str, Any]:
    """`--name value`, `--name=value`, or `--name` alone for true. Values are YAML."""
    values: dict[str, Any] = {}
    waiting = None
    for flag in flags:
        if flag.startswith("--"):
            name, equals, value = flag[2:].partition("=")
            name = name.replace("-", "_")
            values[name], waiting = (_flag_value(name, value), None) if equals else (True, name)
        elif waiting:
            values[waiting], waiting = _flag_value(waiting, flag), None
        else:
            raise UsageError(f"{flag!r} follows no flag. Override a recipe's field with --name value.")
    return values


def _flag_value(name: str, text: str) -> Any:
    field = Recipe.model_fields.get(name)
    is_one_name = name == "extra_corpus" and not text.startswith("[")
    if field and (field.annotation in (str, str | None) or is_one_name) and text != "null":
        return text  # a folder may be called 010 or on
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return text


def _trainer_argument(name: str, value: Any, path: Path | str) -> Any:
    from transformers import TrainingArguments

    if name in _UNSUPPORTED:
        raise UsageError(f"{path}: {name} is not supported. {_UNSUPPORTED[name]}.")
    known: dict[str, Any] = {field.name: field.type for field in fields(TrainingArguments) if field.init}
    if name not in known:
        close = difflib.get_close_matches(name, [*Recipe.model_fields, *known], n=1)
        hint = f"Did you mean {close[0]}?" if close else "Remove it."
        raise UsageError(f"{path}: {name} is no field of a recipe or of TrainingArguments. {hint}")
    if value is False and name.endswith("_strategy"):
        return "no"  # which YAML reads as false
    if known[name] not in (int, float, bool):
        return value
    try:
        return TypeAdapter(known[name]).validate_python(value)  # YAML reads 3e-5 as a string
    except ValidationError as error:
        raise UsageError(f"{path}: {name} is {value!r}. {error.errors()[0]['msg']}.") from None

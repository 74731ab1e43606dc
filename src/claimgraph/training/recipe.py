"""A recipe: everything that decides a training run, from a YAML file and flags."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, create_model, model_validator

from claimgraph.dataset_script.shuffling import check_shuffling
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.model_code.settings import SETTINGS, Settings
from claimgraph.text import read_text

FORMAT_VERSION = 1
# Trainer would accept these, and then ignore them or fail without a word.
_UNSUPPORTED = {
    "resume_from_checkpoint": "A run resumes by itself when its command is run again",
    "label_smoothing_factor": "The models compute their own loss",
    "hub_token": "A recipe is published with its model. Set HF_TOKEN, or run `hf auth login`",
}
_MODEL_FIELDS = {
    "claimgraph-parser": ["drop_thesis", "extra_corpus", "feed_forward_width", "other_writing", "repeat_rare_essays"],
    "claimgraph-tagger": ["labels"],
    "claimgraph-edu-ap": ["segmenter"],
}


def model_fields(model_type: str) -> list[str]:
    """The settings of that model which a recipe can give."""
    return [own.name for own in fields(SETTINGS[model_type]) if "description" in own.metadata]


def fields_for_one_model() -> dict[str, str]:
    """The fields that only one model has, each with that model's type."""
    names = {name: kind for kind in SETTINGS for name in [*model_fields(kind), *_MODEL_FIELDS.get(kind, [])]}
    return {name: kind for name, kind in names.items() if not hasattr(Settings, name)}


def _field(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **(limits and limits | {"allow_inf_nan": False}))


_SETTINGS: dict[str, Any] = {
    own.name: (own.type, _field(own.default, **own.metadata))
    for settings in SETTINGS.values()
    for own in fields(settings)
    if "description" in own.metadata
}
_ModelType = Literal["claimgraph-parser", "claimgraph-tagger", "claimgraph-edu-ap", "claimgraph-segmenter"]
_ModelSettings: Any = create_model("ModelSettings", **_SETTINGS)


class Recipe(_ModelSettings):
    """The models' settings and these fields. Any other field is one of transformers' `TrainingArguments`."""

    model_config = ConfigDict(extra="allow", frozen=True, protected_namespaces=(), coerce_numbers_to_str=True)

    format_version: Literal[1] = _field(1, "The recipe format's version.")
    model_type: _ModelType = _field("claimgraph-parser", "The model to train.")
    init_from: str | None = _field(None, "A bundled name, folder or Hub id to fine-tune, in place of `encoder`.")
    encoder: str | None = _field(None, "A text encoder with a fast tokenizer and safetensors weights.")
    encoder_revision: str | None = _field(None, "Its revision on the Hub, if not the latest.")
    corpus: str = _field("aaec", "A name, path or Hub id. A path that starts with a dot is relative to the recipe.")
    data_dir: str | None = _field(None, "Where named corpora lie, if not in `CLAIMGRAPH_DATA`.")
    max_train_documents: int | None = _field(None, "Train on a sample of this size, drawn with the seed.", gt=0)
    extra_corpus: str | list[str] | None = _field(None, "One or more further corpora, with graphs, elements or both.")
    extra_per_epoch: int = _field(1000, "How many of their essays an epoch has. All come once before any again.", gt=0)
    repeat_rare_essays: int = _field(0, "How many more times one of those with a Counterclaim comes.", ge=0)
    other_writing: str | None = _field(
        None, "Texts that make no argument, so that calibration can teach it to abstain."
    )
    other_per_epoch: int = _field(300, "How many of those, and of short arguments, an epoch has.", gt=0)
    output_dir: str = _field(..., "Where the run goes.")

    structure: Literal["forest", "graph"] | None = _field(None, "Of the links, in place of what the data show.")
    labels: Literal[3, 7] = _field(7, "3 for untyped spans, and 7 for typed ones.")
    segmenter: str = _field("edu-segmenter", "The checkpoint that finds the EDUs.")

    drop_title: float = _field(0, "How often an essay is shown without its title.", ge=0, le=1)
    one_block: float = _field(0, "How often it is shown as one untitled block.", ge=0, le=1)
    drop_thesis: float = _field(0, "How often it is shown without the sentences that hold its thesis.", ge=0, le=1)
    misspell: float = _field(0, "The share of words that get a typing error.", ge=0, le=1)
    shuffling: Literal["none", "closed", "open"] = _field("none", "Add shuffled copies. `open` needs `level: essay`.")
    shuffling_percent: float = _field(0, "Their number, in percent of the training essays.", ge=0)

    num_train_epochs: float = _field(10, "Passes over the corpus.", gt=0)
    per_device_train_batch_size: int = _field(2, "In essays, for every model.", gt=0)
    learning_rate: float = _field(1e-4, "For the encoder. After the warm-up it falls linearly.", gt=0)
    head_learning_rate: float = _field(1e-3, "For the layers above it.", gt=0)
    warmup_steps: float = _field(0.1, "Below 1, a share of all steps.", ge=0)
    weight_decay: float = _field(0.01, "For matrices, not for biases and norms.", ge=0)
    attention_dropout: float | None = _field(None, "In place of the encoder's own. On a CPU, 0 is faster.", ge=0, lt=1)
    hidden_dropout: float | None = _field(None, "The same for its other dropout.", ge=0, lt=1)
    freeze_word_embeddings: bool = _field(False, "Faster, and keeps unseen words in line with seen ones.")
    freeze_from: float | None = _field(
        None, "After this share of the steps, freeze a BERT-like encoder layer by layer, for speed.", ge=0, lt=1
    )
    feed_forward_width: int | None = _field(None, "First narrow a BERT-like encoder to this, for speed.", gt=0)
    adapter_rank: int | None = _field(None, "Train a low-rank adapter on a frozen encoder. It is saved merged.", gt=0)
    continue_adapter: bool = _field(False, "Train the adapter of `init_from` further, and not a new one on top of it.")
    adapter_int8: bool = _field(False, "Multiply by the frozen weights in 8 bits, in fp32 runs on a CPU with AVX2.")
    early_stopping_patience: int | None = _field(None, "Stop after this many epochs without a better score.", gt=0)
    seed: int = _field(0, "For new weights, the order of essays and their variations.", ge=0, lt=2**32)
    bf16: Literal["auto"] | bool = _field("auto", "`auto` is on where the hardware has instructions for it.")
    use_cpu: bool = _field(False, "Stay on the CPU although there is a GPU.")

    @model_validator(mode="before")
    @classmethod
    def _checkpoint_wins(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Ignore the encoder if there is a checkpoint, so that `--init_from` works with any recipe."""
        return values | {"encoder": None, "encoder_revision": None} if values.get("init_from") else values

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if not (self.encoder or self.init_from):
            raise ValueError("encoder is missing. Add it, or name a checkpoint to start from with init_from")
        for name, model_type in fields_for_one_model().items():
            if getattr(self, name) != Recipe.model_fields[name].default and model_type != self.model_type:
                raise ValueError(f"{name} is among the settings of {model_type}. Remove it, or set model_type")
        if self.adapter_int8 and not self.adapter_rank:
            raise ValueError("adapter_int8 needs an adapter. Remove it, or set adapter_rank")
        if self.feed_forward_width and self.adapter_rank:
            raise ValueError("feed_forward_width changes the encoder, which an adapter leaves as it is. Remove one")
        if self.continue_adapter and not (self.adapter_rank and self.init_from):
            raise ValueError("continue_adapter needs init_from and its adapter_rank. Remove it, or set both")
        if self.drop_title + self.one_block > 1:
            raise ValueError("drop_title and one_block are shares of the same essays. Keep their sum at most 1")
        check_shuffling(self.shuffling, self.shuffling_percent, self.level)
        return self

    @property
    def extra_corpora(self) -> list[str]:
        return [self.extra_corpus] if isinstance(self.extra_corpus, str) else self.extra_corpus or []

    def inheriting(self, values: Mapping[str, Any]) -> Self:
        """A copy in which the model settings that this recipe does not name are taken from `values`."""
        names = {*model_fields(self.model_type), "labels"} - self.model_fields_set
        return self.model_copy(update={name: values[name] for name in names if name in values})

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(), sort_keys=False)


def load_recipe(path: Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    return make_recipe({**read_recipe_file(path), **(overrides or {})}, path)


def read_recipe_file(path: Path) -> dict[str, Any]:
    """Read a recipe's YAML as a dict. A corpus that starts with a dot is relative to the file."""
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
        str(name): _from_folder(path.parent, value) if name in ("corpus", "extra_corpus", "other_writing") else value
        for name, value in values.items()
    }


def _from_folder(folder: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_from_folder(folder, item) for item in value]
    return str((folder / value).resolve()) if isinstance(value, str) and value.startswith(".") else value


def make_recipe(values: Mapping[str, Any], path: Path | str) -> Recipe:
    """Check the values and make a recipe of them. `path` names it in errors."""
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

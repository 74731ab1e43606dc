"""Each model's settings, defined once. Its config, a recipe and the table in the docs all take them from here."""

import math
import operator
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, Self, get_args, get_origin

Level = Literal["sentence", "paragraph", "essay"]
_LIMITS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def setting(default: Any, description: str, **limits: float) -> Any:
    """A field that a recipe can set too. `limits` are ge, gt, le and lt."""
    return field(default=default, metadata={"description": description, **limits})


def _unmet(own: Field, value: Any) -> str | None:
    """What a setting's value must be, if it is not."""
    if get_origin(own.type) is Literal:
        return None if value in get_args(own.type) else f"one of {', '.join(get_args(own.type))}"
    if own.type is bool:
        return None if isinstance(value, bool) else "true or false"
    if own.type not in (int, float):
        return None
    limits = {name: limit for name, limit in own.metadata.items() if name in _LIMITS}
    is_number = isinstance(value, int) or (own.type is float and isinstance(value, float) and math.isfinite(value))
    if is_number and all(getattr(operator, name)(value, limit) for name, limit in limits.items()):
        return None
    bounds = " and ".join(f"{_LIMITS[name]} {limit}" for name, limit in limits.items())
    return ("a whole number" if own.type is int else "a number") + (bounds and f" that is {bounds}")


def fixed(default: Any, **limits: float) -> Any:
    """A field that only a config sets."""
    return field(default=default, metadata=limits)


@dataclass(kw_only=True)
class Settings:
    window: int = setting(512, "Subwords per encoder window, cut to what the encoder allows.", ge=16)
    dropout: float = fixed(0.1, ge=0, lt=1)
    language: str | None = None  # with "en", a text in another language gets an empty graph

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        """Read the settings from a config as JSON. Those that an earlier release lacked get their defaults.

        Raises ValueError for a value that no model can have.
        """
        for own in fields(cls):
            if own.name in config and (expected := _unmet(own, config[own.name])):
                raise ValueError(f"{own.name} is {config[own.name]!r}. Make it {expected}")
        return cls(**{own.name: config[own.name] for own in fields(cls) if own.name in config})


@dataclass(kw_only=True)
class ParserSettings(Settings):
    read_title: bool = setting(True, "Whether the encoder reads the title before each paragraph.")
    max_link_distance: int = setting(12, "How many components away a link's target may be. In AAEC, 11 at most.", gt=0)
    min_component_words: int = setting(1, "A shorter span is taken for a slip, and left out, unless it is given.", gt=0)
    thesis_bonus: float = setting(
        0.0, "With no elements, a forest with no thesis is decoded again with this added to the likeliest one.", ge=0
    )
    structured_loss: bool = setting(False, "Train on whole tag sequences and forests, not on each word and head alone.")
    rare_label_weight: float = setting(1.0, "The loss weight of every stance and relation type but the first.", gt=0)
    element_loss_weight: float = setting(4.0, "The loss weight of the elements, beside the graph.", gt=0)
    teacher_weight: float = setting(0.5, "The share of a teacher's probabilities in the elements' targets.", ge=0, le=1)
    tag_loss_weight: float = fixed(3.0, ge=0)
    head_loss_weight: float = fixed(0.5, ge=0)
    span_size: int = fixed(256, ge=2)
    element_size: int = fixed(256, ge=2)
    calibration: dict | None = None  # for each kind of score, the weights of a logistic regression


@dataclass(kw_only=True)
class TaggerSettings(Settings):
    level: Level = setting("paragraph", "What the encoder reads at once.")


@dataclass(kw_only=True)
class EduApSettings(Settings):
    context: Literal["none", "prompt", "left", "all"] = setting("prompt", "What a paragraph attends to.")
    edge_loss_weight: float = setting(0.95, "The paper's λ.", ge=0, le=1)
    word_loss_weight: float = setting(1.0, "Multiplies the loss of the words' tags. It is 1 in the paper.", gt=0)
    beta: float = setting(0.85, "The paper's β. At 1, the δ penalty is off.", gt=0.5, le=1)
    delta: Literal["printed", "one-sided"] = setting("printed", "The δ penalty as printed, or as in the authors' code.")
    label_smoothing: float = fixed(0.1, ge=0, lt=1)
    biaffine_size: int = fixed(600, gt=0)
    decoding: Literal["valid", "paper"] = "valid"
    own_markers: bool = False  # [ROOT] and [EDU] have vectors apart from the encoder's, and are not in the tokenizer


SETTINGS: dict[str, type[Settings]] = {
    "claimgraph-parser": ParserSettings,
    "claimgraph-tagger": TaggerSettings,
    "claimgraph-edu-ap": EduApSettings,
    "claimgraph-segmenter": Settings,
}

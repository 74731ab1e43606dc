"""Each model's settings, defined once. Its config, a recipe and the table in the docs all take them from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

Level = Literal["sentence", "paragraph", "essay"]


def setting(default: Any, description: str, **limits: float) -> Any:
    """A field that a recipe can set too, unlike a plain one. `limits` are ge, gt, le and lt."""
    return field(default=default, metadata={"description": description, **limits})


@dataclass(kw_only=True)
class Settings:
    window: int = setting(512, "Subwords per encoder window, cut to what the encoder allows.", ge=16)
    dropout: float = 0.1

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        """Read the settings from a config as JSON. Those that an earlier release lacked get their defaults."""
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
    tag_loss_weight: float = 3.0
    head_loss_weight: float = 0.5
    span_size: int = 256
    element_size: int = 256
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
    label_smoothing: float = 0.1
    biaffine_size: int = 600
    decoding: str = "valid"  # or paper


SETTINGS: dict[str, type[Settings]] = {
    "claimgraph-parser": ParserSettings,
    "claimgraph-tagger": TaggerSettings,
    "claimgraph-edu-ap": EduApSettings,
    "claimgraph-segmenter": Settings,
}

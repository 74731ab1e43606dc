"""The configs of claimgraph's models."""

from dataclasses import asdict
from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from .scheme import ESSAY_SCHEME, Scheme

FORMAT_VERSION = 1


class ClaimgraphConfig(PreTrainedConfig):
    """What every model has: an encoder, the subwords in one of its windows, and an annotation scheme.

    `encoder_name` is the pretrained encoder that training began from. `trained_on` lists the `name`, `credit` and
    `terms` of each corpus that shaped the weights.
    """

    sub_configs = {"encoder_config": AutoConfig}

    encoder_config: dict | PreTrainedConfig | None = None
    encoder_name: str | None = None
    scheme: dict | None = None
    window: int = 512
    dropout: float = 0.1
    trained_on: list | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if self.encoder_config is None:
            self.encoder_config = AutoConfig.for_model("bert")
        elif isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        self.scheme = self.scheme or asdict(ESSAY_SCHEME)
        kwargs.setdefault("format_version", FORMAT_VERSION)
        # Set anew on every load: from the Hub, transformers prefixes the entry with the repository's name.
        kwargs["custom_pipelines"] = {
            "argument-mining": {"impl": "pipeline.ArgumentMiningPipeline", "pt": ["AutoModel"]}
        }
        super().__post_init__(**kwargs)

    def get_scheme(self) -> Scheme:
        return Scheme(**(self.scheme or {}))


class ParserConfig(ClaimgraphConfig):
    """`max_link_distance` is how many components away a head may be; in AAEC the farthest is 11.

    A span of fewer than `min_component_words` words is taken for a slip of the tags, and is no component.
    A forest with no major claim is decoded again with `thesis_bonus` added to the likeliest one's log-probability.
    `calibration` has a slope and an offset for the logit of a `component`'s score, and of a `relation`'s.
    There is an element head if the scheme has `element_types`.
    """

    model_type = "claimgraph-parser"

    read_title: bool = True
    span_size: int = 256
    max_link_distance: int = 12
    min_component_words: int = 1
    thesis_bonus: float = 0.0
    tag_loss_weight: float = 3.0
    head_loss_weight: float = 0.5
    rare_label_weight: float = 1.0
    structured_loss: bool = False
    element_size: int = 256
    element_loss_weight: float = 4.0
    calibration: dict | None = None


class TaggerConfig(ClaimgraphConfig):
    """`level` is what the encoder reads at once: a sentence, a paragraph or the essay."""

    model_type = "claimgraph-tagger"

    level: str = "paragraph"


class SegmenterConfig(ClaimgraphConfig):
    model_type = "claimgraph-segmenter"


class EduApConfig(ClaimgraphConfig):
    """`context` is what a paragraph attends to: none, prompt, left or all. `decoding` is valid or paper.

    `edge_loss_weight` is the paper's λ. With a `beta` of 1 the loss has no δ term. `word_loss_weight` multiplies the
    loss of the words' tags, and is 1 in the paper.
    """

    model_type = "claimgraph-edu-ap"
    sub_configs = {**ClaimgraphConfig.sub_configs, "segmenter_config": SegmenterConfig}

    segmenter_config: Any = None
    segmenter_tokenizer_bytes: int = 0
    context: str = "prompt"
    decoding: str = "valid"
    biaffine_size: int = 600
    edge_loss_weight: float = 0.95
    word_loss_weight: float = 1.0
    beta: float = 0.85
    label_smoothing: float = 0.1

    def __post_init__(self, **kwargs: Any) -> None:
        if not isinstance(self.segmenter_config, PreTrainedConfig):
            self.segmenter_config = SegmenterConfig(**(self.segmenter_config or {}))
        super().__post_init__(**kwargs)


EduApConfig.register_for_auto_class()
ParserConfig.register_for_auto_class()
SegmenterConfig.register_for_auto_class()
TaggerConfig.register_for_auto_class()

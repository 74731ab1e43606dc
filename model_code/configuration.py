"""The configs of claimgraph's models."""

import os
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import Any

from transformers import AutoConfig, PreTrainedConfig

from .processing_tagger import EDU_SCHEME, tag_names
from .scheme import ESSAY_SCHEME, Scheme
from .settings import SETTINGS, EduApSettings, ParserSettings, Settings, TaggerSettings
from .terms import save_license

FORMAT_VERSION = 1


class ClaimgraphConfig(PreTrainedConfig, Settings):
    """What every model has: an encoder, an annotation scheme, and the fields of its class in settings.py.

    `encoder_name` is the pretrained encoder that training began from. `trained_on` lists the `name`, `credit` and
    `terms` of each corpus that shaped the weights.
    """

    sub_configs = {"encoder_config": AutoConfig}
    default_scheme = ESSAY_SCHEME
    pipelines = {"argument-mining": "ArgumentMiningPipeline"}

    encoder_config: dict | PreTrainedConfig | None = None
    encoder_name: str | None = None
    scheme: dict | None = None
    trained_on: list | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if self.encoder_config is None:
            self.encoder_config = AutoConfig.for_model("bert")
        elif isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        self.scheme = self.scheme or asdict(self.default_scheme)
        self.id2label = dict(enumerate(self.word_labels()))
        self.label2id = {name: index for index, name in self.id2label.items()}
        SETTINGS.get(self.model_type, Settings).of(vars(self))
        kwargs.setdefault("format_version", FORMAT_VERSION)
        # Set anew on every load: from the Hub, transformers prefixes the entry with the repository's name.
        kwargs["custom_pipelines"] = {
            task: {"impl": f"pipeline.{name}", "pt": ["AutoModel"]} for task, name in self.pipelines.items()
        }
        super().__post_init__(**kwargs)

    # What code that is written for any model asks of a config.
    hidden_size = property(attrgetter("encoder_config.hidden_size"))
    num_attention_heads = property(attrgetter("encoder_config.num_attention_heads"))
    num_hidden_layers = property(attrgetter("encoder_config.num_hidden_layers"))
    vocab_size = property(attrgetter("encoder_config.vocab_size"))

    def save_pretrained(self, save_directory: str | os.PathLike, *args: Any, **kwargs: Any) -> None:
        """Every stock way to save or push a model comes here, so its terms go wherever it goes."""
        super().save_pretrained(save_directory, *args, **kwargs)
        save_license(Path(save_directory), self.trained_on or [])

    def get_scheme(self) -> Scheme:
        return Scheme(**(self.scheme or {}))

    def check_labels(self) -> None:
        """`from_pretrained` may have been given `id2label` or `num_labels`, which saving and decoding would ignore."""
        if list((self.id2label or {}).values()) != self.word_labels():
            raise ValueError(
                f"a {self.model_type} takes its labels from its scheme, so id2label and num_labels cannot be set. For "
                'other labels, use from_encoder(model.encoder, scheme={"component_types": [...]}) of the same class.'
            )

    def word_labels(self) -> list[str]:
        """What the model's `logits` score."""
        return tag_names(self.get_scheme().component_types)


class ParserConfig(ClaimgraphConfig, ParserSettings):
    model_type = "claimgraph-parser"


class TaggerConfig(ClaimgraphConfig, TaggerSettings):
    model_type = "claimgraph-tagger"
    default_scheme = Scheme(ESSAY_SCHEME.component_types)
    pipelines = ClaimgraphConfig.pipelines | dict.fromkeys(["token-classification", "ner"], "TaggingPipeline")

    def __post_init__(self, **kwargs: Any) -> None:
        as_classifier = {"AutoModelForTokenClassification": "modeling_tagger.ClaimgraphTagger"}
        super().__post_init__(**kwargs | {"auto_map": kwargs.get("auto_map", {}) | as_classifier})


class SegmenterConfig(ClaimgraphConfig):
    model_type = "claimgraph-segmenter"
    default_scheme = EDU_SCHEME


class EduApConfig(ClaimgraphConfig, EduApSettings):
    model_type = "claimgraph-edu-ap"
    sub_configs = {**ClaimgraphConfig.sub_configs, "segmenter_config": SegmenterConfig}

    segmenter_config: Any = None
    segmenter_tokenizer_bytes: int = 0

    def __post_init__(self, **kwargs: Any) -> None:
        if not isinstance(self.segmenter_config, PreTrainedConfig):
            self.segmenter_config = SegmenterConfig(**(self.segmenter_config or {}))
        self.segmenter_config.name_or_path = ""  # a folder of the user's has no place in a published config
        super().__post_init__(**kwargs)

    def word_labels(self) -> list[str]:
        return ["O", "I"]


EduApConfig.register_for_auto_class()
ParserConfig.register_for_auto_class()
SegmenterConfig.register_for_auto_class()
TaggerConfig.register_for_auto_class()

"""claimgraph-tagger: one BIO tag per word, from a linear layer on the encoder."""

from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from .configuration import TaggerConfig
from .decoding_tagger import TaggerPredictor
from .modeling_base import ClaimgraphModel, concatenate, mean_loss
from .processing_tagger import tag_names


class ClaimgraphTagger(ClaimgraphModel):
    config_class = TaggerConfig

    def __init__(self, config: TaggerConfig) -> None:
        super().__init__(config)
        labels = 1 + 2 * len(config.get_scheme().component_types)
        self.tag_head = nn.Linear(self.encoder.config.hidden_size, labels)
        self.post_init()

    def label_heads(self) -> dict[str, list[str]]:
        return {"tag_head": tag_names(self.config.get_scheme().component_types)}

    def score_words(self, input_ids: Tensor, attention_mask: Tensor, word_index: Tensor) -> dict[str, Tensor]:
        """Windows to the log-probabilities of each word's tags, `tags` [n, labels]."""
        return {"tags": self.tag_head(self.encode_words(input_ids, attention_mask, word_index)).log_softmax(-1)}

    def forward(self, windows: list[dict[str, Tensor]], word_order: Tensor, tags: Tensor) -> dict[str, Tensor]:
        words = concatenate([self.score_words(**batch) for batch in windows])
        return {"loss": mean_loss(words["tags"][word_order], tags)}

    def predictor(self, tokenizer: PreTrainedTokenizerBase) -> TaggerPredictor:
        return TaggerPredictor(
            encode=self.window_encoder(tokenizer),
            word_stage=self._numpy_stage(self.score_words),
            scheme=self.config.get_scheme(),
            level=self.config.level,
        )


ClaimgraphTagger.register_for_auto_class("AutoModel")

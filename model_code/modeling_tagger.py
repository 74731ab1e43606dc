"""claimgraph-tagger: one BIO tag per word, from a linear layer on the encoder."""

from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from .configuration import TaggerConfig
from .decoding_tagger import TaggerPredictor
from .modeling_base import ClaimgraphModel
from .pipeline import TaggingPipeline


class ClaimgraphTagger(ClaimgraphModel):
    """The shuffling paper's tagger, which is an ordinary token classifier.

    >>> claimgraph.ClaimgraphTagger.from_encoder(encoder_name).config.id2label[3]
    'B-Claim'
    """

    config_class = TaggerConfig
    pipeline_class = TaggingPipeline  # `pipeline` finds it by itself only when it is given a folder or an id

    def __init__(self, config: TaggerConfig) -> None:
        super().__init__(config)
        self.tag_head = nn.Linear(self.encoder.config.hidden_size, config.num_labels)
        self.post_init()

    def label_heads(self) -> dict[str, list[str]]:
        return {"tag_head": self.config.word_labels()}

    def word_scores(self, vectors: Tensor) -> dict[str, Tensor]:
        """Vectors [n, H] to the log-probabilities of each word's tags, `tags` [n, labels]."""
        return {"tags": self.tag_head(vectors).log_softmax(-1)}

    def word_logits(self, words: dict[str, Tensor]) -> Tensor:
        return words["tags"]

    def predictor(self, tokenizer: PreTrainedTokenizerBase) -> TaggerPredictor:
        return TaggerPredictor(
            encode=self.window_encoder(tokenizer),
            word_stage=self._numpy_stage(self.score_words),
            scheme=self.config.get_scheme(),
            level=self.config.level,
            language=self.config.language,
        )


ClaimgraphTagger.register_for_auto_class("AutoModel")

"""claimgraph-segmenter: for each word, whether an elementary discourse unit (EDU) begins with it."""

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from .configuration import SegmenterConfig
from .decoding_tagger import SegmenterPredictor
from .modeling_base import ClaimgraphModel
from .processing_parser import IMPOSSIBLE


class ClaimgraphSegmenter(ClaimgraphModel):
    config_class = SegmenterConfig

    def __init__(self, config: SegmenterConfig) -> None:
        super().__init__(config)
        self.start_head = nn.Linear(self.encoder.config.hidden_size, 2)
        self.post_init()

    def word_scores(self, vectors: Tensor) -> dict[str, Tensor]:
        """Vectors [n, H] to `starts` [n, 2]: each word's logit if it has no capital, and if it has one."""
        plain, for_capital = self.start_head(vectors).unbind(-1)
        return {"starts": torch.stack([plain, plain + for_capital], dim=-1)}

    def word_logits(self, words: dict[str, Tensor]) -> Tensor:
        """O, B and I, as if no word had a capital. Every word is in an EDU."""
        begins = words["starts"][:, 0]
        return torch.stack([torch.full_like(begins, IMPOSSIBLE), begins, torch.zeros_like(begins)], dim=-1)

    def gold_loss(self, words: dict[str, Tensor], capitals: Tensor, starts: Tensor) -> Tensor:
        logits = words["starts"].gather(1, capitals[:, None])[:, 0]
        return nn.functional.binary_cross_entropy_with_logits(logits.float(), starts.float())

    def predictor(self, tokenizer: PreTrainedTokenizerBase) -> SegmenterPredictor:
        return SegmenterPredictor(
            encode=self.window_encoder(tokenizer),
            word_stage=self._numpy_stage(self.score_words),
            scheme=self.config.get_scheme(),
        )


ClaimgraphSegmenter.register_for_auto_class("AutoModel")

"""The parser's element head. It reads the whole essay, since an element's type depends on where it stands."""

import torch
from torch import Tensor, nn

from .processing_parser import CLAUSE_FLAGS, IMPOSSIBLE, WORD_FLAGS

_BEGIN_WEIGHT = 6  # few words begin an element, so that loss is small beside the types'


class ElementHead(nn.Module):
    """A BiLSTM over the essay's clauses, whose output joins each word's own vector."""

    def __init__(self, hidden: int, size: int, types: int) -> None:
        super().__init__()
        self.clause_projection = nn.Linear(hidden, size)
        self.clause_flags = nn.Linear(CLAUSE_FLAGS, size, bias=False)
        self.context = nn.LSTM(size, size // 2, num_layers=2, bidirectional=True)
        self.context_projection = nn.Linear(2 * size, size // 2)
        self.word_projection = nn.Linear(hidden, size // 2)
        self.word_flags = nn.Linear(WORD_FLAGS, size // 2, bias=False)
        self.type_head = nn.Linear(size // 2, 1 + types)
        self.begin_head = nn.Linear(size // 2, 1)

    def forward(
        self, word_vectors: Tensor, clauses: Tensor, clause_of: Tensor, word_flags: Tensor, clause_flags: Tensor
    ) -> dict[str, Tensor]:
        """One document, as `element_inputs` gives it, to two scores for each word.

        `types` [n, 1 + T] has the log-probabilities of no element and of each type. `begins` [n] has the logit that
        an element, or a gap between two, begins at the word.
        """
        means = span_means(word_vectors, clauses)
        alone = nn.functional.gelu(self.clause_projection(means)) + self.clause_flags(clause_flags)
        context = self.context(alone[:, None])[0][:, 0]
        context = self.context_projection(torch.cat([alone, context], dim=-1))
        words = nn.functional.gelu(
            self.word_projection(word_vectors) + self.word_flags(word_flags) + context[clause_of]
        )
        return {"types": self.type_head(words).log_softmax(-1), "begins": self.begin_head(words)[:, 0]}

    @torch.no_grad()
    def expect_few_beginnings(self) -> None:
        """Start the bias low, so that an untrained head's first gradients do not upset a trained encoder."""
        self.begin_head.bias.fill_(-4)


def element_loss(scores: dict[str, Tensor], labels: dict[str, Tensor]) -> Tensor:
    """The mean loss over words. `types` [n, 1 + T] marks each type that a word may have.

    `type_weights` and `begin_weights` [n] say how much each word counts.
    """
    types = -scores["types"].float().masked_fill(~labels["types"], IMPOSSIBLE).logsumexp(-1)
    begins = nn.functional.binary_cross_entropy_with_logits(
        scores["begins"].float(), labels["begins"], labels["begin_weights"]
    )
    return (types * labels["type_weights"]).mean() + _BEGIN_WEIGHT * begins


def span_means(words: Tensor, bounds: Tensor) -> Tensor:
    """The mean of `words` [n, H] over each of `bounds` [N, 2]."""
    start, stop = bounds[:, 0], bounds[:, 1]
    totals = nn.functional.pad(words.float().cumsum(0), (0, 0, 1, 0))
    return ((totals[stop] - totals[start]) / (stop - start)[:, None]).to(words.dtype)

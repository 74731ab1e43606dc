"""The parser's element head. It reads the whole essay, since an element's type depends on where it stands."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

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
        self,
        word_vectors: Tensor,
        clauses: Tensor,
        clause_of: Tensor,
        word_flags: Tensor,
        clause_flags: Tensor,
        counts: Sequence[int] = (),
    ) -> dict[str, Tensor]:
        """One document, as `element_inputs` gives it, to two scores for each word.

        `types` [n, 1 + T] has the log-probabilities of no element and of each type. `begins` [n] has the logit that
        an element, or a gap between two, begins at the word. Several documents may stand one after another, with
        `counts` of each one's clauses.
        """
        means = span_means(word_vectors, clauses)
        alone = nn.functional.gelu(self.clause_projection(means)) + self.clause_flags(clause_flags)
        context = in_context(self.context, alone, counts)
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

    `taught` [n, 1 + T] has a teacher's probabilities, times their share in the target. `type_weights` and
    `begin_weights` [n] say how much each word counts.
    """
    types = -scores["types"].float().masked_fill(~labels["types"], IMPOSSIBLE).logsumexp(-1)
    types = (1 - labels["taught"].sum(-1)) * types - (labels["taught"] * scores["types"]).sum(-1)
    begins = nn.functional.binary_cross_entropy_with_logits(
        scores["begins"].float(), labels["begins"], labels["begin_weights"]
    )
    return (types * labels["type_weights"]).mean() + _BEGIN_WEIGHT * begins


def in_context(lstm: nn.LSTM, steps: Tensor, counts: Sequence[int]) -> Tensor:
    """The LSTM's output for `steps` [N, D]. Several sequences may stand one after another, with their `counts`."""
    if len(counts) < 2:
        return lstm(steps)[0]
    rows: Any = pack_sequence(list(torch.arange(len(steps)).split(list(counts))), enforce_sorted=False)
    rows = rows.to(steps.device)
    return lstm(rows._replace(data=steps[rows.data]))[0].data[rows.data.argsort()]


def span_means(words: Tensor, bounds: Tensor) -> Tensor:
    """The mean of `words` [n, H] over each of `bounds` [N, 2]."""
    start, stop = bounds[:, 0], bounds[:, 1]
    # A GPU sums in parallel only along the last axis.
    sums = words.float().T.contiguous().cumsum(1).T if words.is_cuda else words.float().cumsum(0)
    totals = nn.functional.pad(sums, (0, 0, 1, 0))
    return ((totals[stop] - totals[start]) / (stop - start)[:, None]).to(words.dtype)

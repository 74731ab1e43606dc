"""Losses that normalise over whole tag sequences and whole forests."""

import torch
from torch import Tensor

from .parser_inputs import IMPOSSIBLE


def chain_loss(scores: Tensor, tags: Tensor) -> Tensor:
    """A CRF over O, B and I [n, 3], whose one rule is that I cannot follow O. The mean over words."""
    scores = scores.float()
    rule = scores.new_zeros(3, 3)
    rule[0, 2] = IMPOSSIBLE
    steps = scores[:, None] + rule
    while len(steps) > 1:
        even = len(steps) // 2 * 2
        steps = torch.cat([(steps[0:even:2, :, :, None] + steps[1:even:2, None]).logsumexp(2), steps[even:]])
    return (steps[0, 0].logsumexp(0) - scores.gather(1, tags[:, None]).sum()) / len(tags)


def forest_loss(scores: Tensor, candidates: Tensor, heads: Tensor) -> Tensor:
    """By the matrix-tree theorem. The mean over spans."""
    scores = scores.double()
    weights = scores.exp() + 1e-12
    links = weights.new_zeros(len(scores), len(scores))
    links = links.scatter_add(1, candidates.clamp(min=0), weights[:, 1:] * (candidates >= 0))
    total = torch.linalg.slogdet(torch.diag(links.sum(1) + weights[:, 0]) - links).logabsdet
    return ((total - scores.gather(1, heads.clamp(min=0)[:, None]).squeeze(1)[heads >= 0].sum()) / len(heads)).float()

"""Losses that normalise over whole tag sequences and whole forests."""

import torch
from torch import Tensor

from .processing_parser import IMPOSSIBLE


def chain_loss(scores: Tensor, tags: Tensor) -> Tensor:
    """A CRF over O, B and I [n, 3], whose one rule is that I cannot follow O. The mean over words."""
    scores = scores.float()
    rule = scores.new_zeros(3, 3)
    rule[0, 2] = IMPOSSIBLE
    steps = scores[:, None] + rule
    while len(steps) > 1:  # pairwise products take log n calls, where the forward algorithm takes n
        even = len(steps) // 2 * 2
        steps = torch.cat([(steps[0:even:2, :, :, None] + steps[1:even:2, None]).logsumexp(2), steps[even:]])
    return (steps[0, 0].logsumexp(0) - scores.gather(1, tags[:, None]).sum()) / len(tags)


def forest_loss(scores: Tensor, candidates: Tensor, heads: Tensor) -> Tensor:
    """For `scores` [N, 1 + K] with the root first. A negative head is unknown. The mean over spans."""
    weights = scores.cpu().double().exp() + 1e-12  # not every accelerator has doubles
    candidates, heads = candidates.cpu(), heads.cpu()[:, None]
    allowed = (heads < 0) | (heads == torch.arange(scores.shape[1]))
    loss = _log_total(weights, candidates) - _log_total(weights * allowed + 1e-24, candidates)
    return (loss / len(heads)).float().to(scores.device)


def _log_total(weights: Tensor, candidates: Tensor) -> Tensor:
    """The summed weight of all forests is a determinant, by the matrix-tree theorem."""
    links = weights.new_zeros(len(weights), len(weights))
    links = links.scatter_add(1, candidates.clamp(min=0), weights[:, 1:] * (candidates >= 0))
    return torch.linalg.slogdet(torch.diag(links.sum(1) + weights[:, 0]) - links).logabsdet

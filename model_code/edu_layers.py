"""The layers and the edge loss of EDU-AP (Saha, Das and Srihari, 2022). Equations have the paper's numbers."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits


class ContextAttention(nn.Module):
    """Equation 4: nodes + Dropout(MHA(nodes, context))."""

    def __init__(self, size: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(size, heads, batch_first=True)
        self.dropout = nn.Dropout(dropout)

    def forward(self, nodes: Tensor, context: Tensor, is_context: Tensor) -> Tensor:
        """`nodes` [P, N, H] attend to `context` [P, C, H] where `is_context` [P, C]. With none, they stay the same."""
        has_context = is_context.any(dim=1, keepdim=True)
        attended, _ = self.attention(nodes, context, context, key_padding_mask=~is_context & has_context)
        return nodes + self.dropout(attended) * has_context[:, :, None]


class Biaffine(nn.Module):
    """Equation 7: xᵀUy + W(x ⊕ y) + b, for each of K outputs."""

    def __init__(self, size: int, outputs: int) -> None:
        super().__init__()
        self.bilinear = nn.Parameter(torch.zeros(outputs, size, size))
        self.linear = nn.Linear(2 * size, outputs)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        """[P, N, D] twice, to [P, x, y, K]."""
        for_x, for_y = self.linear.weight.chunk(2, dim=1)
        products = torch.einsum("pikd,pjd->pijk", torch.einsum("pic,kcd->pikd", x, self.bilinear), y)
        return products + (x @ for_x.T)[:, :, None] + (y @ for_y.T)[:, None] + self.linear.bias


class PairScorer(nn.Module):
    """Equations 8 to 10: each node as a parent and as a child, and then their biaffine score."""

    def __init__(self, hidden: int, size: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.parent = nn.Sequential(nn.Linear(hidden, size), nn.GELU(), nn.Dropout(dropout))
        self.child = nn.Sequential(nn.Linear(hidden, size), nn.GELU(), nn.Dropout(dropout))
        self.biaffine = Biaffine(size, outputs)

    def forward(self, nodes: Tensor) -> Tensor:
        """[P, N, H] to [P, parent, child, K]."""
        return self.biaffine(self.parent(nodes), self.child(nodes))


def edge_losses(logits: Tensor, gold: Tensor, beta: float) -> Tensor:
    """Equations 12 and 13, for each pair of [..., N, N]: -δ is the BCE of the reverse edge against 1 - y."""
    own = binary_cross_entropy_with_logits(logits, gold, reduction="none")
    reverse = binary_cross_entropy_with_logits(logits.mT, 1 - gold, reduction="none")
    return beta * own + (1 - beta) * reverse

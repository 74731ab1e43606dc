"""Choose every span's type and head together, so that they form a forest that the scheme allows.

Which heads a span may take depends on their types, which makes the problem harder than a spanning tree. So we
solve it as if each head could have a different type for each child, and branch on the heads where that shows.
"""

import heapq
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from .scheme import Scheme

ROOT = -1
_MAX_BRANCHES = 128
_FULLY_SEARCHED_SPANS = 48  # more get fewer branches, since each branch solves for them all


class Forest(NamedTuple):
    types: np.ndarray  # [N] indices into the scheme's component types
    heads: np.ndarray  # [N] span indices, or ROOT


def best_forest(
    type_scores: np.ndarray,
    head_scores: np.ndarray,
    candidates: np.ndarray,
    scheme: Scheme,
    max_branches: int = _MAX_BRANCHES,
) -> Forest:
    """The valid forest with the highest total score.

    `type_scores` is [N, types]. `candidates` [N, K] lists each span's possible heads, padded with -1, and
    `head_scores` [N, 1 + K] scores the root and then those. If the search needs more than `max_branches`
    steps, or fewer for very many spans, the most promising forest is settled instead: valid, but perhaps not the best.
    """
    names = scheme.component_types
    links = np.array([[scheme.may_link(source, target) for target in names] for source in names])
    root_types = np.array([scheme.may_be_root(name) for name in names])
    search = _Search(_finite(type_scores), _finite(head_scores), candidates, links, root_types)
    if greedy := search.greedy():
        return greedy
    tie_breaker = count()
    queue: list[tuple[float, int, np.ndarray, Forest]] = []

    def consider(allowed: np.ndarray) -> None:
        if solution := search.relaxed(allowed):
            heapq.heappush(queue, (-solution[0], next(tie_breaker), allowed, solution[1]))

    consider(np.ones(type_scores.shape, dtype=bool))
    for _ in range(min(max_branches, max_branches * _FULLY_SEARCHED_SPANS**2 // len(candidates) ** 2)):
        _, _, allowed, forest = heapq.heappop(queue)
        offenders = search.offenders(forest)
        if not len(offenders):
            return forest
        head = forest.heads[offenders[0]]
        its_type = np.arange(len(names)) == forest.types[head]
        for types in (its_type, allowed[head] & ~its_type):
            branch = allowed.copy()
            branch[head] = types
            consider(branch)
    return search.settled(*queue[0][2:])


def _finite(scores: np.ndarray) -> np.ndarray:
    """Replace NaN and infinities, so that a forest exists even when a network overflows."""
    return np.nan_to_num(scores.astype(np.float64), posinf=1e9, neginf=-1e9)


@dataclass(frozen=True)
class _Search:
    type_scores: np.ndarray
    head_scores: np.ndarray
    candidates: np.ndarray
    links: np.ndarray  # [source type, target type]
    root_types: np.ndarray  # [type]

    def greedy(self) -> Forest | None:
        """Each span's best type and best head, if those happen to be valid."""
        size = len(self.candidates)
        parents = np.column_stack([np.full(size, ROOT), self.candidates])
        slots = self.head_scores.argmax(axis=1)
        forest = Forest(self.type_scores.argmax(axis=1), parents[np.arange(size), slots])
        is_root = forest.heads == ROOT
        if slots[is_root].any() or not self.root_types[forest.types[is_root]].all() or len(self.offenders(forest)):
            return None
        ancestors = np.append(forest.heads, ROOT)
        for _ in range(size.bit_length()):
            ancestors = ancestors[ancestors]
        return forest if (ancestors == ROOT).all() else None

    def relaxed(self, allowed: np.ndarray) -> tuple[float, Forest] | None:
        """The best forest and its score, if each span needs only that its head *could* have a fitting type."""
        size = len(allowed)
        may_point_at = allowed @ self.links.T  # [head, source type]
        fitting = np.concatenate(  # [N, 1 + K, types]
            [
                np.broadcast_to(self.root_types, allowed.shape)[:, None],
                may_point_at[self.candidates] & (self.candidates >= 0)[:, :, None],
            ],
            axis=1,
        )
        typed = np.where(fitting & allowed[:, None], self.type_scores[:, None], -np.inf)
        scores = (typed.max(axis=2) + self.head_scores).ravel()
        parents = np.column_stack([np.full(size, size), self.candidates])
        children = np.repeat(np.arange(size), parents.shape[1])
        edges = best_arborescence(children, parents.ravel(), scores, size)
        if edges is None:
            return None
        heads = parents.ravel()[edges]
        forest = Forest(typed.argmax(axis=2).ravel()[edges], np.where(heads == size, ROOT, heads))
        return float(scores[edges].sum()), forest

    def offenders(self, forest: Forest) -> np.ndarray:
        """The spans whose link the scheme does not allow."""
        return np.flatnonzero((forest.heads != ROOT) & ~self.links[forest.types, forest.types[forest.heads]])

    def settled(self, allowed: np.ndarray, forest: Forest) -> Forest:
        """Hold the heads of all offending spans to their types at once, and solve again, until none is left."""
        while len(heads := forest.heads[self.offenders(forest)]):
            allowed[heads] = np.arange(allowed.shape[1]) == forest.types[heads, None]
            if not (solution := self.relaxed(allowed)):
                return self._repaired(forest)
            forest = solution[1]
        return forest

    def _repaired(self, forest: Forest) -> Forest:
        """Make roots of offending spans until none is left."""
        best_root_type = np.where(self.root_types, self.type_scores, -np.inf).argmax(axis=1)
        while len(offenders := self.offenders(forest)):
            forest.heads[offenders] = ROOT
            forest.types[offenders] = best_root_type[offenders]
        return forest


def best_arborescence(children: np.ndarray, parents: np.ndarray, scores: np.ndarray, size: int) -> np.ndarray | None:
    """For each node in `range(size)`, the index of the edge to its parent; None if no tree exists.

    The root is node `size`.
    """
    edges = np.flatnonzero(np.isfinite(scores) & (children != parents))
    child, parent, score = children[edges], parents[edges], scores[edges].astype(np.float64)
    group_of = np.arange(size + 1)  # each node's contracted node
    rounds = []
    while True:
        by_score = np.lexsort((-score, child))
        nodes, first = np.unique(child[by_score], return_index=True)
        if len(nodes) < group_of[-1]:
            return None
        best = by_score[first]
        rounds.append((group_of, edges[best]))
        merged = _merge_cycles(parent[best].tolist())
        if merged[-1] == len(nodes):
            break
        # Entering a cycle costs the edge that is given up.
        score = score - score[best][child]
        child, parent, group_of = merged[child], merged[parent], merged[group_of]
        outside = child != parent
        edges, child, parent, score = edges[outside], child[outside], parent[outside], score[outside]

    chosen = rounds.pop()[1]
    for group_of, best_edges in reversed(rounds):
        best_edges[group_of[children[chosen]]] = chosen
        chosen = best_edges
    return chosen


def _merge_cycles(parent_of: list[int]) -> np.ndarray:
    """New node numbers in which each cycle is one node, and the root is still the last."""
    root = len(parent_of)
    label = list(range(root + 1))
    visited_from = [-1] * root
    for start in range(root):
        node = start
        while node != root and visited_from[node] < 0:
            visited_from[node] = start
            node = parent_of[node]
        if node != root and visited_from[node] == start:
            member = parent_of[node]
            while member != node:
                label[member] = node
                member = parent_of[member]
    return np.unique(label, return_inverse=True)[1]

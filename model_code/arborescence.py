"""The maximum spanning arborescence (Chu-Liu-Edmonds) on a sparse list of edges."""

import numpy as np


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

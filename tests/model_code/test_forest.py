from itertools import product
from unittest.mock import Mock

import numpy as np
import pytest

from claimgraph.model_code.decoding_forest import ROOT, best_arborescence, best_forest
from claimgraph.model_code.scheme import ESSAY_SCHEME, Scheme

LAYERED = Scheme(component_types=["Top", "Middle", "Leaf"], links={"Middle": ["Top"], "Leaf": ["Middle", "Leaf"]})


def random_case(random, size, reach):
    rows = [[j for j in range(size) if 0 < abs(i - j) <= reach] for i in range(size)]
    width = max(1, *map(len, rows))
    candidates = np.array([row + [-1] * (width - len(row)) for row in rows])
    return random.normal(size=(size, 3)), random.normal(size=(size, 1 + width)), candidates


def acyclic(heads):
    nodes = list(range(len(heads)))
    for _ in heads:
        nodes = [heads[node] for node in nodes if heads[node] != ROOT]
    return not nodes


def allowed(types, heads, scheme):
    names = [scheme.component_types[index] for index in types]
    return all(
        name not in scheme.links if head == ROOT else names[head] in scheme.links.get(name, [])
        for name, head in zip(names, heads, strict=True)
    )


def total(types, heads, type_scores, head_scores, candidates):
    slots = [0 if head == ROOT else 1 + list(candidates[i]).index(head) for i, head in enumerate(heads)]
    return sum(type_scores[i, types[i]] + head_scores[i, slot] for i, slot in enumerate(slots))


@pytest.mark.parametrize("scheme", [ESSAY_SCHEME, LAYERED])
@pytest.mark.parametrize(("size", "reach"), [(1, 1), (2, 1), (3, 2), (4, 1), (4, 3)])
def test_the_forest_is_the_best_of_all_valid_ones(scheme, size, reach):
    random = np.random.default_rng(size)
    candidates = random_case(random, size, reach)[2]
    valid = [
        (types, heads)
        for heads in product(*([ROOT, *row[row >= 0]] for row in candidates))
        if acyclic(heads)
        for types in product(range(3), repeat=size)
        if allowed(types, heads, scheme)
    ]
    for _ in range(60):
        case = random_case(random, size, reach)
        found = tuple(tuple(part) for part in best_forest(*case, scheme))
        assert found == max(valid, key=lambda forest: total(*forest, *case))


@pytest.mark.parametrize("scheme", [ESSAY_SCHEME, LAYERED])
@pytest.mark.parametrize("max_branches", [0, 3, 128])
def test_a_search_that_is_cut_short_still_gives_a_valid_forest(scheme, max_branches):
    for seed in range(3):
        types, heads = best_forest(*random_case(np.random.default_rng(seed), 80, 12), scheme, max_branches)
        assert acyclic(heads) and allowed(types, heads, scheme)


def test_a_very_long_block_gets_nearly_the_best_forest_from_a_few_solutions(monkeypatch):
    random = np.random.default_rng(0)
    parts = [random_case(random, 4, 3) for _ in range(200)]  # no link joins two of them, so the best is known
    best = sum(total(*best_forest(*part, ESSAY_SCHEME), *part) for part in parts)
    whole = [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]
    whole[2] += np.repeat(4 * np.arange(200), 4)[:, None]
    solve = Mock(wraps=best_arborescence)
    monkeypatch.setattr("claimgraph.model_code.decoding_forest.best_arborescence", solve)
    types, heads = best_forest(*whole, ESSAY_SCHEME)
    assert acyclic(heads) and allowed(types, heads, ESSAY_SCHEME)
    assert total(types, heads, *whole) > 0.88 * best  # making roots of the offenders gives 0.85
    assert solve.call_count < 10


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_broken_scores_still_give_a_valid_forest(value):
    type_scores, head_scores, candidates = random_case(np.random.default_rng(0), 4, 3)
    types, heads = best_forest(type_scores + value, head_scores + value, candidates, ESSAY_SCHEME)
    assert acyclic(heads) and allowed(types, heads, ESSAY_SCHEME)


def test_the_arborescence_is_the_best_of_all_trees():
    size = 5
    trees = np.array([heads for heads in product(range(ROOT, size), repeat=size) if acyclic(heads)])
    children, parents = np.divmod(np.arange(size * (size + 1)), size + 1)
    for seed in range(200):
        scores = np.random.default_rng(seed).normal(size=(size, size + 1))
        scores[:, size] -= 3  # a costly root makes cycles within cycles
        found = scores.ravel()[best_arborescence(children, parents, scores.ravel(), size)].sum()
        assert found == pytest.approx(scores[range(size), trees].sum(axis=1).max())


def test_there_is_no_arborescence_without_a_way_to_the_root():
    assert best_arborescence(np.array([0, 1]), np.array([1, 0]), np.zeros(2), 2) is None

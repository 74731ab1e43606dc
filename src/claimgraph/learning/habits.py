"""Fit a teacher's habits, and choose by cross-validation how far they may take the model from its own marks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from claimgraph.learning.essays import Reading, agreement
from claimgraph.model_code.decoding_habits import UNMARKED, Change, changes

FOLDS = 10
_PENALTIES = [2.0, 1.0, 0.5]  # on the sum of the weights, from the closest to the model to the farthest
_LEAST_ESSAYS = 2  # that have a cue, so that no word of a single essay is stored
_MARGIN = 1.0  # standard errors by which a kind of change must help
_SURPRISE = 2.5  # standard errors

Weights = dict[str, dict[str, float]]
Kind = tuple[str, str]


class Fitted(NamedTuple):
    """`habits` are one round of a config's. `held_out` has each essay's changes, by habits fitted on other essays."""

    habits: dict[str, Any]
    held_out: list[list[Change]]


def fit_habits(readings: Sequence[Reading], groups: Sequence[int], types: Sequence[str]) -> Fitted:
    """Essays of one group are drafts of each other. If no change helps on held-out essays, the habits allow none."""
    table = _Table(readings, groups, [UNMARKED, *types])
    held_out = {penalty: table.held_out(penalty) for penalty in _PENALTIES}
    gains = {penalty: _helpful(table, own) for penalty, own in held_out.items()}
    penalty = max(_PENALTIES, key=lambda penalty: sum(gains[penalty].values()))
    pairs = [[old, new] for old in table.names for new in table.names if _kind(old, new) in gains[penalty]]
    habits = {"penalty": penalty, "changes": [pair for pair in pairs if pair[0] != pair[1]]}
    return Fitted(habits | {"weights": table.weights(penalty)}, _only(gains[penalty], held_out[penalty]))


class _Table:
    """A row for each piece of each essay."""

    def __init__(self, readings: Sequence[Reading], groups: Sequence[int], names: list[str]) -> None:
        self.readings, self.groups, self.names = readings, groups, names
        self.truths = [reading.truths(names) for reading in readings]

    def held_out(self, penalty: float) -> list[list[Change]]:
        weights = [self.weights(penalty, without=fold) for fold in range(FOLDS)]
        return [
            changes(reading.pieces, self.names, weights[group % FOLDS])
            for reading, group in zip(self.readings, self.groups, strict=True)
        ]

    def weights(self, penalty: float, without: int | None = None) -> Weights:
        """A logistic regression with the model's prior as its offset. The penalty leaves most weights at zero."""
        essays = [index for index, group in enumerate(self.groups) if group % FOLDS != without]
        rows = [(self.groups[index], piece) for index in essays for piece in self.readings[index].pieces]
        counts = Counter(cue for _, cue in {(group, cue) for group, piece in rows for cue in piece.cues})
        cues = {cue: place for place, cue in enumerate(sorted(cue for cue in counts if counts[cue] >= _LEAST_ESSAYS))}
        places = [(row, cues[cue]) for row, (_, piece) in enumerate(rows) for cue in piece.cues if cue in cues]
        has = sparse.csr_array((np.ones(len(places)), np.transpose(places)), (len(rows), len(cues)))
        priors, truths = np.array([piece.prior for _, piece in rows]), np.vstack([self.truths[own] for own in essays])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logs = special.log_softmax(priors + has @ weights.reshape(len(cues), -1), axis=1)
            return penalty * weights.sum() - (truths * logs).sum(), penalty + (has.T @ (np.exp(logs) - truths)).ravel()

        start = np.zeros(len(cues) * len(self.names))
        fitted = optimize.minimize(loss, start, jac=True, bounds=optimize.Bounds(0), tol=1e-5).x.round(2)
        return {
            cue: {name: weight for name, weight in zip(self.names, own.tolist(), strict=True) if weight}
            for cue, own in zip(cues, fitted.reshape(len(cues), -1), strict=True)
            if own.any()
        }


def _helpful(table: _Table, held_out: list[list[Change]]) -> dict[Kind, float]:
    """The gain of each kind of change that is a habit, and brings pieces and elements nearer to the teacher's.

    Among the pieces every type weighs alike, or else calling all that is doubtful Evidence would count as a gain.
    """
    sizes = 1 + np.vstack(table.truths).sum(axis=0)
    gains: dict[Kind, np.ndarray] = defaultdict(lambda: np.zeros(1 + max(table.groups)))
    outcomes = defaultdict(list)
    for reading, group, truths, own in zip(table.readings, table.groups, table.truths, held_out, strict=True):
        truth_of = {piece.words: truth for piece, truth in zip(reading.pieces, truths, strict=True)}
        for piece, name, _ in own:
            truth, old, new = truth_of[piece.words], table.names.index(piece.type), table.names.index(name)
            gains[_kind(piece.type, name)][group] += truth[new] / sizes[new] - truth[old] / sizes[old]
            outcomes[_kind(piece.type, name)].append((truth[new], piece.belief[new]))

    def score(*kinds: Kind) -> float:
        return agreement(table.readings, _only(kinds, held_out))["macro_f1"]

    before = score()
    return {
        kind: own.sum()
        for kind, own in gains.items()
        if own.sum() > _MARGIN * np.linalg.norm(own) and _is_habit(outcomes[kind]) and score(kind) > before
    }


def _is_habit(outcomes: Sequence[tuple[float, float]]) -> bool:
    """Whether the teacher agrees with the changes clearly more often than the model expects of any rater."""
    agreed, expected = np.transpose(outcomes)
    expected = (expected + 0.01).clip(max=0.98)
    return (agreed - expected).sum() > _SURPRISE * np.sqrt((expected * (1 - expected)).sum())


def _kind(old: str, new: str) -> Kind:
    """Changes are judged together if they give the same type, or take the same one away."""
    return ("", new) if new != UNMARKED else (old, "")


def _only(kinds: Collection[Kind], held_out: list[list[Change]]) -> list[list[Change]]:
    return [[change for change in own if _kind(change.piece.type, change.type) in kinds] for own in held_out]

"""How far a score could move with other essays: bootstrap intervals and a paired test. Both are seeded."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .counts import Tally, as_array, classes_of, overall_rates, plain

RESAMPLES = 10_000
_DRAWS_AT_ONCE = 500  # bounds memory on large corpora


def resampled(counts: np.ndarray, resamples: int) -> np.ndarray:
    """Sums [resamples, ...] of documents [documents, ...] drawn with replacement, the same in every call."""
    random = np.random.default_rng(0)
    size = len(counts)
    draws = (random.multinomial(size, np.full(size, 1 / size), n) for n in _chunks(resamples))
    return np.concatenate([_weighted_sums(weights, counts) for weights in draws])


def interval(values: np.ndarray) -> list[float] | None:
    """The central 95% of the values that exist."""
    values = values[np.isfinite(values)]
    return np.percentile(values, [2.5, 97.5]).tolist() if len(values) else None


def paired_test(
    system: Sequence[Tally], baseline: Sequence[Tally], measure: str, resamples: int = RESAMPLES
) -> dict[str, dict[str, Any]]:
    """For F1 and macro F1: system minus baseline on the same documents, its interval, and a p-value.

    The p-value is two-sided, from swapping the two systems' outputs on a random half of the documents.
    """
    classes = classes_of([*system, *baseline], measure)
    ours, theirs = as_array(system, measure, classes), as_array(baseline, measure, classes)
    random = np.random.default_rng(0)
    swaps = (random.integers(0, 2, (n, len(ours))) for n in _chunks(resamples))
    moved = np.concatenate([_weighted_sums(swap, theirs - ours) for swap in swaps])

    observed = _differences(ours.sum(0), theirs.sum(0))
    bootstrap = _differences(resampled(ours, resamples), resampled(theirs, resamples))
    by_chance = _differences(ours.sum(0) + moved, theirs.sum(0) - moved)
    results = {}
    for name, difference in observed.items():
        as_large = int((np.abs(by_chance[name]) >= np.abs(difference) - 1e-12).sum())
        results[name] = {
            "difference": plain(difference),
            "interval": interval(bootstrap[name]),
            "p_value": (as_large + 1) / (resamples + 1) if np.isfinite(difference) else None,
        }
    return results


def _differences(ours: np.ndarray, theirs: np.ndarray) -> dict[str, np.ndarray]:
    a, b = overall_rates(ours), overall_rates(theirs)
    return {name: a[name] - b[name] for name in ("f1", "macro_f1")}


def _weighted_sums(weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.tensordot(weights.astype(np.float64), counts.astype(np.float64), axes=1)


def _chunks(total: int) -> list[int]:
    return [min(_DRAWS_AT_ONCE, total - done) for done in range(0, total, _DRAWS_AT_ONCE)]

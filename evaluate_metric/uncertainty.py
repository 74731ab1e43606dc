"""How far a score could move with other essays: bootstrap intervals and a paired test. Both are seeded."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .counts import Tally, as_array, classes_of, overall_rates, plain, rates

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
    """For F1, macro F1 and each class: system minus baseline on the same documents, interval and p-value.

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
    f1, macro_f1, *per_class = (
        _test(difference, bootstrap[:, column], by_chance[:, column]) for column, difference in enumerate(observed)
    )
    return {"f1": f1, "macro_f1": macro_f1, "per_class": dict(zip(classes, per_class, strict=True))}


def _test(difference: float, bootstrap: np.ndarray, by_chance: np.ndarray) -> dict[str, Any]:
    as_large = int((np.abs(by_chance) >= abs(difference) - 1e-12).sum())
    return {
        "difference": plain(difference),
        "interval": interval(bootstrap),
        "p_value": (as_large + 1) / (len(by_chance) + 1) if np.isfinite(difference) else None,
    }


def _differences(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """For counts [..., classes, 3]: in F1, in macro F1 and in each class's F1, as [..., 2 + classes]."""

    def f1s(counts: np.ndarray) -> np.ndarray:
        overall = overall_rates(counts)
        return np.concatenate([np.stack([overall["f1"], overall["macro_f1"]], -1), rates(counts)["f1"]], -1)

    return f1s(ours) - f1s(theirs)


def _weighted_sums(weights: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.tensordot(weights.astype(np.float64), counts.astype(np.float64), axes=1)


def _chunks(total: int) -> list[int]:
    return [min(_DRAWS_AT_ONCE, total - done) for done in range(0, total, _DRAWS_AT_ONCE)]

"""How far a score could move with other essays: bootstrap intervals and a paired test. Both are seeded."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .counts import Tally, as_array, classes_of, overall_rates, plain, rates

RESAMPLES = 10_000
_DRAWS_AT_ONCE = 500  # bounds memory on large corpora


def resampled(counts: np.ndarray, resamples: int) -> np.ndarray:
    """Sums [resamples, ...] of documents [documents, ...] drawn with replacement, the same in every call."""
    return _weighted_sums(_draws(len(counts), resamples), counts)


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
    moved = _weighted_sums(_swaps(len(ours), resamples), theirs - ours)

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


@lru_cache(maxsize=1)
def _draws(documents: int, resamples: int) -> list[np.ndarray]:
    """How often each document is in each sample."""
    random, shares = np.random.default_rng(0), np.full(documents, 1 / documents)
    return [random.multinomial(documents, shares, size).astype(np.uint8) for size in _chunks(resamples)]


@lru_cache(maxsize=1)
def _swaps(documents: int, resamples: int) -> list[np.ndarray]:
    random = np.random.default_rng(0)
    return [random.integers(0, 2, (size, documents)).astype(np.uint8) for size in _chunks(resamples)]


def _weighted_sums(chunks: list[np.ndarray], counts: np.ndarray) -> np.ndarray:
    values = counts.astype(np.float64)
    return np.concatenate([np.tensordot(weights.astype(np.float64), values, axes=1) for weights in chunks])


def _chunks(total: int) -> list[int]:
    return [min(_DRAWS_AT_ONCE, total - done) for done in range(0, total, _DRAWS_AT_ONCE)]

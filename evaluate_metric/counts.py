"""Scores from each document's counts, and how far they could move with other essays. Both tests of that are seeded."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

Tally = Mapping[str, Mapping[str, Sequence[int]]]  # one document: measure -> class -> tp, fp, fn
RESAMPLES = 10_000
_DRAWS_AT_ONCE = 500  # bounds memory on large corpora


def added(tallies: Sequence[Tally]) -> Tally:
    total = {}
    for measure in tallies[0]:
        classes = classes_of(tallies, measure)
        total[measure] = dict(zip(classes, as_array(tallies, measure, classes).sum(0).tolist(), strict=True))
    return total


def classes_of(tallies: Sequence[Tally], measure: str) -> list[str]:
    return sorted({name for tally in tallies for name in tally[measure]})


def as_array(tallies: Sequence[Tally], measure: str, classes: Sequence[str]) -> np.ndarray:
    """One measure's tp, fp and fn as an array [documents, classes, 3]."""
    rows = [[tally[measure].get(name, (0, 0, 0)) for name in classes] for tally in tallies]
    return np.array(rows, dtype=np.int64).reshape(len(tallies), len(classes), 3)


def rates(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Scores for counts [..., 3]; NaN where there is nothing to score."""
    tp, fp, fn = np.moveaxis(counts, -1, 0)
    return {
        "precision": _ratio(tp, tp + fp),
        "recall": _ratio(tp, tp + fn),
        "f1": _ratio(2 * tp, 2 * tp + fp + fn),
    }


def overall_rates(counts: np.ndarray) -> dict[str, np.ndarray]:
    """For counts [..., classes, 3]: the pooled scores, and the mean F1 of the classes that occur."""
    f1 = rates(counts)["f1"]
    return {**rates(counts.sum(-2)), "macro_f1": _ratio(np.nansum(f1, -1), np.isfinite(f1).sum(-1))}


def class_rates(counts: np.ndarray, *, with_accuracy: bool) -> dict[str, np.ndarray]:
    """Scores [..., classes]. Accuracy, one class against the rest, exists only for aligned labels."""
    scores = rates(counts)
    if with_accuracy:
        tp, fp, fn = np.moveaxis(counts, -1, 0)
        places = (tp + fn).sum(-1, keepdims=True)
        scores["accuracy"] = _ratio(places - fp - fn, places)
    return scores


def plain(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.where(whole > 0, part / np.maximum(whole, 1), np.nan)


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

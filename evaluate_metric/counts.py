"""Counts per document, and the scores that follow from their sums."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Tally = Mapping[str, Mapping[str, Sequence[int]]]  # one document: measure -> class -> tp, fp, fn


def added(tallies: Sequence[Tally]) -> Tally:
    total = {}
    for measure in tallies[0]:
        classes = classes_of(tallies, measure)
        total[measure] = dict(zip(classes, as_array(tallies, measure, classes).sum(0).tolist(), strict=True))
    return total


def classes_of(tallies: Sequence[Tally], measure: str) -> list[str]:
    return sorted({name for tally in tallies for name in tally[measure]})


def as_array(tallies: Sequence[Tally], measure: str, classes: Sequence[str]) -> np.ndarray:
    """[documents, classes, 3]"""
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

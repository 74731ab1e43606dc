"""BIO tags as integers: 0 is O, and type t begins with 2t + 1 and continues with 2t + 2."""

from collections.abc import Iterable, Sequence

import numpy as np

OUTSIDE = 0


def tag_names(types: Sequence[str]) -> list[str]:
    return ["O", *(f"{position}-{name}" for name in types for position in "BI")]


def spans_to_tags(length: int, spans: Iterable[tuple[range, int]]) -> np.ndarray:
    """Tags [length] for (words, type) pairs that do not overlap."""
    tags = np.full(length, OUTSIDE, dtype=np.int64)
    for span, type_index in spans:
        tags[span.start] = 2 * type_index + 1
        tags[span.start + 1 : span.stop] = 2 * type_index + 2
    return tags


def tags_to_spans(tags: np.ndarray, offset: int = 0) -> list[tuple[range, int]]:
    """The (words, type) pairs of a well-formed sequence, with words counted from `offset`."""
    starts = np.flatnonzero(tags % 2 == 1)
    breaks = np.append(np.flatnonzero(~_continues(tags)), len(tags))
    stops = breaks[np.searchsorted(breaks, starts, side="right")]
    return [
        (range(offset + start, offset + stop), int(tags[start]) // 2)
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
    ]


def best_tags(scores: np.ndarray) -> np.ndarray:
    """The well-formed sequence with the highest total of `scores` [words, tags]."""
    greedy = scores.argmax(axis=1)
    if _may_follow(np.append(OUTSIDE, greedy[:-1]), greedy).all():
        return greedy
    return _viterbi(scores)


def _continues(tags: np.ndarray) -> np.ndarray:
    return (tags != OUTSIDE) & (tags % 2 == 0)


def _may_follow(previous: np.ndarray, tags: np.ndarray) -> np.ndarray:
    return ~_continues(tags) | (previous == tags) | (previous == tags - 1)


def _viterbi(scores: np.ndarray) -> np.ndarray:
    tags = np.arange(scores.shape[1])
    transitions = np.where(_may_follow(tags[:, None], tags[None, :]), 0.0, -np.inf)
    best = transitions[OUTSIDE] + scores[0]
    came_from = np.zeros(scores.shape, dtype=np.int64)
    for word in range(1, len(scores)):
        paths = best[:, None] + transitions
        came_from[word] = paths.argmax(axis=0)
        best = paths.max(axis=0) + scores[word]
    path = np.full(len(scores), best.argmax())
    for word in range(len(scores) - 1, 0, -1):
        path[word - 1] = came_from[word, path[word]]
    return path

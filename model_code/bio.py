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
    """In plain Python, which for so few tags is several times faster than NumPy."""
    continuing = range(2, scores.shape[1], 2)
    best = [0.0] + [-np.inf] * (scores.shape[1] - 1)
    came_from = []
    for row in scores.tolist():
        origins = [best.index(max(best))] * len(best)
        for tag in continuing:
            origins[tag] = tag if best[tag] > best[tag - 1] else tag - 1
        best = [best[origin] + score for origin, score in zip(origins, row, strict=True)]
        came_from.append(origins)
    path = [best.index(max(best))]
    for origins in reversed(came_from[1:]):
        path.append(origins[path[-1]])
    return np.array(path[::-1])

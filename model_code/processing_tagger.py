"""What the tagger and the segmenter read, and BIO tags.

Tags are integers: 0 is O, and type t begins with 2t + 1 and continues with 2t + 2.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from .graph import Graph
from .processing_document import Document
from .processing_windows import Passage
from .processing_words import split_sentences
from .scheme import Scheme
from .settings import Level

UNTYPED = "Argument"
EDU_SCHEME = Scheme(component_types=["EDU"])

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
    """Find the best well-formed tags. For so few tags, plain Python is several times faster than NumPy."""
    continuing = range(2, scores.shape[1], 2)
    best = [0.0] + [-np.inf] * (scores.shape[1] - 1)
    history = []
    for row in scores.tolist():
        history.append(best)
        top = max(best)
        for tag in continuing:
            row[tag] += max(best[tag], best[tag - 1]) - top
        best = row  # less the best total so far, which changes no choice
    path = [best.index(max(best))]
    for best in reversed(history[1:]):
        tag = path[-1]
        path.append(tag - (best[tag] <= best[tag - 1]) if tag in continuing else best.index(max(best)))
    return np.array(path[::-1])


def tagger_scheme(corpus_scheme: Scheme, labels: int, level: str) -> Scheme:
    """Check a tagger's settings, and give its scheme: one type for 3 labels, else the corpus's types."""
    if labels not in (3, 7):
        raise ValueError(f"labels is {labels!r}. Choose 3 (B, I and O) or 7 (B and I for each component type, and O).")
    if level not in (levels := get_args(Level)):
        raise ValueError(f"level is {level!r}. Choose one of: {', '.join(levels)}.")
    return Scheme([UNTYPED]) if labels == 3 else Scheme(corpus_scheme.component_types, roles=corpus_scheme.roles)


def tagger_units(document: Document, level: str) -> Sequence[range]:
    """The runs of words that are tagged together. They cover the body; a title is never tagged."""
    if level == "sentence":
        return [unit for paragraph in document.paragraphs for unit in split_sentences(document.words, paragraph)]
    if level == "essay" and document.paragraphs:
        return [document.body]
    return document.paragraphs


def tagger_passages(document: Document, level: str) -> list[Passage]:
    return [Passage(document.words[unit.start : unit.stop]) for unit in tagger_units(document, level)]


def gold_tags(document: Document, graph: Graph, unit: range, types: Sequence[str]) -> np.ndarray:
    """A unit's tags. Of a component that reaches past the unit, the part inside is a component."""
    spans = []
    for component in graph.components:
        words = document.touched(component.start, component.end)
        if inside := range(max(words.start, unit.start) - unit.start, min(words.stop, unit.stop) - unit.start):
            spans.append((inside, 0 if list(types) == [UNTYPED] else types.index(component.type)))
    return spans_to_tags(len(unit), spans)


def without_title(document: Document) -> Document:
    """The document with all above and below its body as paragraphs, so that they are segmented too."""
    document = document.with_references_in_body()
    if not document.body.start:
        return document
    return replace(document, title=range(0), paragraphs=[range(document.body.start), *document.paragraphs])


def segmenter_passages(document: Document) -> list[Passage]:
    """Every word counts as spaced: corpora of EDUs are tokenised, so their spacing is not that of raw text."""
    words = [word._replace(spaced=True) for word in document.words]
    return [Passage(words[paragraph.start : paragraph.stop]) for paragraph in document.paragraphs]


def capitals(document: Document) -> np.ndarray:
    """For each word of the body, 1 if it begins with a capital. An uncased encoder cannot see that."""
    return np.array([document.words[index].form[0].isupper() for index in document.body], dtype=np.int64)

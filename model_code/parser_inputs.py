"""What the parser's two stages read. Training and inference both build it here."""

from collections.abc import Sequence

import numpy as np

from .document import Document
from .layout import is_label
from .windows import Passage
from .words import split_words

IMPOSSIBLE = -1e4  # the score of a padded candidate; finite in half precision too


def parser_passages(document: Document) -> list[Passage]:
    """One passage per paragraph, after a prefix that gives the paragraph's role and the title."""
    title = document.words[document.title.start : document.title.stop]
    paragraphs = [document.words[paragraph.start : paragraph.stop] for paragraph in document.paragraphs]
    prose = [index for index, words in enumerate(paragraphs) if not is_label(words)]  # a signature concludes nothing
    return [
        Passage(words, prefix=[*split_words(_role(index, prose) + ":"), *title])
        for index, words in enumerate(paragraphs)
    ]


def span_inputs(
    document: Document, spans: Sequence[range], max_distance: int, across_paragraphs: bool
) -> dict[str, np.ndarray]:
    """Describe one document's N spans, which are in text order and each inside a paragraph.

    `bounds` [N, 2] counts words from the start of the body. `flags` [N, 3] marks the spans that are first and
    last in their paragraph, and those that start at its first word. `candidates` [N, K] lists the other spans of
    the paragraph, or of any, that are at most `max_distance` spans away, padded with -1.
    """
    bounds = np.array([(span.start, span.stop) for span in spans], dtype=np.int64)
    paragraph = np.array([document.paragraph_of(span.start) for span in spans])
    index = np.arange(len(spans))
    first = np.searchsorted(paragraph, paragraph, side="left")
    last = np.searchsorted(paragraph, paragraph, side="right") - 1
    at_first_word = bounds[:, 0] == [document.paragraphs[i].start for i in paragraph]

    lowest = np.maximum(0 if across_paragraphs else first, index - max_distance)
    highest = np.minimum(index[-1] if across_paragraphs else last, index + max_distance)
    candidates = lowest[:, None] + np.arange(max(1, (highest - lowest).max()))
    candidates += candidates >= index[:, None]  # a span is not its own candidate
    return {
        "bounds": bounds - document.body.start,
        "flags": np.column_stack([index == first, index == last, at_first_word]).astype(np.float32),
        "candidates": np.where(candidates <= highest[:, None], candidates, -1),
    }


def _role(index: int, prose: list[int]) -> str:
    if len(prose) < 2:
        return "essay"
    return {prose[0]: "introduction", prose[-1]: "conclusion"}.get(index, "body")

"""What the parser's stages read: passages, spans and clauses. Training and inference both build it here."""

from collections.abc import Sequence

import numpy as np

from .graph import Element
from .processing_document import Document
from .processing_windows import Passage
from .processing_words import split_words
from .settings import ParserSettings

IMPOSSIBLE = -1e4  # the score of a padded candidate; finite in half precision too
WORD_FLAGS, CLAUSE_FLAGS = 4, 7
_STOPS = {".", "!", "?", "…"}
_MARKS = _STOPS | {",", ";", ":"}
_MIN_CLAUSE_WORDS = 4  # before a comma ends one, so that "However," is no clause
_MAX_CLAUSE_WORDS = 32  # for essays with no punctuation
# By whether a paragraph is the first of prose, and the last.
_ROLE_NAMES = {
    (True, True): "essay",
    (True, False): "introduction",
    (False, False): "body",
    (False, True): "conclusion",
}
_ROLES = {name: split_words(f"{name}:") for name in _ROLE_NAMES.values()}


def parser_passages(document: Document, settings: ParserSettings) -> list[Passage]:
    """One passage per paragraph, after a prefix that gives its role and perhaps the title."""
    title = document.words[document.title.start : document.title.stop] if settings.read_title else []
    return [
        Passage(document.words[own.start : own.stop], prefix=[*_ROLES[_role(own, document.prose)], *title])
        for own in document.paragraphs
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


def _role(paragraph: range, prose: list[range]) -> str:
    return _ROLE_NAMES[paragraph == prose[0], paragraph == prose[-1]]


def element_owners(document: Document, elements: Sequence[Element]) -> np.ndarray:
    """For each word of the document, the index of its element, or -1."""
    owners = np.full(len(document.words), -1)
    for index, element in enumerate(elements):
        words = document.touched(element.start, element.end)
        owners[words.start : words.stop] = index
    return owners


def element_inputs(document: Document) -> dict[str, np.ndarray]:
    """Describe the n words of a document's body, and their C clauses.

    `clauses` [C, 2] has each clause's bounds, and `clause_of` [n] each word's clause. `word_flags` [n, 4] marks the
    words that have a capital, and that begin a clause, a sentence and a paragraph. `clause_flags` [C, 7] has the last
    two of those for the clause and for the next, and then its length and how much text stands before and after it.
    """
    body = document.body
    forms = [word.form for word in document.words[body.start : body.stop]]
    paragraph_starts = {paragraph.start - body.start for paragraph in document.paragraphs}
    flags = np.zeros((len(forms) + 1, WORD_FLAGS), dtype=np.float32)
    flags[-1, 1:] = 1  # the end of the essay
    flags[:-1, 0] = [form[0].isupper() for form in forms]
    length = 0
    for index, form in enumerate(forms):
        before = forms[index - 1] if form not in _MARKS else ""
        if index in paragraph_starts:
            flags[index, 1:], length = 1, 0
        elif before in _STOPS:
            flags[index, 1:3], length = 1, 0
        elif length >= (_MIN_CLAUSE_WORDS if before in _MARKS else _MAX_CLAUSE_WORDS):
            flags[index, 1], length = 1, 0
        length += 1
    edges = np.flatnonzero(flags[:, 1])
    starts, stops = edges[:-1], edges[1:]
    sizes = np.log1p(np.column_stack([stops - starts, starts, len(forms) - stops]).clip(max=1000)) / 2 - [1, 2, 2]
    return {
        "clauses": np.column_stack([starts, stops]),
        "clause_of": np.repeat(np.arange(len(starts)), stops - starts),
        "word_flags": flags[:-1],
        "clause_flags": np.column_stack([flags[starts, 2:], flags[stops, 2:], sizes]).astype(np.float32),
    }

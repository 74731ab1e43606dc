"""A text as a model reads it: words, grouped into a title and paragraphs, and any spans that the caller fixes."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

from .graph import Component
from .processing_layout import find_layout, find_prose
from .processing_words import Word, split_words

Spans = Iterable[Sequence[int] | Mapping[str, Any] | Component]  # (start, end) pairs, or components

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Document:
    """A text with its words. `title` and each of `paragraphs` are ranges of `words`; no title is an empty range.

    `prompt` is the task that the writer was set, if it is known. `references` are the words of a reference list after
    the last paragraph, in which nothing is sought. With `always_mark`, no model abstains from the text.
    """

    text: str
    words: Sequence[Word]
    title: range
    paragraphs: Sequence[range]
    prompt: str | None = None
    references: range = range(0)
    always_mark: bool = False

    @classmethod
    def from_text(cls, text: str, prompt: str | None = None, always_mark: bool = False) -> "Document":
        if not isinstance(text, str):
            raise TypeError(f"expected a text as a str, but got {type(text).__name__}. Read or decode it first.")
        if not isinstance(prompt, str | None):
            raise TypeError(f"expected a prompt as a str, but got {type(prompt).__name__}. Pass its text.")
        words = split_words(text)
        title, paragraphs, references = find_layout(text, words)
        return cls(text, words, title, paragraphs, prompt, references, always_mark)

    @property
    def body(self) -> range:
        """The words of all paragraphs."""
        return range(self.paragraphs[0].start, self.paragraphs[-1].stop) if self.paragraphs else range(0)

    @cached_property
    def prose(self) -> list[range]:
        """The paragraphs in which the parser seeks an argument: all but headings, signatures and the like."""
        return find_prose(self.text, self.words, self.paragraphs)

    @property
    def title_text(self) -> str | None:
        return self.text[slice(*self.offsets(self.title))] if self.title else None

    @property
    def paragraph_starts(self) -> list[int]:
        return [self.words[paragraph.start].start for paragraph in self.paragraphs]

    def paragraph_offsets(self) -> list[dict[str, int]]:
        return [{"start": start, "end": end} for start, end in map(self.offsets, self.paragraphs)]

    def offsets(self, span: range) -> tuple[int, int]:
        """The character offsets of a non-empty range of words."""
        return self.words[span[0]].start, self.words[span[-1]].end

    def place(self, span: range) -> dict[str, Any]:
        """The `start`, `end` and `text` of a component or an element with these words."""
        start, end = self.offsets(span)
        return {"start": start, "end": end, "text": self.text[start:end]}

    def touched(self, start: int, end: int) -> range:
        """The words that have a character between the two offsets."""
        return range(
            bisect_right(self.words, start, key=lambda word: word.end),
            bisect_left(self.words, end, key=lambda word: word.start),
        )

    def paragraph_of(self, word: int) -> int:
        """The index of a word's paragraph; -1 before the first."""
        return bisect_right(self.paragraphs, word, key=lambda paragraph: paragraph.start) - 1

    def in_one_paragraph(self, span: range) -> bool:
        return 0 <= self.paragraph_of(span[0]) == self.paragraph_of(span[-1]) and span[-1] not in self.references

    def with_references_in_body(self) -> "Document":
        """The document with its reference list as a last paragraph."""
        if not self.references:
            return self
        return replace(self, paragraphs=[*self.paragraphs, self.references], references=range(0))

    def warn_of_references(self, name: str) -> "Document":
        """Log that the reference list is left out, if there is one, and return the document."""
        if self.references:
            logger.warning(f"{name} ends with a reference list, which is left out of the argument.")
        return self


def spans_as_words(document: Document, spans: Spans) -> tuple[Document, list[range]]:
    """The words that each span touches, in text order, and a layout in which each lies in one paragraph."""
    ranges: list[range] = []
    for start, end in sorted(map(_offsets, spans)):
        words = document.touched(start, end)
        if not 0 <= start < end <= len(document.text) or not words:
            raise ValueError(f"the span {start} to {end} holds no word or leaves the text. Check its offsets.")
        if ranges and words.start < ranges[-1].stop:
            raise ValueError(f"the span {start} to {end} shares a word with the one before. Keep spans apart.")
        ranges.append(words)
    if ranges and ranges[0].start < document.title.stop:
        document = replace(document, title=range(0), paragraphs=[range(document.title.stop), *document.paragraphs])
    if ranges and ranges[-1][-1] in document.references:
        document = document.with_references_in_body()
    paragraphs: list[range] = []
    for paragraph in document.paragraphs:
        joined = any(words.start < paragraph.start < words.stop for words in ranges)
        paragraphs.append(range(paragraphs.pop().start, paragraph.stop) if joined else paragraph)
    return replace(document, paragraphs=paragraphs), ranges


def _offsets(span: Any) -> tuple[int, int]:
    span = vars(span) if isinstance(span, Component) else span
    pair: Any = (span.get("start"), span.get("end")) if isinstance(span, Mapping) else span
    if not isinstance(pair, Iterable) or [isinstance(offset, Integral) for offset in pair] != [True, True]:
        raise ValueError(f"{span!r} is no span. Give a pair of character offsets, (start, end).")
    start, end = map(int, pair)
    return start, end

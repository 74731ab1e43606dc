"""A text as a model reads it: words, grouped into a title and paragraphs."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from .words import Word, split_words

_LINE_BREAK = regex.compile(r"[\n\r\v\f\x85\u2028\u2029]")
# A first line that ends in a full stop is more often a short paragraph than a title.
_MAX_TITLE_WORDS = 30
_MAX_TITLE_WORDS_WITH_FULL_STOP = 16


@dataclass(frozen=True)
class Document:
    """`title` and each of `paragraphs` are ranges of indices into `words`. No title is an empty range."""

    text: str
    words: Sequence[Word]
    title: range
    paragraphs: Sequence[range]

    @classmethod
    def from_text(cls, text: str) -> "Document":
        """Each line is a paragraph, and a short first line is the title."""
        words = split_words(text)
        lines = _lines(text, words)
        if len(lines) > 1 and _is_title(words[: lines[0].stop]):
            return cls(text, words, lines[0], lines[1:])
        return cls(text, words, range(0), lines)

    @property
    def body(self) -> range:
        """The words of all paragraphs."""
        return range(self.paragraphs[0].start, self.paragraphs[-1].stop) if self.paragraphs else range(0)

    def offsets(self, span: range) -> tuple[int, int]:
        """The character offsets of a non-empty range of words."""
        return self.words[span[0]].start, self.words[span[-1]].end

    def touched(self, start: int, end: int) -> range:
        """The words that have a character between the two offsets."""
        return range(
            bisect_right(self.words, start, key=lambda word: word.end),
            bisect_left(self.words, end, key=lambda word: word.start),
        )

    def paragraph_of(self, word: int) -> int:
        """The index of a word's paragraph; -1 in the title."""
        return bisect_right(self.paragraphs, word, key=lambda paragraph: paragraph.start) - 1

    def in_one_paragraph(self, span: range) -> bool:
        return 0 <= self.paragraph_of(span[0]) == self.paragraph_of(span[-1])


def _lines(text: str, words: Sequence[Word]) -> list[range]:
    if not words:
        return []
    breaks = {bisect_left(words, m.start(), key=lambda word: word.start) for m in _LINE_BREAK.finditer(text)}
    return [range(start, stop) for start, stop in pairwise(sorted({0, *breaks, len(words)}))]


def _is_title(line: Sequence[Word]) -> bool:
    return len(line) <= (_MAX_TITLE_WORDS_WITH_FULL_STOP if line[-1].form == "." else _MAX_TITLE_WORDS)

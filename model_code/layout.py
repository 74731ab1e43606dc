"""Find a text's title and paragraphs, as ranges of its words."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from .sentences import split_sentences
from .words import Word

_LINE_BREAK = regex.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_LINE_ENDINGS = {".", "!", "?", "…", ":", '"', "'", ")"}
_MAX_TITLE_WORDS = 24
_MAX_TITLE_WORDS_WITH_FULL_STOP = 16  # such a line is more often a short paragraph
_FIRST_PERSON = {"i", "my"}
_MAX_LABEL_WORDS = 8
_MAX_LINES_ABOVE_TITLE = 4
# A text is hard-wrapped if this share of its lines stop in the middle of a sentence, and none is wider than this.
_WRAPPED_SHARE = 0.25
_MAX_WRAPPED_WIDTH = 200
_SHORT_LINE = 0.75  # of the longest line


class _Line(NamedTuple):
    words: range
    width: int
    indent: int
    after_blank: bool


def find_layout(text: str, words: Sequence[Word]) -> tuple[range, list[range]]:
    """Each line is a paragraph unless the text is hard-wrapped, and a short first one is the title.

    Labels above the title, such as a name and a date, belong to neither.
    """
    lines = _lines(text, words)
    starts = _unwrapped(lines, words) if _is_wrapped(lines, words) else [line.words.start for line in lines]
    blocks = [range(start, stop) for start, stop in pairwise([*starts, len(words)])]
    title = range(0)
    for block in blocks[:-1][: 1 + _MAX_LINES_ABOVE_TITLE]:
        line = words[block.start : block.stop]
        if not _is_title(line) or (title and line[-1].form == "."):
            break
        title = block
        if not is_label(line):
            break
    return title, [block for block in blocks if block.start >= title.stop]


def is_label(line: Sequence[Word]) -> bool:
    """A few words that are no sentence: a name, a date, a greeting or a signature."""
    return len(line) <= _MAX_LABEL_WORDS and line[-1].form not in {".", "!", "?"}


def _lines(text: str, words: Sequence[Word]) -> list[_Line]:
    breaks = {bisect_left(words, match.start(), key=lambda word: word.start) for match in _LINE_BREAK.finditer(text)}
    lines = []
    for start, stop in pairwise(sorted({0, *breaks, len(words)})):
        gaps = _LINE_BREAK.split(text[words[start - 1].end if start else 0 : words[start].start])
        width = sum(len(word.form) + word.spaced for word in words[start:stop])
        indent = sum(character.isspace() for character in gaps[-1].expandtabs())
        lines.append(_Line(range(start, stop), width, indent, after_blank=len(gaps) > 2))
    return lines


def _is_wrapped(lines: list[_Line], words: Sequence[Word]) -> bool:
    mid_sentence = sum(
        not line.after_blank
        and words[line.words.start - 1].form not in _LINE_ENDINGS
        and words[line.words.start].form[0].islower()
        for line in lines[1:]
    )
    return mid_sentence >= max(1, _WRAPPED_SHARE * len(lines)) and all(
        line.width <= _MAX_WRAPPED_WIDTH for line in lines
    )


def _unwrapped(lines: list[_Line], words: Sequence[Word]) -> list[int]:
    """The words that start a paragraph: after a blank line or an indent, or without those, after a short line."""
    margin = min(line.indent for line in lines[1:])
    short = _SHORT_LINE * max(line.width for line in lines)
    marked = [line.after_blank or line.indent > margin + 1 for line in lines]
    has_marks = any(marked[3:])  # the first may only set off a title
    starts = [0]
    for number, (before, line) in enumerate(pairwise(lines), 1):
        ends_sentence = words[before.words[-1]].form in _LINE_ENDINGS
        is_heading = number == 1 and not words[line.words.start].form[0].islower()
        if marked[number] or (before.width < short and (is_heading or (ends_sentence and not has_marks))):
            starts.append(line.words.start)
    return starts


def _is_title(line: Sequence[Word]) -> bool:
    if line[-1].form not in {".", "!"}:
        return len(line) <= _MAX_TITLE_WORDS
    speaks = any(word.form.lower() in _FIRST_PERSON for word in line)
    one_sentence = len(split_sentences(line, range(len(line)))) == 1
    return len(line) <= _MAX_TITLE_WORDS_WITH_FULL_STOP and one_sentence and not speaks

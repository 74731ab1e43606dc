"""Tell a printed essay from its notes, heads and feet, and join its lines into paragraphs, by where they stand."""

import re
from collections import Counter
from itertools import pairwise, takewhile
from statistics import median_high, median_low
from typing import NamedTuple

NOTE_LABEL = re.compile(r"(?:\d{1,3}(?!\d)|[*†‡]+|[ivx]{1,4}\b)")
SMALLER = 0.93  # type under this share of another's height is a smaller size
_PAGE_NUMBER = re.compile(r"\W*(page )?\d{1,3}( ?(of|/) ?\d{1,3})?\W*", re.IGNORECASE)
_ENDS_SENTENCE = re.compile(r"[.!?:…][\"'”’)\d]*$")
_BROKEN_WORD = re.compile(r"\b\w+(?=[-–—]$)")
_WIDER_GAP = 1.15  # times the usual distance between lines
_MAX_HEAD_LINES = 3
_HEAD_DEPTH, _FOOT_DEPTH = 60, 80  # points from the page's edge


class Line(NamedTuple):
    """Lengths are in points, and `bottom` counts up from the foot of the page."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    lead: float  # the width of its first word and a space
    marks: tuple[str, ...]  # the raised labels of notes, which `text` lacks
    starts_raised: bool


class Page(NamedTuple):
    lines: list[Line]
    bottom: float
    top: float


class _Frame(NamedTuple):
    """The margins, and the distance between the lines of a paragraph."""

    left: float
    right: float
    gap: float


def reflow(pages: list[list[Line]]) -> str:
    """One paragraph a line."""
    lines = [line for page in pages for line in page]
    if not lines:
        return ""
    gaps = [a.bottom - b.bottom for page in pages for a, b in pairwise(page) if a.bottom - b.bottom > b.height / 2]
    inside = [a.bottom - b.bottom for a, b in pairwise(lines) if b.text[0].islower() and a.bottom > b.bottom + 1]
    left = median_low([line.left for line in lines if line.text[0].islower()] or [line.left for line in lines])
    frame = _Frame(left, max(line.right for line in lines), median_low(inside or gaps or [0]))
    words = set(re.findall(r"\w+", " ".join(line.text for line in lines).lower()))
    pieces = [lines[0].text]
    for (before, line), (_, after) in pairwise(pairwise([*lines, lines[-1]])):
        if _starts_paragraph(before, line, after, frame):
            pieces.append("\n")
        elif not (broken := _BROKEN_WORD.search(before.text)):
            pieces.append(" ")
        elif before.text[-1] == "-" and (broken[0] + re.split(r"\W", line.text)[0]).lower() in words:
            pieces[-1] = before.text[:-1]  # the word has no hyphen where it stands whole
        pieces.append(line.text)
    return "".join(pieces)


def _starts_paragraph(before: Line, line: Line, after: Line, frame: _Frame) -> bool:
    ended = bool(_ENDS_SENTENCE.search(before.text))
    if line.text[0].islower() and not ended:
        return False
    if before.bottom - line.bottom > _WIDER_GAP * frame.gap:
        return True
    indent = line.left - line.height / 2
    if indent > frame.left and (ended or indent > after.left):
        return True
    return before.right + line.lead + 1 < frame.right  # the next word would have fitted


def body_lines(pages: list[Page]) -> tuple[list[list[Line]], list[str]]:
    """Each page's lines of the essay, and words for what is left out."""
    lines = [line for page in pages for line in page.lines]
    if not lines:
        return [], []
    size, marks = median_high(line.height for line in lines), {mark for line in lines for mark in line.marks}
    downwards = [sorted(page.lines, key=lambda line: -line.bottom) for page in pages]
    heads = _running_heads(downwards)
    heads = [running | lone for running, lone in zip(heads, _lone_heads(pages, downwards, size, marks), strict=True)]
    kept, notes, has_notes = [], list[Line](), False
    for page, ordered, own_heads in zip(pages, downwards, heads, strict=True):
        runs_on = bool(notes) and not _ENDS_SENTENCE.search(notes[-1].text)
        notes = _notes([line for line in ordered if line not in own_heads], size, marks, runs_on=runs_on)
        has_notes |= bool(notes)
        left_out = own_heads.union(notes)
        kept.append([line for line in page.lines if line not in left_out])
    quotes = [line.text for ordered, own in zip(downwards, heads, strict=True) for line in ordered if line in own]
    unread = ["notes" if has_notes else "raised note marks"] * bool(has_notes or marks)
    return kept, unread + [f"page numbers, headers or footers, such as {quote!r}" for quote in quotes[:1]]


def _running_heads(pages: list[list[Line]]) -> list[set[Line]]:
    """The highest and lowest lines of each page that recur there on another, apart from their digits."""
    heads: list[set[Line]] = [set() for _ in pages]
    for _ in range(_MAX_HEAD_LINES):
        rests = ([line for line in page if line not in own] for page, own in zip(pages, heads, strict=True))
        edges = [{*rest[:1], *rest[-1:]} for rest in rests]
        uses = Counter(key for edge in edges for key in set(map(_pattern, edge)))
        for own, edge in zip(heads, edges, strict=True):
            own.update(line for line in edge if uses[_pattern(line)] > 1)
    return heads


def _pattern(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "0", line.text), round(line.bottom)


def _lone_heads(pages: list[Page], downwards: list[list[Line]], size: float, marks: set[str]) -> list[set[Line]]:
    """Page numbers, and lines in a margin that are set off: by small type, or by the widest gap and no full stop."""
    gaps = [a.bottom - b.bottom for lines in downwards for a, b in pairwise(lines[1:-1])] or [2 * size]
    usual, widest = median_low(gaps), max(gaps)
    # A page's top margin is seldom narrower than its left one, so a line that lies within that is no title.
    depth = min(_HEAD_DEPTH, median_low(line.left for lines in downwards for line in lines))

    def is_set_off(line: Line, rest: list[Line]) -> bool:
        gap = min((abs(line.bottom - other.bottom) for other in rest), default=0)
        if line.height < SMALLER * size:
            return gap > _WIDER_GAP * usual and _label(line) not in marks
        return SMALLER * line.height < size and gap > _WIDER_GAP * widest and not _ENDS_SENTENCE.search(line.text)

    heads = []
    for page, lines in zip(pages, downwards, strict=True):
        own = {line for line in lines[:1] + lines[-1:] if _PAGE_NUMBER.fullmatch(line.text)}
        above = {line for line in lines if page.top - line.bottom < depth}
        below = {line for line in lines if line.bottom + line.height - page.bottom < _FOOT_DEPTH}
        rest = [line for line in lines if line not in above and line not in below]
        for margin in (above, below):
            if len(margin) <= _MAX_HEAD_LINES and all(is_set_off(line, rest) for line in margin):
                own |= margin
        heads.append(own)
    return heads


def _notes(lines: list[Line], size: float, marks: set[str], *, runs_on: bool) -> list[Line]:
    """The lines from the first note to the foot of the page. A note has small type, or a raised label."""
    small = list(takewhile(lambda line: line.height < SMALLER * size, reversed(lines)))
    first_small = len(lines) - len(small)
    for index, line in enumerate(lines):
        label = _label(line)
        if label in marks and (index >= first_small or (line.starts_raised and not small)):
            return lines[index:]
        # With no mark to call it, a number and a full stop more likely begin the item of a list.
        if index == first_small and (runs_on or (label and line.text[len(label) :][:1] not in ".)")):
            return lines[index:]
    return []


def _label(line: Line) -> str:
    return match[0] if (match := NOTE_LABEL.match(line.text)) else ""

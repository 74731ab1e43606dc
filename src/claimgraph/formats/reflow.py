"""Join the lines of printed pages into paragraphs, by where they stand."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

_PAGE_NUMBER = re.compile(r"\W*(page )?\d{1,3}( ?(of|/) ?\d{1,3})?\W*", re.IGNORECASE)
_ENDS_SENTENCE = re.compile(r"[.!?:…][\"'”’)\d]*$")
_BROKEN_WORD = re.compile(r"\w+(?=[-–—]$)")
_WIDER_GAP = 1.15  # times the usual distance between lines


class Line(NamedTuple):
    """Lengths are in points, and `bottom` counts up from the foot of the page."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    lead: float  # the width of its first word and a space


class _Frame(NamedTuple):
    """The margins, and the distance between the lines of a paragraph."""

    left: float
    right: float
    gap: float


def reflow(pages: list[list[Line]]) -> str:
    """One paragraph a line."""
    pages = _without_running_heads(pages)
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


def _without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop a page's highest and lowest line if it is a page number, or recurs there apart from its digits."""
    edges = [{min(page, key=_level), max(page, key=_level)} if page else set() for page in pages]
    uses = Counter(key for edge in edges for key in set(map(_pattern, edge)))
    return [
        [
            line
            for line in page
            if line not in edge or not (uses[_pattern(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text))
        ]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _level(line: Line) -> float:
    return line.bottom


def _pattern(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "0", line.text), round(line.bottom)

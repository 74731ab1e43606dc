"""Components that the caller supplies, in place of those that a model would find."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

from .document import Document
from .graph import Component

Spans = Iterable[Sequence[int] | Mapping[str, Any] | Component]  # (start, end) pairs, or components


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

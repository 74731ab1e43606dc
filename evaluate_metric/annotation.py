"""Put a predicted and a gold graph on one sequence of words."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from .checking import GraphDict, ScoringError
from .quotes import place_quotes

WORD = re.compile(r"\w+|[^\w\s]")
_SPACED_WORD = re.compile(r"\S+")  # as `str.split` gives them
_SIDES = {"supports": "support", "opposes": "attack"}


class Span(NamedTuple):
    """Words from `start` up to `stop`. An empty span matches nothing."""

    start: int
    stop: int


NOWHERE = Span(0, 0)
ROOT = Span(-2, -1)  # before every word, so it matches only itself


class Unit(NamedTuple):
    span: Span
    type: str
    stance: str


class Link(NamedTuple):
    source: Unit
    target: Unit
    type: str


NO_UNIT = Unit(NOWHERE, "", "")


@dataclass(frozen=True)
class Annotation:
    """One side's units, sorted, and links, over `length` words. A paragraph begins at each of `breaks`."""

    units: list[Unit]
    links: list[Link]
    length: int
    breaks: list[int]
    quotes: int
    unplaced_quotes: int
    sides: dict[str, str]  # "support" or "attack", for the labels that the graph's roles declare
    misquoted: int  # components whose text is not what stands at their offsets
    widened: int  # components that begin or end inside a word

    def paragraph_of(self, unit: Unit) -> int:
        return bisect_right(self.breaks, unit.span.start)


class _Ruler:
    """Counts the characters that are not white space, so a tokenised text lines up with its raw form."""

    def __init__(self, text: str) -> None:
        self._before = [0, *accumulate(not character.isspace() for character in text)]

    def __call__(self, start: int, end: int) -> tuple[int, int]:
        if end >= len(self._before):
            raise ScoringError(f"the offsets {start} to {end} lie outside the gold text")
        return self._before[start], self._before[end]


def aligned_elements(predicted: GraphDict, gold: GraphDict) -> tuple[Annotation, Annotation]:
    """The two graphs' elements as units, on the words of `text.split()`."""
    if gold["elements"] is None:
        raise ScoringError("the gold has no elements. Give gold that has them, such as persuade, or another protocol")
    if predicted["elements"] is None:
        raise ScoringError("the prediction has no elements. Use a model that finds them, or another protocol")
    ours, theirs = (
        {**side, "components": side["elements"], "relations": [], "tokens": None} for side in (predicted, gold)
    )
    return aligned(ours, theirs, _SPACED_WORD)


def aligned(predicted: GraphDict, gold: GraphDict, word: re.Pattern[str] = WORD) -> tuple[Annotation, Annotation]:
    """Put two results of `checked_graph` on the same words, so that their spans can be compared."""
    if gold["text"] is None or any("start" not in component for component in gold["components"]):
        raise ScoringError("the gold graph needs its text, and offsets for every component")
    has_offsets = any("start" in item for item in predicted["components"])
    if predicted["text"] is None and has_offsets and gold["tokens"]:
        raise ScoringError('the gold is tokenised, so the predicted offsets need their own text. Add "text"')
    if predicted["text"] is None or not has_offsets:
        _require_same_document(predicted, gold)
        predicted = {**predicted, "text": gold["text"], "tokens": None}
    _require_same_text(predicted["text"], gold["text"])
    predicted = {**predicted, "roles": predicted["roles"] or gold["roles"]}
    words = _words(predicted if predicted["tokens"] and not gold["tokens"] else gold, word)
    breaks = _breaks(gold, words)
    return _annotation(predicted, words, breaks), _annotation(gold, words, breaks)


def _require_same_document(predicted: GraphDict, gold: GraphDict) -> None:
    """Refuse a prediction with no offsets whose id or text shows that it is for another document."""
    if None not in (predicted["id"], gold["id"]):
        if predicted["id"] != gold["id"]:
            raise ScoringError(f"its prediction has the id {predicted['id']}. Put both sides in the same order")
    elif predicted["text"] is not None:
        _require_same_text(predicted["text"], gold["text"])


def _require_same_text(predicted: str, gold: str) -> None:
    ours, theirs = "".join(predicted.split()), "".join(gold.split())
    if ours != theirs:
        at = next((i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), None)
        at = min(len(ours), len(theirs)) if at is None else at
        raise ScoringError(
            f"the texts differ in more than white space: {ours[at : at + 20]!r} is predicted where the gold "
            f"has {theirs[at : at + 20]!r}. Check that both sides hold the same documents, in the same order"
        )


def _words(graph: GraphDict, word: re.Pattern[str]) -> list[tuple[int, int]]:
    ruler = _Ruler(graph["text"])
    if graph["tokens"]:
        return [ruler(token["start"], token["end"]) for token in graph["tokens"]]
    return [ruler(*match.span()) for match in word.finditer(graph["text"])]


def _touched(words: list[tuple[int, int]], start: int, end: int) -> Span:
    first = bisect_right(words, start, key=lambda word: word[1])
    stop = bisect_left(words, end, key=lambda word: word[0])
    return Span(first, stop) if start < end and first < stop else NOWHERE


def _breaks(graph: GraphDict, words: list[tuple[int, int]]) -> list[int]:
    ruler = _Ruler(graph["text"])
    lines = [match.span() for match in re.finditer(r"[^\r\n]+", graph["text"])]
    paragraphs = [(item["start"], item["end"]) for item in graph["paragraphs"] or []] or lines
    return sorted({_touched(words, *ruler(*paragraph)).start for paragraph in paragraphs} - {0})


def _annotation(graph: GraphDict, words: list[tuple[int, int]], breaks: list[int]) -> Annotation:
    ruler = _Ruler(graph["text"])
    quotes = {item["id"]: item["text"] for item in graph["components"] if "start" not in item}
    places = dict(zip(quotes, place_quotes(list(quotes.values()), graph["text"]), strict=True)) if quotes else {}
    units, widened = {}, 0
    for item in graph["components"]:
        place = places[item["id"]] if item["id"] in places else (item["start"], item["end"])
        span = _touched(words, *ruler(*place)) if place else NOWHERE
        if place and span != NOWHERE:
            start, end = ruler(*place)
            widened += words[span.start][0] < start or words[span.stop - 1][1] > end
        units[item["id"]] = Unit(span, item["type"], item["stance"] or "")
    return Annotation(
        units=sorted(units.values()),
        links=[
            Link(units.get(item["source"], NO_UNIT), units.get(item["target"], NO_UNIT), item["type"])
            for item in graph["relations"]
        ],
        length=len(words),
        breaks=breaks,
        quotes=len(places),
        unplaced_quotes=sum(place is None for place in places.values()),
        sides={label: side for role, side in _SIDES.items() for label in graph["roles"].get(role) or ()},
        widened=widened,
        misquoted=sum(
            item["text"].split() != graph["text"][item["start"] : item["end"]].split()
            for item in graph["components"]
            if "start" in item and item["text"] is not None
        ),
    )

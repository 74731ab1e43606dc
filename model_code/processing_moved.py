"""Count the gold spans that tags on words cannot keep as they are."""

from collections import Counter

from .graph import Graph
from .processing_document import Document
from .processing_tagger import tagger_units

_WIDENED, _SPLIT = "begin or end inside a word, and are widened", "cross the end of a {}, and are split there"
_LARGE_SHARE = 0.2
_FEW = 2  # of a handful of spans, so many are no large share


class MovedSpans:
    """`level` is the unit that is tagged on its own, if there is one: a sentence or a paragraph."""

    def __init__(self, level: str | None = None) -> None:
        self._level, self._total = level, 0
        self._causes: Counter[str] = Counter()

    def add(self, document: Document, graph: Graph) -> None:
        starts = {unit.start for unit in tagger_units(document, self._level)} if self._level else set()
        for spans, cuts in ((graph.components, starts), (graph.elements, set())):
            for span in spans:
                self._total += 1
                if not (words := document.touched(span.start, span.end)):
                    continue
                start, end = document.offsets(words)
                if start < span.start or end > span.end:
                    self._causes[_WIDENED] += 1
                elif not cuts.isdisjoint(words[1:]):
                    self._causes[_SPLIT.format(self._level)] += 1

    def checked(self) -> str:
        """What to warn of, if anything. Raises ValueError if a large share of the spans have moved."""
        found = "; ".join(f"{count} {cause}" for cause, count in self._causes.items())
        found = found and f"of {self._total} gold spans, {found}"
        if self._causes.total() <= max(_FEW, _LARGE_SHARE * self._total):
            return found
        remedy = "Put spaces between the words, or check the offsets"
        if self._causes.most_common(1)[0][0] != _WIDENED:
            remedy = f"Choose a level above {self._level}"
        raise ValueError(f"{found}. That is too many to learn from. {remedy}")

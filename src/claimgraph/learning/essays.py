"""A corrected essay beside what the model makes of it, and how well the two agree."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.decoding_habits import UNMARKED, Change, Piece, changed, pieces
from claimgraph.model_code.decoding_parser import ParserPredictor
from claimgraph.model_code.graph import Element, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_parser import element_owners

PROTOCOL, MEASURE = "feedback-prize", "element"


class Reading(NamedTuple):
    """The model's `elements` and their `pieces`, beside the teacher's `gold`."""

    gold: Graph
    document: Document
    elements: list[Element]
    pieces: list[Piece]

    @classmethod
    def of(cls, parser: ParserPredictor, gold: Graph) -> Self:
        """The teacher marked the essay, so the model does too."""
        document = Document.from_text(gold.text, always_mark=True)
        [words] = parser.read_words([document])
        elements = list(parser.parse(document, words).elements)
        return cls(gold, document, elements, pieces(parser.element_scores(document, words), elements))

    def truths(self, names: Sequence[str]) -> np.ndarray:
        """How much of each piece the teacher gave each type, as [pieces, names]."""
        types = np.array([*(element.type for element in self.gold.elements), UNMARKED])
        words = np.equal(types[element_owners(self.document, self.gold.elements), None], names)
        return np.array([words[piece.words.start : piece.words.stop].mean(axis=0) for piece in self.pieces])


def agreement(readings: Sequence[Reading], changes: Sequence[Sequence[Change]], tested: bool = False) -> dict[str, Any]:
    """The scores of the model's elements after each essay's changes. If `tested`, also against those before."""

    def graphs(elements: Sequence[Sequence[Element]]) -> list[dict[str, Any]]:
        spans = [[{"type": one.type, "start": one.start, "end": one.end} for one in own] for own in elements]
        return [{"text": reading.gold.text, "elements": own} for reading, own in zip(readings, spans, strict=True)]

    after = [changed(reading.document, reading.elements, own) for reading, own in zip(readings, changes, strict=True)]
    before = graphs([reading.elements for reading in readings]) if tested else None
    return Scorer(PROTOCOL)(graphs(after), graphs([own.gold.elements for own in readings]), baseline=before)[MEASURE]

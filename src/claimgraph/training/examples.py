"""A training example: a whole document with its gold graph."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimgraph.dataset_script.gold import gold_spans
from claimgraph.model_code.document import Document
from claimgraph.model_code.graph import Graph


@dataclass(frozen=True)
class Example:
    document: Document
    graph: Graph
    edu_starts: Sequence[int] = ()  # for a model that reads EDUs

    def gold_spans(self) -> dict[int, range]:
        return gold_spans(self.document, self.graph)

"""A training example: a whole document with its gold graph."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from claimgraph.dataset_script.gold import gold_spans
from claimgraph.model_code.document import Document
from claimgraph.model_code.graph import Graph


@dataclass(frozen=True)
class Example:
    document: Document
    graph: Graph
    edu_starts: Sequence[int] = ()  # for a model that reads EDUs

    def with_random_layout(self, drop_title: float, one_block: float) -> "Example":
        """At times with no title, or as one untitled block, as people type essays.

        It draws from the global generator, which Trainer seeds and restores on resuming.
        """
        draw = random.random()
        if draw >= drop_title + one_block or not self.document.paragraphs:
            return self
        paragraphs = [self.document.body] if draw < one_block else self.document.paragraphs
        return replace(self, document=replace(self.document, title=range(0), paragraphs=paragraphs))

    def gold_spans(self) -> dict[int, range]:
        return gold_spans(self.document, self.graph)

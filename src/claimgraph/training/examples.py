"""A training example: a whole document with its gold graph."""

import random
from dataclasses import dataclass, replace

from claimgraph.model_code.document import Document
from claimgraph.model_code.graph import Graph


@dataclass(frozen=True)
class Example:
    document: Document
    graph: Graph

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
        """The words of each component that a model can find, by id.

        It must lie inside one paragraph, and share no word with the one before.
        """
        spans, taken = {}, 0
        for component in self.graph.components:
            span = self.document.touched(component.start, component.end)
            if span and span.start >= taken and self.document.in_one_paragraph(span):
                spans[component.id], taken = span, span.stop
        return spans

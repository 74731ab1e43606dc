"""A teacher's correction of one passage, and what must change with it for the graph to stay valid.

What the teacher marks has no score. All else keeps the model's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.records import renumbered
from claimgraph.model_code.account import Agreement
from claimgraph.model_code.elements import CLAIM, CONCLUSION, COUNTERCLAIM, POSITION
from claimgraph.model_code.graph import Component, Element, Graph, Relation
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_tagger import without_title
from claimgraph.model_code.scheme import Scheme
from claimgraph.report.facts import Passage, find_facts
from claimgraph.report.marked_text import ELEMENTS, Label, labels


def corrected(graph: Graph, scheme: Scheme, reading: str, start: int, end: int, label: Label | None) -> Graph:
    """The graph with the words between two offsets marked in one reading or, with no label, unmarked.

    A thesis takes the place of the earlier one, in both readings. Raises ClaimgraphError for what the scheme forbids.
    """
    has_positions = POSITION in {*scheme.element_types, *(element.type for element in graph.elements)}
    editor = _Editor(without_title(Document.from_text(graph.text)), scheme, has_positions)
    if not (words := editor.document.touched(start, end)) or start >= end:
        raise ClaimgraphError("Choose some words first.")
    if label and label not in labels(scheme).get(reading, []):
        raise ClaimgraphError(f"This model has no {label.type}. Reload the page.")
    mark = editor.mark_element if reading == ELEMENTS else editor.mark_component
    return editor.linked(renumbered(mark(graph, words, label)))


def confirmed(graph: Graph, reading: str) -> Graph:
    """The graph with all of one reading accepted as it stands."""
    parts = ["elements"] if reading == ELEMENTS else ["components", "relations"]
    changes: dict[str, Any] = {
        name: tuple(replace(item, score=None) for item in getattr(graph, name)) for name in parts
    }
    return replace(graph, **changes)


@dataclass(frozen=True)
class _Editor:
    document: Document
    scheme: Scheme
    has_positions: bool

    @property
    def _thesis(self) -> str | None:
        thesis = self.scheme.get_roles().thesis
        return thesis if thesis in self.scheme.component_types else None

    @property
    def _readings_agree(self) -> bool:
        return bool(self._thesis) and self.has_positions

    def mark_element(self, graph: Graph, words: range, label: Label | None) -> Graph:
        graph = self._with_element(graph, words, label and label.type)
        if not self._readings_agree:
            return graph
        graph = self._with_theses_of_elements(graph)
        return self._with_sides(graph, words, label.type == COUNTERCLAIM) if label and label.type != POSITION else graph

    def mark_component(self, graph: Graph, words: range, label: Label | None) -> Graph:
        if label and not self.document.in_one_paragraph(words):
            raise ClaimgraphError("A statement in the map lies within one paragraph. Choose fewer words.")
        if label and label.type == self._thesis:
            if self._readings_agree:
                graph = self._with_component(self._with_element(graph, words, POSITION), words, label)
                return self._with_theses_of_elements(graph)
            earlier = find_facts(graph, self.document).thesis
            graph = _keeping(graph, [component for component in graph.components if component != earlier])
        graph = self._with_component(graph, words, label)
        if label and not self.scheme.may_be_root(label.type):
            self._check_target(graph, words)
        if not self._readings_agree:
            return graph
        held = [self._holder(graph, item) for item in graph.components if item.type == self._thesis]
        return replace(graph, elements=tuple(item for item in graph.elements if item.type != POSITION or item in held))

    def _words(self, passage: Passage) -> range:
        return self.document.touched(passage.start, passage.end)

    def _place(self, words: range) -> dict[str, Any]:
        start, end = self.document.offsets(words)
        return {"start": start, "end": end, "text": self.document.text[start:end]}

    def _with_element(self, graph: Graph, words: range, name: str | None) -> Graph:
        """An element of the same type that the words touch is replaced. One of another type keeps its other words."""
        elements = [Element(type=name, **self._place(words))] if name else []
        for element in graph.elements:
            own = self._words(element)
            if not _overlap(own, words):
                elements += [] if element.type == name == POSITION else [element]
            elif element.type != name:
                rests = (self._trimmed(rest) for rest in (range(own.start, words.start), range(words.stop, own.stop)))
                elements += [replace(element, **self._place(rest)) for rest in rests if rest]
        return replace(graph, elements=tuple(sorted(elements, key=lambda element: element.start)))

    def _trimmed(self, words: range) -> range:
        """Without the punctuation that it would begin with."""
        first = next((word for word in words if self.document.words[word].form[0].isalnum()), words.stop)
        return range(first, words.stop)

    def _with_component(self, graph: Graph, words: range, label: Label | None) -> Graph:
        """Components that the words touch are replaced whole. The new one takes over the first one's links."""
        touched = [component for component in graph.components if _overlap(self._words(component), words)]
        kept = [component for component in graph.components if component not in touched]
        if label:
            while len(words) > 1 and self.document.words[words[-1]].form in ".,;:!?":  # as in the corpora
                words = words[:-1]
            number = touched[0].id if touched else 1 + max((component.id for component in kept), default=0)
            kept.append(Component(id=number, type=label.type, stance=label.stance, **self._place(words)))
        return _keeping(graph, kept)

    def _holder(self, graph: Graph, component: Component) -> Element | None:
        """The element that has more than half of the component's words."""
        own = self._words(component)
        return next((item for item in graph.elements if 2 * len(_overlap(self._words(item), own)) > len(own)), None)

    def _with_theses_of_elements(self, graph: Graph) -> Graph:
        """Each Position holds a major claim, and one that is in no Position or conclusion is removed."""

        def stays(component: Component) -> bool:
            holder = self._holder(graph, component)
            return component.type != self._thesis or bool(holder and holder.type in (POSITION, CONCLUSION))

        graph = _keeping(graph, list(filter(stays, graph.components)))
        theses = [self._words(component) for component in graph.components if component.type == self._thesis]
        agreement = Agreement(self.document, graph.elements)
        for words in agreement.with_thesis_spans(theses):
            if words not in theses:
                graph = self._with_component(graph, words, Label(str(self._thesis), None))
        return graph

    def _with_sides(self, graph: Graph, words: range, is_against: bool) -> Graph:
        """The map's claims in a passage that was just marked as a counterclaim or a claim take that side."""
        roles = self.scheme.get_roles()
        stances = [name for name in self.scheme.stances if name in (roles.opposes if is_against else roles.supports)]
        marked = next(element for element in graph.elements if self._words(element) == words)
        if not stances or not (is_against or marked.type == CLAIM):
            return graph
        inside = [item for item in graph.components if item.stance and self._holder(graph, item) == marked]
        return _keeping(graph, [replace(c, stance=stances[0]) if c in inside else c for c in graph.components])

    def _targets(self, graph: Graph, source: Component) -> list[Component]:
        """The roots that a component may point at, the nearest first."""
        paragraph = self.document.paragraph_of(self._words(source).start)
        sources = {link.source for link in graph.relations}
        targets = [
            item
            for item in graph.components
            if item.id != source.id
            and self.scheme.may_link(source.type, item.type)
            and self.scheme.may_be_root(item.type)
            and item.id not in sources
            and (self.scheme.across_paragraphs or self.document.paragraph_of(self._words(item).start) == paragraph)
        ]
        return sorted(targets, key=lambda item: abs(item.start - source.start))

    def _check_target(self, graph: Graph, words: range) -> None:
        marked = next(item for item in graph.components if _overlap(self._words(item), words))
        if self.scheme.structure == "forest" and not self._targets(graph, marked):
            needed = " or ".join(filter(self.scheme.may_be_root, self.scheme.links[marked.type])).lower()
            raise ClaimgraphError(f"A {marked.type.lower()} needs a {needed} to point at. Mark that first.")

    def linked(self, graph: Graph) -> Graph:
        """Drop the links that the scheme forbids. A component that then lacks one points at the nearest root.

        That link is a guess, so its score is 0. Where there is no root, the component becomes one.
        """
        types = [component.type for component in graph.components]
        allowed = (link for link in graph.relations if self.scheme.may_link(types[link.source], types[link.target]))
        graph = replace(graph, relations=tuple(allowed))
        sources = {link.source for link in graph.relations}
        loose = [item for item in graph.components if item.id not in sources and not self.scheme.may_be_root(item.type)]
        if not loose or self.scheme.structure != "forest":
            return graph
        source, names = loose[0], self.scheme.relation_types
        if targets := self._targets(graph, source):
            name = next((name for name in names if name in self.scheme.get_roles().supports), names[0])
            link = Relation(source=source.id, target=targets[0].id, type=name, score=0.0)
            relations = sorted([*graph.relations, link], key=lambda link: link.source)
            return self.linked(replace(graph, relations=tuple(relations)))
        name = next(filter(self.scheme.may_be_root, [*self.scheme.links[source.type], *self.scheme.component_types]))
        stance = self.scheme.stances[0] if name in self.scheme.stance_types else None
        root = replace(source, type=name, stance=stance, score=0.0)
        return self.linked(_keeping(graph, [root if item == source else item for item in graph.components]))


def _overlap(a: range, b: range) -> range:
    return range(max(a.start, b.start), min(a.stop, b.stop))


def _keeping(graph: Graph, components: Sequence[Component]) -> Graph:
    ids = {component.id for component in components}
    relations = tuple(link for link in graph.relations if {link.source, link.target} <= ids)
    return replace(graph, components=tuple(components), relations=relations)

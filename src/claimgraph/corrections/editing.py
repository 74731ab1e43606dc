"""A teacher's correction of one passage, and what must change with it for the essay to keep one account.

What the teacher marks has no score. All else keeps the model's.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from claimgraph.corrections.relinking import keeping, linked, roots_for
from claimgraph.errors import ClaimgraphError
from claimgraph.formats.records import renumbered
from claimgraph.model_code.account import Agreement, marked, with_agreeing_sides, without_early_rebuttals
from claimgraph.model_code.elements import (
    CLAIM,
    CONCLUSION,
    COUNTERCLAIM,
    EVIDENCE,
    POSITION,
    REBUTTAL,
    SCHOOL_ELEMENTS,
    TARGET_TYPES,
)
from claimgraph.model_code.graph import (
    ANSWER,
    ARGUMENT,
    COUNTER_ARGUMENT,
    NO,
    THESIS,
    UNSURE,
    YES,
    Component,
    Element,
    Graph,
    with_targets,
)
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_layout import paragraph_starts
from claimgraph.model_code.processing_tagger import without_title
from claimgraph.model_code.scheme import Scheme
from claimgraph.report.facts import Facts, Passage, find_facts, has_elements, withheld
from claimgraph.report.marked_text import ELEMENTS, GRAPH, Label, labels


def corrected(graph: Graph, scheme: Scheme, grain: str, start: int, end: int, label: Label | None) -> Graph:
    """The graph with the words between two offsets marked in one grain or, with no label, unmarked.

    The other grain, the targets and the verdicts follow. Raises ClaimgraphError for what the scheme forbids.
    """
    graph, editor = _opened(graph, scheme)
    if not (words := editor.document.touched(start, end)) or start >= end:
        raise ClaimgraphError("Choose some words first.")
    if label and label not in labels(scheme)[grain]:
        raise ClaimgraphError(f"This model has no {label.type}. Reload the page.")
    mark = editor.mark_element if grain == ELEMENTS else editor.mark_component
    return editor.finished(graph, mark(graph, words, label))


def pointed(graph: Graph, scheme: Scheme, source: int, target: int) -> Graph:
    """The graph with the element that begins at one offset backing or answering the one that begins at the other."""
    graph, editor = _opened(graph, scheme)
    places = {element.start: index for index, element in enumerate(graph.elements)}
    if source not in places or target not in places:
        raise ClaimgraphError("That passage has changed since this page showed it. Reload the page.")
    own, other = graph.elements[places[source]], graph.elements[places[target]]
    if other.type not in TARGET_TYPES.get(own.type, ()):
        raise ClaimgraphError(f"{own.type} cannot point at {other.type}. Reload the page.")
    elements = tuple(replace(own, target=places[target]) if item is own else item for item in graph.elements)
    graph = replace(graph, elements=elements)
    return editor.finished(graph, editor.with_links_to(graph, own, other))


def confirmed(graph: Graph, scheme: Scheme, grains: Collection[str]) -> Graph:
    """The graph with all of these grains accepted as they stand, and so the verdicts that rest on them."""
    graph, editor = _opened(graph, scheme)
    parts = ["elements"] * (ELEMENTS in grains) + ["components", "relations"] * (GRAPH in grains)
    changes: dict[str, Any] = {
        name: tuple(replace(item, score=None) for item in getattr(graph, name)) for name in parts
    }
    facts, graph = find_facts(graph, editor.document), replace(graph, **changes, corrected=True)
    if (ELEMENTS if facts.from_elements else GRAPH) not in grains or not (graph.elements or graph.components):
        return graph
    return replace(graph, verdicts={ARGUMENT: YES} | {name: YES if own else NO for name, own in facts.found.items()})


def in_agreement(graph: Graph, scheme: Scheme, document: Document) -> Graph:
    """The graph with valid links, and components that agree with its elements. Targets and verdicts are not renewed.

    A major claim that a Position calls for is added, with no score.
    """
    graph, editor = _opened(graph, scheme, document)
    return editor.agreeing(graph)


def _opened(graph: Graph, scheme: Scheme, document: Document | None = None) -> tuple[Graph, "_Editor"]:
    """A graph with components and no elements, which another model gave, stays without them."""
    if has_elements(graph) or (scheme.element_types and not graph.components):
        graph = replace(graph, _sought_elements=True)
    types = {*scheme.element_types, *(element.type for element in graph.elements)}
    has_thesis = scheme.get_roles().thesis in scheme.component_types
    agrees = has_thesis and has_elements(graph) and types <= set(SCHOOL_ELEMENTS)
    return graph, _Editor(without_title(document or Document.from_text(graph.text)), scheme, agrees)


@dataclass(frozen=True)
class _Editor:
    """With `agrees`, the elements are those of a school essay, and the graph must give the same account."""

    document: Document
    scheme: Scheme
    agrees: bool

    @cached_property
    def _thesis(self) -> str | None:
        return self.scheme.get_roles().thesis

    def mark_element(self, graph: Graph, words: range, label: Label | None) -> Graph:
        graph = self._with_element(graph, words, label.type if label else None)
        if not self.agrees:
            return graph
        inside = [item for item in graph.components if _is_mostly_in(self._words(item), words)]
        roles, name = self.scheme.get_roles(), label.type if label else None
        if name == REBUTTAL and words not in map(self._words, without_early_rebuttals(graph.elements)):
            raise ClaimgraphError("A rebuttal answers a counterclaim that comes before it. Mark that first.")
        if not name:
            return keeping(graph, [item for item in graph.components if item not in inside])
        if name in (EVIDENCE, REBUTTAL) and roles.premise in self.scheme.component_types:
            return _retyped(graph, [item for item in inside if item.type != self._thesis], str(roles.premise), None)
        sides = self._sides(self.scheme.stances)
        if name not in (CLAIM, COUNTERCLAIM) or not sides or roles.claim not in self.scheme.stance_types:
            return graph
        claim = Label(str(roles.claim), sides[name == COUNTERCLAIM])
        if inside:
            return _retyped(graph, [item for item in inside if item.type == claim.type] or inside[:1], *claim)
        return self._with_component(graph, words, claim) if self.document.in_one_paragraph(words) else graph

    def mark_component(self, graph: Graph, words: range, label: Label | None) -> Graph:
        if label and not self.document.in_one_paragraph(words):
            raise ClaimgraphError("A statement in the map lies within one paragraph. Choose fewer words.")
        if label and label.type == self._thesis and not self.agrees:
            earlier = find_facts(graph, self.document).thesis
            graph = keeping(graph, [component for component in graph.components if component != earlier])
        graph = self._with_component(graph, words, label)
        if label and not self.scheme.may_be_root(label.type) and self.scheme.structure == "forest":
            own = next(item for item in graph.components if _overlap(self._words(item), words))
            if not roots_for(graph, own, self.scheme, self.document):
                needed = " or ".join(filter(self.scheme.may_be_root, self.scheme.links[own.type])).lower()
                raise ClaimgraphError(f"A {own.type.lower()} needs a {needed} to point at. Mark that first.")
        if not self.agrees:
            return graph
        if label and (name := self._element_for(graph, words, label)):
            graph = self._with_element(graph, words, name)
        held = self._holders_of_theses(graph)
        return replace(
            graph, elements=tuple(e for n, e in enumerate(graph.elements) if e.type != POSITION or n in held)
        )

    def _element_for(self, graph: Graph, words: range, label: Label) -> str | None:
        """The element that a new component calls for, unless the one that holds it will do."""
        agreement = Agreement(self.document, graph.elements)
        holder = agreement.type_of(words)
        if label.type == self._thesis:
            is_restated = holder == CONCLUSION and any(element.type == POSITION for element in graph.elements)
            return None if is_restated else POSITION
        if label.stance in self.scheme.get_roles().opposes:
            return None if holder == COUNTERCLAIM else COUNTERCLAIM
        in_thesis = agreement.owner(words) in self._holders_of_theses(graph)
        return CLAIM if label.stance and holder not in (CLAIM, REBUTTAL, CONCLUSION) and not in_thesis else None

    def with_links_to(self, graph: Graph, source: Element, target: Element) -> Graph:
        """The links that leave one element's components lead into the other, as far as the scheme allows."""
        own, other = (
            {c.id for c in graph.components if _is_mostly_in(self._words(c), self._words(e))} for e in (source, target)
        )
        relations = []
        for link in graph.relations:
            leaves = link.source in own and link.target not in own | other
            roots = roots_for(graph, graph.components[link.source], self.scheme, self.document) if leaves else []
            root = next((root for root in roots if root.id in other), None)
            relations.append(replace(link, target=root.id, score=None) if root else link)
        return replace(graph, relations=tuple(relations))

    def agreeing(self, graph: Graph) -> Graph:
        if self.agrees:
            graph = self._with_theses_of_elements(
                replace(graph, elements=tuple(without_early_rebuttals(graph.elements)))
            )
        graph = linked(renumbered(graph), self.scheme, self.document)
        stances, links = self._sides(self.scheme.stances), self._sides(self.scheme.relation_types)
        if self.agrees and stances and links and self.scheme.structure == "forest":
            graph = with_agreeing_sides(graph, self.document, stances, links)
        return graph

    def finished(self, before: Graph, graph: Graph) -> Graph:
        """The changed graph, made valid and one account again."""
        facts = find_facts(before, self.document)
        graph = self.agreeing(self._without_rest_of_thesis(graph, facts))
        graph = replace(graph, elements=_retargeted(before, graph.elements), verdicts=None, corrected=True)
        marks: list[Passage] = [*graph.elements, *graph.components]
        if withheld(before) and not marks:
            return replace(before, corrected=True)
        argues = {ARGUMENT: YES} if any(mark.score is None for mark in marks) else {}
        return replace(graph, verdicts=_settled(facts, find_facts(graph, self.document)) | argues or None)

    def _words(self, passage: Passage) -> range:
        return self.document.touched(passage.start, passage.end)

    def _sides(self, names: Sequence[str]) -> list[str]:
        """The label that supports and the one that opposes, if there are just those two."""
        roles = self.scheme.get_roles()
        sides = [name for side in (roles.supports, roles.opposes) for name in names if name in side]
        return (
            sides if len(names) == len(sides) == 2 and sides[0] in roles.supports and sides[1] in roles.opposes else []
        )

    def _with_element(self, graph: Graph, words: range, name: str | None) -> Graph:
        new = Element(type=name, **self.document.place(words)) if name else None
        return replace(graph, elements=tuple(marked(self.document, graph.elements, words, new)))

    def _with_component(self, graph: Graph, words: range, label: Label | None) -> Graph:
        """Components that the words touch are replaced whole. The new one takes over the first one's links."""
        touched = [component for component in graph.components if _overlap(self._words(component), words)]
        kept = [component for component in graph.components if component not in touched]
        if label:
            while len(words) > 1 and self.document.words[words[-1]].form in ".,;:!?":  # as in the corpora
                words = words[:-1]
            number = touched[0].id if touched else 1 + max((component.id for component in kept), default=0)
            kept.append(Component(id=number, type=label.type, stance=label.stance, **self.document.place(words)))
        return keeping(graph, kept)

    def _holders_of_theses(self, graph: Graph) -> set[int]:
        agreement = Agreement(self.document, graph.elements)
        return {agreement.owner(self._words(item)) for item in graph.components if item.type == self._thesis} - {-1}

    def _without_rest_of_thesis(self, graph: Graph, before: Facts) -> Graph:
        """Once the quoted thesis is gone, and no new one was marked, no other statement of it takes its place."""
        theses = find_facts(graph, self.document).theses or []
        quoted = before.thesis
        if not quoted or any(own not in (before.theses or []) or own == quoted for own in theses):
            return graph
        graph = replace(graph, elements=tuple(element for element in graph.elements if element not in theses))
        return keeping(graph, [component for component in graph.components if component not in theses])

    def _with_theses_of_elements(self, graph: Graph) -> Graph:
        """Each Position holds a major claim. Any other lies in a conclusion, and only if there is a Position."""
        agreement = Agreement(self.document, graph.elements)
        holders = (POSITION, CONCLUSION) if any(element.type == POSITION for element in graph.elements) else ()
        strays = [
            c for c in graph.components if c.type == self._thesis and agreement.type_of(self._words(c)) not in holders
        ]
        graph = keeping(graph, [component for component in graph.components if component not in strays])
        theses = [self._words(component) for component in graph.components if component.type == self._thesis]
        for words in agreement.with_thesis_spans(theses):
            if words not in theses:
                graph = self._with_component(graph, words, Label(str(self._thesis), None))
        held = self._holders_of_theses(graph)
        for words in [self._words(e) for n, e in enumerate(graph.elements) if e.type == POSITION and n not in held]:
            # It lies in a heading, where the decoder puts none.
            line = _overlap(words, self.document.paragraphs[self.document.paragraph_of(words.start)])
            graph = self._with_component(graph, line, Label(str(self._thesis), None))
        return graph


def _overlap(a: range, b: range) -> range:
    return range(max(a.start, b.start), min(a.stop, b.stop))


def _is_mostly_in(part: range, whole: range) -> bool:
    return 2 * len(_overlap(part, whole)) > len(part)


def _retyped(graph: Graph, components: Iterable[Component], name: str, stance: str | None) -> Graph:
    new = {component.id: replace(component, type=name, stance=stance) for component in components}
    return keeping(graph, [new.get(component.id, component) for component in graph.components])


def _retargeted(before: Graph, elements: Sequence[Element]) -> tuple[Element, ...]:
    """Each target follows from the element's place, but one that was set otherwise stays while both its ends do."""
    starts = paragraph_starts(before.text)
    result = list(with_targets(elements, starts))

    def successors(old: Element) -> list[int]:
        return [
            n for n, new in enumerate(result) if new.type == old.type and new.start < old.end and old.start < new.end
        ]

    for old, by_place in zip(before.elements, with_targets(before.elements, starts), strict=True):
        if old.target not in (None, by_place.target) and (targets := successors(before.elements[old.target])):
            for index in successors(old):
                result[index] = replace(result[index], target=targets[0])
    return tuple(result)


def _settled(before: Facts, after: Facts) -> dict[str, str]:
    """The verdicts after a change, where `after` rests on no stored ones. One stays unless the change bears on it."""
    verdicts = {name: verdict for name, verdict in before.verdicts.items() if name == ARGUMENT}
    for question, passages in after.found.items():
        earlier = before.found.get(question, [])
        if passages and after.verdicts[question] == YES:  # a person marked one
            verdicts[question] = YES
        elif earlier and not passages:
            verdicts[question] = NO
        elif bool(passages) > bool(earlier) or (len(passages) < len(earlier) and question != THESIS):
            verdicts[question] = UNSURE
        else:
            verdicts[question] = before.verdicts.get(question, NO if question == THESIS else UNSURE)
    if after.counter_arguments and verdicts[ANSWER] == YES:
        verdicts[COUNTER_ARGUMENT] = YES
    elif after.counter_arguments and not before.counter_arguments:
        verdicts[ANSWER] = UNSURE  # with no counter-argument, the model kept no answer
    elif before.counter_arguments and after.counter_arguments == []:
        verdicts[ANSWER] = NO
    return verdicts

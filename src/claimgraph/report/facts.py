"""What a teacher looks for in an essay's graph, and how sure that is."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from claimgraph.model_code.account import EVIDENCE_OF
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.graph import (
    ANSWER,
    ARGUMENT,
    COUNTER_ARGUMENT,
    ENGLISH,
    NO,
    THESIS,
    UNSURE,
    YES,
    Component,
    Element,
    Graph,
    Relation,
)
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_lines import is_label
from claimgraph.model_code.scheme import Roles

# Below this, a calibrated score says that a statement or a link is more likely wrong than right.
UNSURE_BELOW = 0.5
_ELEMENT_COLUMNS = {name: f"{name.lower().replace(' ', '_')}_elements" for name in SCHOOL_ELEMENTS}

Passage = Component | Element


@dataclass(frozen=True)
class Facts:
    """An essay's facts. One is None where the graph cannot tell it: its labels lack the roles, or it has no links.

    `found` has the passages behind the thesis, the counter-argument and the answer, by question. They are a school
    essay's elements, if those were sought. Without them, an answer is given as the counter-argument that it answers.
    `verdicts` has those questions that can be told, and "argument".
    """

    from_elements: bool
    found: Mapping[str, Sequence[Passage]]
    verdicts: Mapping[str, str]
    unsupported: list[Component] | None
    unsure_statements: list[Component]
    unsure_links: list[Relation]

    @property
    def theses(self) -> Sequence[Passage] | None:
        return self.found.get(THESIS)

    @property
    def counter_arguments(self) -> Sequence[Passage] | None:
        return self.found.get(COUNTER_ARGUMENT)

    @property
    def answers(self) -> Sequence[Passage] | None:
        return self.found.get(ANSWER)

    @property
    def thesis(self) -> Passage | None:
        """The first statement of it that a person marked, or else the one that the model is surest of."""
        return surest(self.theses or [])

    def doubts(self, element: Element) -> bool:
        """Whether an element is shown as unsure. One that a verdict rests on is as sure as that verdict."""
        for question, passages in self.found.items():
            if element.type == EVIDENCE_OF[question] and self.from_elements:
                return self.verdicts.get(question) == UNSURE or (is_unsure(element) and element != surest(passages))
        return is_unsure(element)


def surest(passages: Sequence[Passage]) -> Passage | None:
    return max(passages, key=lambda item: inf if item.score is None else item.score, default=None)


def has_elements(graph: Graph) -> bool:
    """Whether elements were sought, even if none was found. Annotations with components and no elements have none."""
    is_annotated = graph.components and not graph.corrected and all(item.score is None for item in graph.components)
    return bool(graph.elements) or (graph._sought_elements and not is_annotated)


def withheld(graph: Graph) -> str | None:
    """The question, "english" or "argument", whose "no" is the reason that nothing is marked."""
    refused = (question for question in (ENGLISH, ARGUMENT) if (graph.verdicts or {}).get(question) == NO)
    return None if graph.components or graph.elements else next(refused, None)


def find_facts(graph: Graph, document: Document) -> Facts:
    roles, found = Roles.of(graph), dict[str, Sequence[Passage]]()
    has_sides = _has_sides(graph, roles)
    from_elements = has_elements(graph) and all(element.type in SCHOOL_ELEMENTS for element in graph.elements)
    if from_elements:
        found = {question: [e for e in graph.elements if e.type == name] for question, name in EVIDENCE_OF.items()}
        found[ANSWER] = found[ANSWER] if found[COUNTER_ARGUMENT] else []
    elif roles.thesis:
        found[THESIS] = [component for component in graph.components if component.type == roles.thesis]
        if has_sides:
            objections = _objections(graph, roles)
            found |= {COUNTER_ARGUMENT: list(objections), ANSWER: [own for own in objections if objections[own]]}
    unsure = {component.id for component in graph.components if is_unsure(component)}
    return Facts(
        from_elements=from_elements,
        found=found,
        verdicts=_verdicts(graph, found, from_elements),
        unsupported=_unsupported(graph, document, roles) if has_sides else None,
        unsure_statements=[component for component in graph.components if component.id in unsure],
        # A doubt about one statement lowers the score of every link to it, and is reported only once.
        unsure_links=[link for link in graph.relations if is_unsure(link) and link.target not in unsure],
    )


def _verdicts(graph: Graph, found: Mapping[str, Sequence[Passage]], from_elements: bool) -> dict[str, str]:
    """What a person marked has no score, and is sure. A model's guess is unsure, unless a stored verdict backs it."""
    if reason := withheld(graph):
        return {ARGUMENT: NO, THESIS: NO} if reason == ARGUMENT else {}
    stored = graph.verdicts or {}
    marks: Sequence[Passage | Relation] = graph.elements if from_elements else (*graph.components, *graph.relations)
    is_checked = bool(marks or graph.corrected) and all(item.score is None for item in marks)
    verdicts = {ARGUMENT: stored[ARGUMENT]} if ARGUMENT in stored else {ARGUMENT: YES} if marks and is_checked else {}
    for question, passages in found.items():
        guess = YES if passages else NO
        is_marked = any(item.score is None for item in passages) and (from_elements or question != ANSWER)
        if is_marked or (question == THESIS and not passages):
            verdicts[question] = guess
        elif stored.get(question) in (guess, UNSURE):
            verdicts[question] = stored[question]
        else:
            verdicts[question] = guess if is_checked else UNSURE
    return verdicts


def summarise(graph: Graph, facts: Facts) -> dict[str, Any]:
    """The summary's columns that hold the model's best guess: the thesis, what else was found, and counts."""
    types = [component.type for component in graph.components]
    roles = Roles.of(graph)
    elements = Counter(element.type for element in graph.elements)
    unsure = {component.id for component in facts.unsure_statements} | {link.source for link in facts.unsure_links}
    has_scores = any(element.score is not None for element in graph.elements)
    return {
        "id": graph.id,
        "words": len(graph.text.split()),
        "thesis": " ".join(facts.thesis.text.split()) if facts.thesis else None,
        "components": len(types),
        "claims": types.count(roles.claim) if roles.claim else None,
        "premises": types.count(roles.premise) if roles.premise else None,
        "counter_argument_found": None if facts.counter_arguments is None else bool(facts.counter_arguments),
        "answer_found": None if facts.answers is None else bool(facts.answers),
        "claims_to_check": None if facts.unsupported is None else len(facts.unsupported),
        "unsure_components": len(unsure) if any(item.score is not None for item in graph.components) else None,
        **{column: elements[name] if facts.from_elements else None for name, column in _ELEMENT_COLUMNS.items()},
        "unsure_elements": sum(map(is_unsure, graph.elements)) if has_scores else None,
    }


def is_unsure(item: Passage | Relation) -> bool:
    return item.score is not None and item.score < UNSURE_BELOW


def _has_sides(graph: Graph, roles: Roles) -> bool:
    """Whether the graph tells who is on the writer's side. A tagger's has no stances and no relations."""
    linked = {relation.source for relation in graph.relations}
    loose = {item.type for item in graph.components if not (item.stance or item.id in linked)} - {roles.thesis}
    return bool(roles.thesis and not roles.unplaced and roles.claim not in loose and (linked or not loose))


def _unsupported(graph: Graph, document: Document, roles: Roles) -> list[Component]:
    """The writer's claims with no support, in body paragraphs only: the first and last restate points by custom."""
    prose = [span for span in document.paragraphs if not is_label(document.words[span.start : span.stop])]
    if len(prose) < 3:
        return []
    start, end = document.offsets(range(prose[1].start, prose[-2].stop))
    supported = {relation.target for relation in graph.relations if relation.type in roles.supports}
    supporting = {relation.source for relation in graph.relations if relation.type in roles.supports}
    return [
        component
        for component in graph.components
        if (component.stance in roles.supports or (component.type == roles.claim and component.id in supporting))
        and start <= component.start < end
        and component.id not in supported
    ]


def _objections(graph: Graph, roles: Roles) -> dict[Component, bool]:
    """Each point against the writer, and whether it, or anything that backs it, is attacked in turn.

    Such a point is a claim against the thesis, or an attack on something that is on the writer's side.
    """
    by_id = {component.id: component for component in graph.components}
    incoming = defaultdict(list)
    for relation in graph.relations:
        incoming[relation.target].append(relation)
    answered = {component.id: False for component in graph.components if component.stance in roles.opposes}
    # Each entry is a component and the objection that it backs, or None if it is on the writer's side.
    linked = {relation.source for relation in graph.relations}
    tops = [item for item in graph.components if item.stance or not (item.id in linked or item.type == roles.premise)]
    waiting = [(item.id, item.id if item.id in answered else None) for item in tops]
    seen = {target for target, _ in waiting}
    while waiting:
        target, objection = waiting.pop()
        for relation in incoming[target]:
            if relation.source in seen or relation.source not in by_id:
                continue
            seen.add(relation.source)
            if relation.type not in roles.opposes:
                waiting.append((relation.source, objection))
            elif objection is None:
                answered[relation.source] = False
                waiting.append((relation.source, relation.source))
            else:
                answered[objection] = True
                waiting.append((relation.source, None))
    return {by_id[number]: answered[number] for number in sorted(answered)}

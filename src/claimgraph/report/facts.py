"""What a teacher looks for in an essay's graph."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from claimgraph.model_code.elements import COUNTERCLAIM, POSITION, REBUTTAL, SCHOOL_ELEMENTS
from claimgraph.model_code.graph import Component, Element, Graph, Relation
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_layout import is_label
from claimgraph.model_code.scheme import Roles

# Below this, a calibrated score says that a statement or a link is more likely wrong than right.
UNSURE_BELOW = 0.5
_ELEMENT_COLUMNS = {name: f"{name.lower().replace(' ', '_')}_elements" for name in SCHOOL_ELEMENTS}

Passage = Component | Element


@dataclass(frozen=True)
class Facts:
    """An essay's facts. One is None where the graph cannot tell it: its labels lack the roles, or it has no links.

    The thesis, the counter-arguments and the answers come from a school essay's elements, if the graph has those.
    Without them, `answers` are the counter-arguments that are answered.
    """

    from_elements: bool
    theses: Sequence[Passage] | None
    unsupported: list[Component] | None
    counter_arguments: Sequence[Passage] | None
    answers: Sequence[Passage] | None
    unsure_statements: list[Component]
    unsure_links: list[Relation]
    unsure_elements: list[Element]

    @property
    def thesis(self) -> Passage | None:
        """The first statement of it that a person marked, or else the one that the model is surest of."""
        return max(self.theses or [], key=lambda item: inf if item.score is None else item.score, default=None)


def find_facts(graph: Graph, document: Document) -> Facts:
    roles = Roles.of(graph)
    has_links = _has_sides(graph, roles)
    objections = _objections(graph, roles)
    unsure = {component.id for component in graph.components if is_unsure(component)}
    facts = Facts(
        from_elements=False,
        theses=[component for component in graph.components if component.type == roles.thesis]
        if roles.thesis
        else None,
        unsupported=_unsupported(graph, document, roles) if has_links else None,
        counter_arguments=list(objections) if has_links else None,
        answers=[component for component, answered in objections.items() if answered] if has_links else None,
        unsure_statements=[component for component in graph.components if component.id in unsure],
        # A doubt about one statement lowers the score of every link to it, and is reported only once.
        unsure_links=[link for link in graph.relations if is_unsure(link) and link.target not in unsure],
        unsure_elements=[element for element in graph.elements if is_unsure(element)],
    )
    if not graph.elements or any(element.type not in SCHOOL_ELEMENTS for element in graph.elements):
        return facts
    theses, counter_arguments, answers = (
        [element for element in graph.elements if element.type == name] for name in (POSITION, COUNTERCLAIM, REBUTTAL)
    )
    return replace(
        facts,
        from_elements=True,
        theses=theses or facts.theses,
        counter_arguments=counter_arguments,
        answers=answers if counter_arguments else [],
    )


def summarise(graph: Graph, facts: Facts | None = None) -> dict[str, Any]:
    """One row of the summary: the thesis, whether there is a counter-argument and an answer, and counts."""
    facts = facts or find_facts(graph, Document.from_text(graph.text))
    types = [component.type for component in graph.components]
    roles = Roles.of(graph)
    elements = Counter(element.type for element in graph.elements)
    unsure = {component.id for component in facts.unsure_statements} | {link.source for link in facts.unsure_links}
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
        "unsure_elements": len(facts.unsure_elements) if any(e.score is not None for e in graph.elements) else None,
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

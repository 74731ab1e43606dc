"""Labels as other formats spell them, and the one walk over a graph's links that every writer uses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from claimgraph.model_code.elements import COUNTERCLAIM, REBUTTAL, SCHOOL_ELEMENTS
from claimgraph.model_code.graph import Component, Graph, Relation
from claimgraph.model_code.scheme import ESSAY_SCHEME, Roles

_TARGET_LINKS = {COUNTERCLAIM: "opposes", REBUTTAL: "answers"}
_ESSAY_COMPONENTS = [
    (kind, stance)
    for kind in ESSAY_SCHEME.component_types
    for stance in (ESSAY_SCHEME.stances if kind in ESSAY_SCHEME.stance_types else [None])
]


@dataclass
class Labels:
    """The labels of the graphs seen so far, for a tool's configuration. `components` has types with stances."""

    components: dict[tuple[str, str | None], None] = field(default_factory=dict)
    relations: dict[str, None] = field(default_factory=dict)
    elements: dict[str, None] = field(default_factory=dict)

    def add(self, graph: Graph) -> None:
        """A graph in a known scheme adds all of that scheme, so that a person can apply labels that it lacks."""
        if graph.elements and all(element.type in SCHOOL_ELEMENTS for element in graph.elements):
            self.elements |= dict.fromkeys(SCHOOL_ELEMENTS)
        self.elements |= {element.type: None for element in graph.elements}
        if all((component.type, component.stance) in _ESSAY_COMPONENTS for component in graph.components):
            self.components |= dict.fromkeys(_ESSAY_COMPONENTS)
            self.relations |= dict.fromkeys(ESSAY_SCHEME.relation_types)
        self.components |= {(component.type, component.stance): None for component in graph.components}
        self.relations |= {relation.type: None for relation in graph.relations}


def as_word(label: str) -> str:
    """For formats in which a space or a colon would end the label."""
    return re.sub(r"[^\w-]", "_", label) or "_"


def joined(kind: str, stance: str | None) -> str:
    """A type and a stance in one label, as in `Claim:For`."""
    return kind.replace(":", "_") + (f":{stance}" if stance else "")


def parted(label: str) -> dict[str, Any]:
    kind, _, stance = label.partition(":")
    return {"type": kind, "stance": stance or None}


def type_name(kind: str, roles: Roles) -> str:
    """A component's type as it is written. That of the thesis is parted into words, as in `Major claim`."""
    return re.sub("(?<=[a-z])[A-Z]", lambda capital: f" {capital[0].lower()}", kind) if kind == roles.thesis else kind


def of_elements(graph: Graph) -> Graph:
    """A graph with the elements as its components, and a link to each target, for what draws or walks a graph."""
    elements = list(enumerate(graph.elements))
    return Graph(
        id=graph.id,
        text=graph.text,
        components=tuple(Component(id=n, type=e.type, start=e.start, end=e.end, text=e.text) for n, e in elements),
        relations=tuple(
            Relation(source=n, target=e.target, type=_TARGET_LINKS.get(e.type, "backs"))
            for n, e in elements
            if e.target is not None
        ),
    )


class Step(NamedTuple):
    """`link` leads from the component to the one that it stands under, and is None at the top of a tree."""

    component: Component
    link: Relation | None
    depth: int
    is_repeat: bool  # the component was given before, with all that stands under it
    closes_cycle: bool  # it stands under itself


def walk(components: Sequence[Component], links: Iterable[Relation]) -> Iterator[Step]:
    """Depth first: each component once, and then a repeat for each further link from it to another of them.

    The trees start from the components that have no link, in the order given, and then from within each cycle.
    """
    by_id, incoming, parents = {component.id: component for component in components}, defaultdict(list), {}
    for link in links:
        if link.source in by_id and link.target in by_id:
            incoming[link.target].append(link)
            parents[link.source] = link.target
    seen = set()
    for top in sorted(by_id, key=parents.__contains__):
        climbed = set()
        while top not in seen and top in parents and top not in climbed:
            climbed.add(top)
            top = parents[top]
        waiting: list[tuple[int, Relation | None, int]] = [] if top in seen else [(top, None, 0)]
        above: dict[int, None] = {}
        while waiting:
            number, parent_link, depth = waiting.pop()
            while len(above) > depth:
                above.popitem()
            yield Step(by_id[number], parent_link, depth, number in seen, number in above)
            if number not in seen:
                seen.add(number)
                above[number] = None
                waiting += [(link.source, link, depth + 1) for link in reversed(incoming[number])]


def links_with_stances(graph: Graph, roles: Roles) -> list[Relation]:
    """The relations, and for each stance a link to the thesis, or to its last statement if there are several."""
    theses = [component.id for component in graph.components if component.type == roles.thesis]
    stances = [
        Relation(source=component.id, target=thesis, type=component.stance)
        for thesis in theses[-1:]
        for component in graph.components
        if component.stance and component.id != thesis
    ]
    return [*stances, *graph.relations]


def by_source(links: Iterable[Relation]) -> defaultdict[int, list[Relation]]:
    outgoing = defaultdict(list)
    for link in links:
        outgoing[link.source].append(link)
    return outgoing

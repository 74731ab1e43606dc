"""An annotation scheme: its labels, the links it allows, and what makes a graph valid under it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from .graph import Graph


@dataclass(frozen=True)
class Scheme:
    """`links` maps a source type to the types it may point at. Such a source has exactly one relation."""

    component_types: list[str]
    stances: list[str] = field(default_factory=list)
    stance_types: list[str] = field(default_factory=list)
    relation_types: list[str] = field(default_factory=list)
    links: dict[str, list[str]] = field(default_factory=dict)

    def problems(self, graph: Graph) -> list[str]:
        """Every way in which the graph breaks this scheme; empty if it is valid."""
        return [*self._component_problems(graph), *self._relation_problems(graph)]

    def _component_problems(self, graph: Graph) -> Iterator[str]:
        previous_end = 0
        for index, component in enumerate(graph.components):
            name = f"component {component.id}"
            if component.id != index:
                yield f"{name} stands at position {index}"
            if not previous_end <= component.start < component.end <= len(graph.text):
                yield f"{name} is empty, overlaps the one before or lies outside the text"
            if graph.text[component.start : component.end] != component.text:
                yield f"{name} does not quote the text at its offsets"
            if component.type not in self.component_types:
                yield f"{name} has the unknown type {component.type}"
            if component.stance not in (self.stances if component.type in self.stance_types else [None]):
                yield f"{name}, a {component.type}, has the stance {component.stance}"
            previous_end = component.end

    def _relation_problems(self, graph: Graph) -> Iterator[str]:
        types = {component.id: component.type for component in graph.components}
        for relation in graph.relations:
            name = f"the relation from {relation.source} to {relation.target}"
            if relation.type not in self.relation_types:
                yield f"{name} has the unknown type {relation.type}"
            if types.get(relation.target) not in self.links.get(types.get(relation.source, ""), []):
                yield f"{name} is not an allowed link"
        outgoing = Counter(relation.source for relation in graph.relations)
        for component in graph.components:
            if component.type in self.links and outgoing[component.id] != 1:
                yield f"component {component.id} has {outgoing[component.id]} outgoing relations, not one"
        try:
            TopologicalSorter({relation.source: [relation.target] for relation in graph.relations}).prepare()
        except CycleError:
            yield "the relations form a cycle"


ESSAY_SCHEME = Scheme(
    component_types=["MajorClaim", "Claim", "Premise"],
    stances=["For", "Against"],
    stance_types=["Claim"],
    relation_types=["supports", "attacks"],
    links={"Premise": ["Claim", "Premise"]},
)

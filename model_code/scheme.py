"""An annotation scheme: its labels and what they mean, the links it allows, and what makes a graph valid."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from .graph import Component, Element, Graph

# How a label is known to have a role, where none is declared.
_TYPE_ROLES = {"thesis": "major.?claim|thesis|position", "claim": "claim", "premise": "premise"}
_LINK_ROLES = {
    "opposes": ".*(attack|against|rebut|refut|undercut|contradict|conflict|oppos).*|con|opp|reb|und",
    "supports": "(partial.)?support(s|ing)?|for|pro|sup|exa|example|add|reasons?|evidences?",
}


@dataclass(frozen=True)
class Roles:
    """What labels mean: which component type is the thesis, a claim and a premise, and which links take which side.

    `supports` and `opposes` hold relation types and stances. `unplaced` are those that are in neither.
    """

    thesis: str | None
    claim: str | None
    premise: str | None
    supports: tuple[str, ...]
    opposes: tuple[str, ...]
    unplaced: tuple[str, ...]

    @classmethod
    def find(cls, types: Iterable[str], links: Iterable[str], declared: Mapping[str, Any] | None = None) -> "Roles":
        """What is not `declared` is told from the labels' names. Raises ValueError for a wrong declaration."""
        declared, types, links = check_roles(declared or {}), set(types), set(links)
        if types <= set(ESSAY_SCHEME.component_types):  # one essay may lack a type
            types = set(ESSAY_SCHEME.component_types)
        free = {name for name in types if name not in declared.values()}
        named = {role: next(iter(_matching(pattern, free)), None) for role, pattern in _TYPE_ROLES.items()}
        free = links - {label for role in _LINK_ROLES for label in declared.get(role, ())}
        sides = {role: (*declared.get(role, ()), *_matching(pattern, free)) for role, pattern in _LINK_ROLES.items()}
        unplaced = tuple(sorted(links.difference(*sides.values())))
        return cls(**{**named, **declared, **sides}, unplaced=unplaced)

    @classmethod
    def of(cls, graph: Graph) -> "Roles":
        stances = [component.stance for component in graph.components if component.stance]
        links = [*stances, *(relation.type for relation in graph.relations)]
        return cls.find((component.type for component in graph.components), links, graph.roles)


def check_roles(roles: Any) -> Mapping[str, Any]:
    """Return a declaration such as `{"thesis": "X", "opposes": ["y"]}`, or raise ValueError if it is wrong."""
    for role, value in roles.items() if isinstance(roles, Mapping) else [(None, None)]:
        is_list = isinstance(value, list) and all(isinstance(label, str) for label in value)
        if not (is_list if role in _LINK_ROLES else role in _TYPE_ROLES and isinstance(value, str)):
            raise ValueError(
                f"the roles are {roles!r}. Give thesis, claim or premise one type, and supports or opposes a list"
            )
    if both := set(roles.get("supports", ())) & set(roles.get("opposes", ())):
        raise ValueError(f"the roles say that {min(both)!r} both supports and opposes. Keep one")
    return roles


def _matching(pattern: str, labels: Iterable[str]) -> list[str]:
    return [label for label in sorted(labels) if re.fullmatch(pattern, label, re.IGNORECASE | re.DOTALL)]


@dataclass(frozen=True)
class Scheme:
    """The labels of a corpus or a model. `links` maps a source type to the types it may point at.

    In a `forest` such a source has exactly one relation, or at most one if its type is among `optional_links`.
    In a `graph` it has any number, and cycles are allowed. `element_types` are the labels of its elements, if any.
    `roles` declares what labels mean, as a graph's do.
    """

    component_types: list[str]
    stances: list[str] = field(default_factory=list)
    stance_types: list[str] = field(default_factory=list)
    relation_types: list[str] = field(default_factory=list)
    links: dict[str, list[str]] = field(default_factory=dict)
    optional_links: list[str] = field(default_factory=list)
    structure: str = "forest"
    across_paragraphs: bool = False
    element_types: list[str] = field(default_factory=list)
    roles: dict[str, Any] = field(default_factory=dict)

    def get_roles(self) -> Roles:
        return Roles.find(self.component_types, [*self.stances, *self.relation_types], self.roles)

    def may_link(self, source_type: str, target_type: str) -> bool:
        return target_type in self.links.get(source_type, [])

    def may_be_root(self, component_type: str) -> bool:
        return component_type not in self.links or component_type in self.optional_links

    def problems(self, graph: Graph) -> list[str]:
        """Every way in which the graph breaks this scheme; empty if it is valid."""
        return [*faults(graph), *self._component_problems(graph), *self._label_problems(graph)]

    def _component_problems(self, graph: Graph) -> Iterator[str]:
        yield from _overlaps("component", graph.components)
        for index, component in enumerate(graph.components):
            if component.id != index:
                yield f"component {component.id} stands at position {index}"
            if component.stance not in (self.stances if component.type in self.stance_types else [None]):
                yield f"component {component.id}, a {component.type}, has the stance {component.stance}"
        if self.structure == "forest":
            yield from self.forest_problems(graph)

    def _label_problems(self, graph: Graph) -> Iterator[str]:
        unknown = {component.type for component in graph.components} - set(self.component_types)
        unknown |= {relation.type for relation in graph.relations} - set(self.relation_types)
        unknown |= {element.type for element in graph.elements} - set(self.element_types)
        yield from (f"there is the unknown type {name}" for name in sorted(unknown))
        type_of = {component.id: component.type for component in graph.components}
        for relation in graph.relations:
            if not self.may_link(type_of.get(relation.source, ""), type_of.get(relation.target, "")):
                yield f"the relation from {relation.source} to {relation.target} is not an allowed link"

    def forest_problems(self, graph: Graph) -> Iterator[str]:
        outgoing = Counter(relation.source for relation in graph.relations)
        for component in graph.components:
            count = outgoing[component.id]
            if count > 1 or (count == 0 and not self.may_be_root(component.type)):
                yield f"component {component.id} has {count} outgoing relations, not one"
        try:
            TopologicalSorter({relation.source: [relation.target] for relation in graph.relations}).prepare()
        except CycleError:
            yield "the relations form a cycle"


def faults(graph: Graph) -> Iterator[str]:
    """What makes a graph invalid under any scheme. Components may overlap in a corpus, though never in a model's."""
    spans: list[Component | Element] = [*graph.components, *graph.elements]
    for span in spans:
        if not 0 <= span.start < span.end <= len(graph.text) or graph.text[span.start : span.end] != span.text:
            yield f"the {span.type} at {span.start} is empty, or does not quote the text at its offsets"
    yield from _overlaps("element", graph.elements)
    ids = {component.id for component in graph.components}
    for relation in graph.relations:
        if len({relation.source, relation.target} & ids) < 2:
            yield f"the relation from {relation.source} to {relation.target} does not join two components"
    if not all(item.type for items in (graph.components, graph.relations, graph.elements) for item in items):
        yield "a type is empty"


def _overlaps(kind: str, spans: Sequence[Component | Element]) -> Iterator[str]:
    return (f"the {kind} at {b.start} overlaps the one before" for a, b in pairwise(spans) if b.start < a.end)


ESSAY_SCHEME = Scheme(
    component_types=["MajorClaim", "Claim", "Premise"],
    stances=["For", "Against"],
    stance_types=["Claim"],
    relation_types=["supports", "attacks"],
    links={"Premise": ["Claim", "Premise"]},
)

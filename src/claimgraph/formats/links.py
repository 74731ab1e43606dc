"""A graph's links as writers draw them, and the one walk that turns any graph into trees."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from claimgraph.model_code.graph import Component, Graph, Relation
from claimgraph.model_code.scheme import Roles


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

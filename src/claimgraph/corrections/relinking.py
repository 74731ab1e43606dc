"""Mend a graph's links after some of its components were changed or removed."""

from collections.abc import Sequence
from dataclasses import replace

from claimgraph.model_code.graph import Component, Graph, Relation
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Scheme


def keeping(graph: Graph, components: Sequence[Component]) -> Graph:
    """The graph with these components, and the links between them."""
    ids = {component.id for component in components}
    relations = tuple(link for link in graph.relations if {link.source, link.target} <= ids)
    return replace(graph, components=tuple(components), relations=relations)


def roots_for(graph: Graph, source: Component, scheme: Scheme, document: Document) -> list[Component]:
    """The roots that a component may point at, the nearest first."""

    def paragraph(component: Component) -> int:
        return document.paragraph_of(document.touched(component.start, component.end).start)

    sources = {link.source for link in graph.relations}
    targets = [
        item
        for item in graph.components
        if item.id != source.id
        and scheme.may_link(source.type, item.type)
        and scheme.may_be_root(item.type)
        and item.id not in sources
        and (scheme.across_paragraphs or paragraph(item) == paragraph(source))
    ]
    return sorted(targets, key=lambda item: abs(item.start - source.start))


def linked(graph: Graph, scheme: Scheme, document: Document) -> Graph:
    """Drop the links that the scheme forbids. A component that then lacks one points at the nearest root.

    That link is a guess, so its score is 0. Where there is no root, the component becomes one.
    """
    while True:
        types = [component.type for component in graph.components]
        allowed = [link for link in graph.relations if scheme.may_link(types[link.source], types[link.target])]
        graph, sources = replace(graph, relations=tuple(allowed)), {link.source for link in allowed}
        loose = (item for item in graph.components if item.id not in sources and not scheme.may_be_root(item.type))
        if scheme.structure != "forest" or not (source := next(loose, None)):
            return graph
        if targets := roots_for(graph, source, scheme, document):
            names = scheme.relation_types
            name = next((name for name in names if name in scheme.get_roles().supports), names[0])
            link = Relation(source=source.id, target=targets[0].id, type=name, score=0.0)
            graph = replace(graph, relations=tuple(sorted([*allowed, link], key=lambda link: link.source)))
        else:
            name = next(filter(scheme.may_be_root, [*scheme.links[source.type], *scheme.component_types]))
            stance = scheme.stances[0] if name in scheme.stance_types else None
            root = replace(source, type=name, stance=stance, score=0.0)
            graph = keeping(graph, [root if item == source else item for item in graph.components])

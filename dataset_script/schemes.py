"""Infer a corpus's scheme from its graphs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.corpus_yaml import checked_roles
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import ESSAY_SCHEME, Scheme


def infer_scheme(graphs: Sequence[Graph]) -> Scheme:
    """The labels, links and roles in the graphs. It is a forest unless a component has two links or is in a cycle."""
    components = [component for graph in graphs for component in graph.components]
    links = [(g.components[r.source].type, g.components[r.target].type) for g in graphs for r in g.relations]
    types = _ordered((component.type for component in components), ESSAY_SCHEME.component_types)
    totals, linked = Counter(component.type for component in components), Counter(source for source, _ in links)
    found = Scheme(
        component_types=types,
        stances=_ordered((c.stance for c in components if c.stance), ESSAY_SCHEME.stances),
        stance_types=_ordered((c.type for c in components if c.stance), types),
        relation_types=_ordered((r.type for graph in graphs for r in graph.relations), ESSAY_SCHEME.relation_types),
        links={name: _ordered((b for a, b in links if a == name), types) for name in types if linked[name]},
        optional_links=[name for name in types if 0 < linked[name] < totals[name]],
        across_paragraphs=any(map(_crosses_paragraphs, graphs)),
        element_types=_ordered((element.type for graph in graphs for element in graph.elements), SCHOOL_ELEMENTS),
        roles=_declared_roles(graphs),
    )
    if any(any(replace(found, optional_links=types).forest_problems(graph)) for graph in graphs):
        return replace(found, structure="graph", optional_links=list(found.links))
    if _is_for_essays(found):
        return replace(
            found, stances=ESSAY_SCHEME.stances, relation_types=ESSAY_SCHEME.relation_types, links=ESSAY_SCHEME.links
        )
    return found


def _declared_roles(graphs: Sequence[Graph]) -> dict[str, Any]:
    """All that the graphs declare. Raises ClaimgraphError where one contradicts an earlier one."""
    roles: dict[str, Any] = {}
    for graph in graphs:
        for role, value in (graph.roles or {}).items():
            if isinstance(value, list):
                roles[role] = [*dict.fromkeys([*roles.get(role, []), *value])]
            elif roles.setdefault(role, value) != value:
                raise ClaimgraphError(
                    f"the essay {graph.id} declares {value!r} as the {role}, and an earlier one {roles[role]!r}. "
                    "Give all essays the same roles."
                )
        checked_roles(roles, f"the essay {graph.id}, with those before it")
    return roles


def _is_for_essays(scheme: Scheme) -> bool:
    """Whether it is the essay scheme, perhaps without a rare label or link that a small corpus lacks."""
    return (
        (scheme.component_types, scheme.stance_types) == (ESSAY_SCHEME.component_types, ESSAY_SCHEME.stance_types)
        and (list(scheme.links), scheme.optional_links) == (list(ESSAY_SCHEME.links), [])
        and all(ESSAY_SCHEME.may_link(source, name) for source, names in scheme.links.items() for name in names)
        and {*scheme.stances, *scheme.relation_types} <= {*ESSAY_SCHEME.stances, *ESSAY_SCHEME.relation_types}
    )


def _ordered(labels: Iterable[str], first: list[str]) -> list[str]:
    found = set(labels)
    return [label for label in first if label in found] + sorted(found - set(first))


def _crosses_paragraphs(graph: Graph) -> bool:
    if not graph.relations:
        return False
    document = Document.from_text(graph.text)
    places = [document.paragraph_of(document.touched(c.start, c.end).start) for c in graph.components]
    return any(0 <= places[r.source] != places[r.target] >= 0 for r in graph.relations)

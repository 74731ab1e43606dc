"""Labels as other formats spell them. Graphs may have any label set."""

import re
from dataclasses import dataclass, field
from typing import Any

from claimgraph.model_code.graph import Component, Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME, Roles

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

    def add(self, graph: Graph) -> None:
        """A graph in the essay scheme adds all of that scheme, so that a person can apply labels that it lacks."""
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


def type_name(component: Component, roles: Roles) -> str:
    """The type as it is written. That of the thesis is parted into words, as in `Major claim`."""
    if component.type != roles.thesis:
        return component.type
    return re.sub("(?<=[a-z])[A-Z]", lambda capital: f" {capital[0].lower()}", component.type)

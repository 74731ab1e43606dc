"""Labels and links as other formats spell them. Graphs may have any label set."""

import re
from dataclasses import dataclass, field
from typing import Any

from claimgraph.model_code.graph import Component, Graph, Relation
from claimgraph.model_code.scheme import ESSAY_SCHEME

_OPPOSES = re.compile(r"attack|against|rebut|undercut|contradict|conflict|oppos|^(con|opp|reb|und)$", re.IGNORECASE)
_ESSAY_COMPONENTS = [("MajorClaim", None), ("Claim", "For"), ("Claim", "Against"), ("Premise", None)]


@dataclass
class Labels:
    """The labels of the graphs seen so far, for a tool's configuration. `components` has types with stances."""

    components: dict[tuple[str, str | None], None] = field(default_factory=dict)
    relations: dict[str, None] = field(default_factory=dict)

    def add(self, graph: Graph) -> None:
        """An essay brings the whole essay scheme, so that a person can apply the labels that the model did not."""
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


def opposes(label: str | None) -> bool:
    """Whether a relation type or a stance is one of attack. Any other counts as support."""
    return bool(label and _OPPOSES.search(label))


def type_name(component: Component) -> str:
    return "Major claim" if component.type == "MajorClaim" else component.type


def links_with_stances(graph: Graph) -> list[Relation]:
    """The relations, and for each stance a link to the major claim, or to the last if there are several."""
    theses = [component.id for component in graph.components if component.type == "MajorClaim"]
    stances = [
        Relation(source=component.id, target=thesis, type=component.stance)
        for thesis in theses[-1:]
        for component in graph.components
        if component.stance and component.id != thesis
    ]
    return [*stances, *graph.relations]

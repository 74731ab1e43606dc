"""What training needs to know of each model type."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from claimgraph.evaluate_metric.protocols import usual_protocol
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_tagger import EDU_SCHEME, tagger_scheme
from claimgraph.model_code.scheme import Scheme
from claimgraph.training.recipe import Recipe, model_fields

_ELEMENT, _ELEMENT_PROTOCOL = "element", "feedback-prize"


@dataclass(frozen=True)
class Task:
    """The best checkpoint is the one with the highest mean F1 over `measures` of `protocol`, on validation."""

    settings: dict[str, Any]  # for the model's config
    protocol: str
    measures: tuple[str, ...]

    def scores(self, graphs: Sequence[Graph], rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """Each measure is scored on the essays that have its labels."""
        scores: dict[str, Any] = {}
        for protocol in {_ELEMENT_PROTOCOL if measure == _ELEMENT else self.protocol for measure in self.measures}:
            has_labels = has_elements if protocol == _ELEMENT_PROTOCOL else has_graph
            pairs = [(graph, row) for graph, row in zip(graphs, rows, strict=True) if has_labels(row)]
            scores |= Scorer(protocol)(*zip(*pairs, strict=True))
        return scores

    def validated_on(self, rows: Sequence[dict[str, Any]]) -> "Task":
        """A copy with the measures that these essays have labels for."""
        if not (self.settings["scheme"]["element_types"] and any(map(has_elements, rows))):
            return self
        if any(map(has_graph, rows)):
            return replace(self, measures=(*self.measures, _ELEMENT))
        return replace(self, protocol=_ELEMENT_PROTOCOL, measures=(_ELEMENT,))


def has_elements(row: dict[str, Any]) -> bool:
    return bool(row.get("elements"))


def has_graph(row: dict[str, Any]) -> bool:
    """Whether a row has a gold graph. One with elements and no component has none, rather than an empty one."""
    return bool(row["components"]) or not has_elements(row)


def make_task(recipe: Recipe, scheme: Scheme) -> Task:
    measures = ("component_100", "relation_100") if scheme.links else ("component_100",)
    protocol = usual_protocol(scheme.component_types, scheme.links)
    if recipe.model_type == "claimgraph-tagger":
        scheme, protocol = tagger_scheme(scheme, recipe.labels, recipe.level), "shuffling"
        measures = ("span_100" if recipe.labels == 3 else "component_100",)
    elif recipe.model_type == "claimgraph-segmenter":
        scheme, protocol, measures = EDU_SCHEME, "segmentation", ("boundary",)
    settings = {"scheme": asdict(scheme), **recipe.model_dump(include=set(model_fields(recipe.model_type)))}
    return Task(settings, protocol, measures)

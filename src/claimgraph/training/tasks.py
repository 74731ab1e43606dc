"""What training needs to know of each model type."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from claimgraph.evaluate_metric.protocols import usual_protocol
from claimgraph.model_code.scheme import Scheme
from claimgraph.model_code.segmenting import EDU_SCHEME
from claimgraph.model_code.tagging import tagger_scheme
from claimgraph.training.batches import edu_ap_batch, parser_batch, segmenter_batch, tagger_batch
from claimgraph.training.recipe import PARSER_SETTINGS, Recipe


@dataclass(frozen=True)
class Task:
    """The best checkpoint is the one with the highest mean F1 over `measures` of `protocol`, on validation."""

    settings: dict[str, Any]  # for the model's config
    make_batch: Callable[..., dict[str, Any]]
    protocol: str
    measures: tuple[str, ...]


def _parser_task(recipe: Recipe, scheme: Scheme) -> Task:
    return _graph_task(recipe.model_dump(include=set(PARSER_SETTINGS)), parser_batch, scheme)


def _edu_ap_task(recipe: Recipe, scheme: Scheme) -> Task:
    settings = recipe.model_dump(include={"context", "edge_loss_weight", "word_loss_weight", "beta"})
    return _graph_task(settings, edu_ap_batch, scheme)


def _graph_task(settings: dict[str, Any], make_batch: Callable[..., dict[str, Any]], scheme: Scheme) -> Task:
    measures = ("component_100", "relation_100") if scheme.links else ("component_100",)
    protocol = usual_protocol(scheme.component_types, scheme.links)
    return Task({"scheme": asdict(scheme), **settings}, make_batch, protocol, measures)


def _tagger_task(recipe: Recipe, scheme: Scheme) -> Task:
    settings = {"scheme": asdict(tagger_scheme(scheme, recipe.labels, recipe.level)), "level": recipe.level}
    return Task(settings, tagger_batch, "shuffling", ("span_100" if recipe.labels == 3 else "component_100",))


def _segmenter_task(recipe: Recipe, scheme: Scheme) -> Task:
    return Task({"scheme": asdict(EDU_SCHEME)}, segmenter_batch, "segmentation", ("boundary",))


TASKS = {
    "claimgraph-edu-ap": _edu_ap_task,
    "claimgraph-parser": _parser_task,
    "claimgraph-segmenter": _segmenter_task,
    "claimgraph-tagger": _tagger_task,
}

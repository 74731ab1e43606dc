"""The scorer as an `evaluate` module."""

import json
from collections.abc import Iterable
from typing import Any

import datasets
import evaluate

# The loader copies only the siblings that this file imports itself, so each is named here.
# It takes a comment after an import for a download address.
# ruff: noqa: F401
from .annotation import aligned
from .checking import checked_graph
from .counts import rates
from .matching import count_items
from .protocols import PROTOCOLS
from .quotes import place_quotes
from .scoring import Scorer
from .views import is_view, with_names

_INPUTS = f"""
Args:
    predictions, references: lists, paired by position, of argument graphs, of rows of any view, or of BIO tag lists.
    protocol: one of {", ".join(PROTOCOLS)}.
        The default is eger for gold in the essay scheme, feedback-prize for gold with only elements,
        shuffling for tags, edu-ap for rows of the edu view, and else graph.
    alpha: the approximate level, reported beside the exact one; the default is 0.5.
    level: essay (the default) or paragraph.
    intervals: add 95% bootstrap intervals over the documents.
    baseline: a second system's graphs, to test the predictions against.
    flat: give only numbers, such as component_100_f1, as Trainer logs them.
Returns:
    For each measure, such as component_100 or relation_50: tp, fp, fn, precision, recall, f1, macro_f1
    and per_class.
"""


class ArgumentGraphScore(evaluate.Metric):
    """The `evaluate` module. It stores graphs as JSON strings, since typed features would drop or round fields."""

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="Precision, recall and F1 of argument components and relations, by α-level matching.",
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(
                {"predictions": datasets.Value("string"), "references": datasets.Value("string")}
            ),
        )

    def add(self, *, prediction: Any, reference: Any) -> None:
        """Add one predicted graph and its gold graph."""
        self.add_batch(predictions=[prediction], references=[reference])

    def add_batch(self, *, predictions: Iterable[Any], references: Iterable[Any]) -> None:
        """Add predicted graphs and their gold graphs."""
        super().add_batch(predictions=_serialised(predictions), references=_serialised(references))

    def _compute(
        self,
        predictions: list[str],
        references: list[str],
        intervals: bool = False,
        baseline: Iterable[Any] | None = None,
        flat: bool = False,
        **settings: Any,
    ) -> dict[str, Any]:
        sides = map(json.loads, predictions), map(json.loads, references)
        return Scorer(**settings)(*sides, intervals=intervals, baseline=baseline, flat=flat)


def _serialised(graphs: Iterable[Any]) -> list[str]:
    items = (item if is_view(item) else checked_graph(item) for item in with_names(graphs))
    return [json.dumps(item, default=lambda array: array.tolist()) for item in items]

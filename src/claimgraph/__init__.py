"""Turn a persuasive essay into its argument graph."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from claimgraph.errors import ClaimgraphError, needing_full_install
from claimgraph.model_code.graph import VIEWS, Component, Element, Graph, Relation

if TYPE_CHECKING:
    from claimgraph.checkpoints.models import ClaimgraphEduAp, ClaimgraphParser, ClaimgraphTagger
    from claimgraph.dataset_script.dataset_script import load_corpus
    from claimgraph.dataset_script.features import graph_features
    from claimgraph.dataset_script.shuffling import add_shuffled, shuffle_sentences
    from claimgraph.drafts.comparison import Comparison, compare
    from claimgraph.inference.cluster import parse_dask
    from claimgraph.inference.parser import Parser, load, parse
    from claimgraph.jobs.job import parse_files
    from claimgraph.model_code.processing_collator import DataCollator
    from claimgraph.training.from_python import make_compute_metrics, predicted_graphs, train

# Libraries read these as they load, and subprocesses inherit them. docs/reference/privacy.md says what each one stops.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    GRADIO_ANALYTICS_ENABLED="False",
    GRADIO_RUN_HISTORY="False",
)
for _module, _switch, _value in [  # where the caller has loaded the library already
    ("huggingface_hub.constants", "HF_HUB_DISABLE_TELEMETRY", True),
    ("datasets.config", "HF_UPDATE_DOWNLOAD_COUNTS", False),
    ("evaluate.config", "HF_UPDATE_DOWNLOAD_COUNTS", False),
]:
    if _module in sys.modules:
        setattr(sys.modules[_module], _switch, _value)
if "onnxruntime" in sys.modules:
    sys.modules["onnxruntime"].disable_telemetry_events()

__all__ = [
    "ClaimgraphEduAp",
    "ClaimgraphError",
    "ClaimgraphParser",
    "ClaimgraphTagger",
    "Comparison",
    "Component",
    "DataCollator",
    "Element",
    "Graph",
    "Parser",
    "Relation",
    "add_shuffled",
    "compare",
    "graph_features",
    "load",
    "load_corpus",
    "make_compute_metrics",
    "parse",
    "parse_dask",
    "parse_files",
    "predicted_graphs",
    "shuffle_sentences",
    "train",
]

# Names are imported on first use, so that importing claimgraph does not import torch or datasets.
_MODULES = {
    "checkpoints.models": ["ClaimgraphEduAp", "ClaimgraphParser", "ClaimgraphTagger"],
    "dataset_script.dataset_script": ["load_corpus"],
    "dataset_script.features": ["graph_features"],
    "dataset_script.shuffling": ["add_shuffled", "shuffle_sentences"],
    "drafts.comparison": ["Comparison", "compare"],
    "inference.cluster": ["parse_dask"],
    "inference.parser": ["Parser", "load", "parse"],
    "jobs.job": ["parse_files"],
    "model_code.processing_collator": ["DataCollator"],
    "training.from_python": ["make_compute_metrics", "predicted_graphs", "train"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            with needing_full_install(f"claimgraph.{name}"):
                return getattr(import_module(f"claimgraph.{module}"), name)
    raise AttributeError(f"module 'claimgraph' has no attribute {name!r}")


def _summary(graph: Graph) -> dict[str, Any]:
    from claimgraph.report.summary import summary_row

    return summary_row(graph)


def _html(graph: Graph) -> str:
    from claimgraph.report.html import framed_report

    return framed_report([graph])


VIEWS.update(summary=_summary, html=_html)


def __dir__() -> list[str]:
    return __all__

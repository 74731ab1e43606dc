"""The `edu` view: one row per paragraph, with what EDU-AP trains on."""

from collections.abc import Iterator, Sequence
from typing import Any

import datasets
from datasets import ClassLabel, Features, Value

from claimgraph.dataset_script.corpus import Essay
from claimgraph.dataset_script.gold import EduLabels, edu_labels
from claimgraph.dataset_script.segmentation import Segmentation
from claimgraph.dataset_script.shuffling import check_shuffling
from claimgraph.model_code.document import Document
from claimgraph.model_code.edu_inputs import Block, edge_labels, edu_blocks, edu_classes
from claimgraph.model_code.scheme import Scheme

_PAPER_NAMES = {"Against": "Agn", "supports": "Sup", "attacks": "Att"}
_STRING, _INT = Value("string"), Value("int32")


class EduView:
    options = ("segmenter",)

    def __init__(self, scheme: Scheme, config: Any) -> None:
        check_shuffling(config.shuffling, config.shuffling_percent, "paragraph")
        self._scheme = scheme
        self._segmentation = Segmentation(config.segmenter)

    def features(self) -> Features:
        labels = ClassLabel(names=[_PAPER_NAMES.get(name, name) for name in edge_labels(self._scheme)])
        return Features(
            {
                "id": _STRING,
                "essay_id": _STRING,
                "tokens": datasets.Sequence(_STRING),
                "offsets": datasets.Sequence(datasets.Sequence(_INT)),
                "io_tags": datasets.Sequence(ClassLabel(names=["O", "I"])),
                "edus": [{"start": _INT, "stop": _INT, "class": ClassLabel(names=edu_classes(self._scheme))}],
                "edges": [{"parent": _INT, "child": _INT, "label": labels}],
                "prompt": _STRING,
                "paragraphs_before": datasets.Sequence(_STRING),
                "paragraphs_after": datasets.Sequence(_STRING),
            }
        )

    def rows(self, essays: Sequence[Essay]) -> Iterator[dict[str, Any]]:
        documents = {str(essay.graph.id): Document.from_text(essay.graph.text, essay.prompt) for essay in essays}
        starts = self._segmentation.starts(documents)
        for essay, (name, document), own_starts in zip(essays, documents.items(), starts, strict=True):
            blocks = edu_blocks(document, own_starts)
            texts = [document.text[slice(*document.offsets(range(b[0].start, b[-1].stop)))] for b in blocks]
            for number, labels in enumerate(edu_labels(document, essay.graph, blocks, self._scheme)):
                yield {
                    "id": f"{name}-{number}",
                    "essay_id": name,
                    **_block_columns(document, blocks[number], labels),
                    "prompt": document.prompt or document.title_text,
                    "paragraphs_before": texts[:number],
                    "paragraphs_after": texts[number + 1 :],
                }


def _block_columns(document: Document, block: Block, labels: EduLabels) -> dict[str, Any]:
    first = block[0].start
    words = document.words[first : block[-1].stop]
    return {
        "tokens": [word.form for word in words],
        "offsets": [[word.start, word.end] for word in words],
        "io_tags": labels.inside.tolist(),
        "edus": [
            {"start": edu.start - first, "stop": edu.stop - first, "class": class_}
            for edu, class_ in zip(block, labels.classes, strict=True)
        ],
        "edges": [{"parent": parent, "child": child, "label": label} for parent, child, label in labels.edges],
    }

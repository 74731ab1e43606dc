"""The views of a corpus, `document`, `bio` and `edu`: the columns of each, and the rows that essays give.

A row names its own label numbers, since a list of rows has lost the features that do. Its `length`, in words, is
what Trainer groups batches by.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import datasets
from datasets import ClassLabel, Features

from claimgraph.dataset_script.corpus import CorpusEssay, document_row
from claimgraph.dataset_script.features import COMPONENT, ELEMENT, INT, OFFSETS, RELATION, STRING, STRINGS
from claimgraph.dataset_script.segmentation import Segmentation
from claimgraph.dataset_script.shuffling import check_shuffling
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_edu_ap import Block, edge_labels, edu_blocks, edu_classes
from claimgraph.model_code.processing_labels import EduLabels, edu_labels
from claimgraph.model_code.processing_moved import MovedSpans
from claimgraph.model_code.processing_tagger import gold_tags, tag_names, tagger_scheme, tagger_units
from claimgraph.model_code.scheme import Scheme

_PAPER_NAMES = {"Against": "Agn", "supports": "Sup", "attacks": "Att"}
_PAIRS = datasets.Sequence(datasets.Sequence(INT))

logger = logging.getLogger(__name__)


def check_spans(name: str, essays: Iterable[tuple[Document, Graph]], level: str | None = None) -> None:
    """Warn of the gold spans that tags on words would move, and refuse a large share. See `MovedSpans`."""
    moved = MovedSpans(level)
    for document, graph in essays:
        moved.add(document, graph)
    try:
        if found := moved.checked():
            logger.warning(f"In {name}, {found}.")
    except ValueError as error:
        raise ClaimgraphError(f"in {name}, {error}.") from None


class DocumentView:
    """One row per essay, shaped like graph JSON. It has `elements` and `roles` only if the corpus does."""

    options = ()

    def __init__(self, scheme: Scheme, config: Any) -> None:
        check_shuffling(config.shuffling, config.shuffling_percent, "essay")
        self._has_elements = bool(scheme.element_types)
        self._roles = scheme.roles

    def features(self) -> Features:
        elements = {"elements": [ELEMENT]} if self._has_elements else {}
        roles = {role: STRING if isinstance(v, str) else STRINGS for role, v in self._roles.items()}
        return Features(
            {
                "id": STRING,
                "text": STRING,
                "title": STRING,
                "prompt": STRING,
                "paragraphs": [OFFSETS],
                "length": INT,
                "components": [COMPONENT],
                "relations": [RELATION],
                **elements,
                **({"roles": roles} if roles else {}),
            }
        )

    def rows(self, essays: Sequence[CorpusEssay], name: str) -> Iterator[dict[str, Any]]:
        elements: dict[str, Any] = {"elements": []} if self._has_elements else {}
        return (elements | document_row(essay) | ({"roles": self._roles} if self._roles else {}) for essay in essays)


class BioView:
    """One row per sentence, paragraph or essay: the words and tags that the tagger trains on."""

    options = ("labels", "level")

    def __init__(self, scheme: Scheme, config: Any) -> None:
        self._level = config.level or "paragraph"
        try:
            self._types = tagger_scheme(scheme, config.labels or 7, self._level).component_types
        except ValueError as error:
            raise UsageError(str(error)) from None
        check_shuffling(config.shuffling, config.shuffling_percent, self._level)

    def features(self) -> Features:
        return Features(
            {
                "id": STRING,
                "essay_id": STRING,
                "tokens": STRINGS,
                "ner_tags": datasets.Sequence(ClassLabel(names=tag_names(self._types))),
                "offsets": _PAIRS,
                "length": INT,
                "tag_names": STRINGS,
            }
        )

    def rows(self, essays: Sequence[CorpusEssay], name: str) -> Iterator[dict[str, Any]]:
        documents = [(Document.from_text(graph.text), graph) for graph, _ in essays]
        check_spans(name, documents, self._level)
        for document, graph in documents:
            for number, unit in enumerate(tagger_units(document, self._level)):
                yield {
                    "id": f"{graph.id}-{number}",
                    "essay_id": graph.id,
                    **_word_columns(document, unit.start, unit.stop),
                    "ner_tags": gold_tags(document, graph, unit, self._types).tolist(),
                    "tag_names": tag_names(self._types),
                }


def _word_columns(document: Document, start: int, stop: int) -> dict[str, Any]:
    words = document.words[start:stop]
    return {
        "tokens": [word.form for word in words],
        "offsets": [[word.start, word.end] for word in words],
        "length": len(words),
    }


class EduView:
    """One row per paragraph: its EDUs, their classes and the edges between them."""

    options = ("segmenter",)

    def __init__(self, scheme: Scheme, config: Any) -> None:
        check_shuffling(config.shuffling, config.shuffling_percent, "paragraph")
        self._scheme = scheme
        self._edge_names = [_PAPER_NAMES.get(name, name) for name in edge_labels(scheme)]
        self._segmentation = Segmentation(config.segmenter)

    def features(self) -> Features:
        labels = ClassLabel(names=self._edge_names)
        return Features(
            {
                "id": STRING,
                "essay_id": STRING,
                "tokens": STRINGS,
                "offsets": _PAIRS,
                "length": INT,
                "io_tags": datasets.Sequence(ClassLabel(names=["O", "I"])),
                "edus": [{"start": INT, "stop": INT, "class": ClassLabel(names=edu_classes(self._scheme))}],
                "edges": [{"parent": INT, "child": INT, "label": labels}],
                "prompt": STRING,
                "paragraphs_before": STRINGS,
                "paragraphs_after": STRINGS,
                "class_names": STRINGS,
                "edge_names": STRINGS,
            }
        )

    def rows(self, essays: Sequence[CorpusEssay], name: str) -> Iterator[dict[str, Any]]:
        documents = {str(essay.graph.id): Document.from_text(essay.graph.text, essay.prompt) for essay in essays}
        check_spans(name, zip(documents.values(), (essay.graph for essay in essays), strict=True))
        starts = self._segmentation.starts(documents)
        for essay, (essay_id, document), own_starts in zip(essays, documents.items(), starts, strict=True):
            blocks = edu_blocks(document, own_starts)
            texts = [document.text[slice(*document.offsets(range(b[0].start, b[-1].stop)))] for b in blocks]
            for number, labels in enumerate(edu_labels(document, essay.graph, blocks, self._scheme)):
                yield {
                    "id": f"{essay_id}-{number}",
                    "essay_id": essay_id,
                    **_block_columns(document, blocks[number], labels),
                    "prompt": document.prompt or document.title_text,
                    "paragraphs_before": texts[:number],
                    "paragraphs_after": texts[number + 1 :],
                    "class_names": edu_classes(self._scheme),
                    "edge_names": self._edge_names,
                }


def _block_columns(document: Document, block: Block, labels: EduLabels) -> dict[str, Any]:
    first = block[0].start
    return {
        **_word_columns(document, first, block[-1].stop),
        "io_tags": labels.inside.tolist(),
        "edus": [
            {"start": edu.start - first, "stop": edu.stop - first, "class": class_}
            for edu, class_ in zip(block, labels.classes, strict=True)
        ],
        "edges": [{"parent": parent, "child": child, "label": label} for parent, child, label in labels.edges],
    }


VIEWS: dict[str, Any] = {"document": DocumentView, "bio": BioView, "edu": EduView}


def views_of(scheme: Scheme) -> list[str]:
    return ["document"] if scheme.element_types and not scheme.component_types else list(VIEWS)


def make_view(scheme: Scheme, config: Any) -> Any:
    for name, view in VIEWS.items():
        if name != config.name and (given := [key for key in view.options if getattr(config, key) is not None]):
            raise UsageError(f"{given[0]} is among the options of the {name} view. Choose that view, or remove it.")
    if config.name not in views_of(scheme):
        raise UsageError(f"the {config.name} view shows components, and this corpus has only elements. Use document.")
    return VIEWS[config.name](scheme, config)

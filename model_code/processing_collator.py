"""The collator, which turns the rows of a corpus's views into a model's batch."""

import copy
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from accelerate.utils import recursively_apply
from transformers import PreTrainedModel, PreTrainedTokenizerBase
from transformers.tokenization_utils_base import VERY_LARGE_INTEGER

from .graph import Component, Graph
from .modeling_base import IGNORE
from .processing_batches import Batch, edu_ap_batch, parser_batch, segmenter_batch, tagger_batch
from .processing_document import Document
from .processing_edu_ap import edge_labels, edu_classes, pad
from .processing_labels import EduLabels, Example
from .processing_moved import MovedSpans
from .processing_rows import Row, as_bytes, row_document
from .processing_tagger import UNTYPED, tags_to_spans
from .processing_windows import Batching

_LABEL_COLUMNS = {"components", "elements", "ner_tags", "edus"}
_BATCHES: dict[str, Callable[..., Batch]] = {
    "claimgraph-edu-ap": edu_ap_batch,
    "claimgraph-parser": parser_batch,
    "claimgraph-segmenter": segmenter_batch,
    "claimgraph-tagger": tagger_batch,
}

logger = logging.getLogger(__name__)


class DataCollator:
    """Makes batches for transformers' Trainer, which needs `remove_unused_columns=False`. It can be pickled.

    Every model takes rows of the `document` view. The tagger also takes those of `bio`, and EDU-AP those of `edu`.
    For `trainer.predict`, a row needs only its `text` or its `tokens`.
    The tokenizer loses its `model_max_length`, at which a pipeline would cut a text that the model can read whole.
    Raises ValueError for a row that does not suit the model, and once many gold spans lie inside words.

    >>> from transformers import AutoTokenizer
    >>> model = claimgraph.ClaimgraphTagger.from_encoder(encoder_name)
    >>> collate = claimgraph.DataCollator(model, AutoTokenizer.from_pretrained(encoder_name))
    >>> model(**collate([{"tokens": ["Ban", "cars", "."], "ner_tags": ["B-Claim", "I-Claim", "O"]}])).logits.shape
    torch.Size([1, 3, 7])
    """

    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, *, _batching: Batching | None = None
    ) -> None:
        lift_length_limit(tokenizer)
        self.tokenizer = tokenizer  # Trainer saves it with the model
        self._config = model.config
        self._encode = model.window_encoder(tokenizer, _batching)
        self._moved = MovedSpans("sentence" if getattr(model.config, "level", None) == "sentence" else None)
        self._has_warned = False
        # A copy on the CPU, since a worker process cannot use the model's device.
        self._segmenter = None
        if hasattr(model, "segmenter"):
            self._segmenter = copy.deepcopy(model.segmenter).cpu().eval(), model.unpacked_segmenter_tokenizer()

    def __call__(self, rows: Sequence[Row | Example]) -> dict[str, Any]:
        """The arguments of the model's `forward`: `labels` [rows, words] if the rows have any, and all else as `batch`.

        >>> from transformers import AutoTokenizer
        >>> model = claimgraph.ClaimgraphParser.from_encoder(encoder_name)
        >>> collate = claimgraph.DataCollator(model, AutoTokenizer.from_pretrained(encoder_name))
        >>> list(collate(claimgraph.load_corpus("examples/essays")["train"].select([0, 1])))
        ['labels', 'batch']
        """
        examples = [row if isinstance(row, Example) else self._example(row) for row in rows]
        labelled = {isinstance(row, Example) or not _LABEL_COLUMNS.isdisjoint(row) for row in rows}
        if len(labelled) > 1:
            raise ValueError("some rows of a batch have labels and others have none. Give all the same columns.")
        if not isinstance(rows[0], Example):  # claimgraph's own training has checked its examples
            self._check_spans(examples)
        encoded, labels, gold, words = _BATCHES[self._config.model_type](examples, self._encode, self._config)
        words = np.arange(len(encoded.word_order)) if words is None else words
        batch = {
            "windows": encoded.batches,
            "word_order": encoded.word_order,
            "words": pad(np.split(words, np.cumsum([len(own) for own in labels])[:-1]), 0),
            "gold": gold if all(labelled) else {},
        }
        # With labels, the tagger's predictions are its logits alone, as any token classifier's are.
        if (gold or not all(labelled)) and not isinstance(rows[0], Example):
            batch["rows"] = pad([as_bytes(row) for row in rows if not isinstance(row, Example)], IGNORE)
        arguments = {"labels": pad(labels, IGNORE), "batch": batch} if all(labelled) else {"batch": batch}
        return recursively_apply(torch.from_numpy, arguments, test_type=lambda value: isinstance(value, np.ndarray))

    def _check_spans(self, examples: Sequence[Example]) -> None:
        for example in examples:
            self._moved.add(example.document, example.graph)
        if (found := self._moved.checked()) and not self._has_warned:
            self._has_warned = True
            logger.warning(f"So far, {found}.")

    def _example(self, row: Any) -> Example:
        try:
            return self._read(row)
        except KeyError as error:
            raise ValueError(
                f"a row lacks the column {error}. Give rows from claimgraph.load_corpus, and set "
                "remove_unused_columns=False in TrainingArguments."
            ) from None
        except ValueError as error:
            raise ValueError(
                f"the row {row.get('id', '')} does not suit the {self._config.model_type}: {error}."
            ) from None

    def _read(self, row: Row) -> Example:
        document, config = row_document(row), self._config
        if not document.paragraphs:
            raise ValueError("it has no word. Filter it out")
        if _LABEL_COLUMNS.isdisjoint(row):
            return self._segmented(Example(document, Graph(text=document.text)))
        if "ner_tags" in row and config.model_type == "claimgraph-tagger":
            tags = [_name(tag, row.get("tag_names")) for tag in row["ner_tags"]]
            return Example(document, _tagged_graph(document, tags, config.word_labels()))
        if "edus" in row and self._segmenter and config.context in ("none", "prompt"):
            starts = [edu["start"] for edu in row["edus"]]
            return Example(document, Graph(text=document.text), starts, [_edu_labels(row, config)])
        if "components" not in row:
            raise ValueError("it learns from whole essays. Use the document view")
        graph, scheme = Graph.from_dict(row), config.get_scheme()
        labels = {component.type for component in graph.components if scheme.component_types != [UNTYPED]}
        if scheme.links:
            labels |= {c.stance for c in graph.components if c.stance} | {r.type for r in graph.relations}
        if unknown := labels - {*scheme.component_types, *scheme.stances, *scheme.relation_types}:
            raise ValueError(f"its label {min(unknown)} is not in the scheme. Give from_encoder the corpus's scheme")
        return self._segmented(Example(document, graph))

    def _segmented(self, example: Example) -> Example:
        if self._segmenter:
            segmenter, tokenizer = self._segmenter
            return replace(example, edu_starts=segmenter.predictor(tokenizer).starts([example.document])[0])
        return example


def lift_length_limit(tokenizer: PreTrainedTokenizerBase) -> None:
    tokenizer.model_max_length = VERY_LARGE_INTEGER  # which transformers reads as no limit


def _tagged_graph(document: Document, tags: Sequence[Any], names: list[str]) -> Graph:
    if len(tags) != len(document.words):
        raise ValueError(f"it has {len(document.words)} tokens and {len(tags)} ner_tags. Give one tag for each")
    ids = np.array([_index(tag, names) for tag in tags])
    before = np.append(0, ids[:-1])
    ids -= (ids > 0) & (ids % 2 == 0) & (before != ids) & (before != ids - 1)  # as in IOB1, such an I begins a span
    components = []
    for index, (span, kind) in enumerate(tags_to_spans(ids)):
        (start, end), name = document.offsets(span), names[1 + 2 * kind].removeprefix("B-")
        components.append(Component(id=index, type=name, start=start, end=end, text=document.text[start:end]))
    return Graph(text=document.text, components=tuple(components))


def _edu_labels(row: Row, config: Any) -> EduLabels:
    classes, labels = edu_classes(config.get_scheme()), edge_labels(config.get_scheme())
    return EduLabels(
        inside=np.array(row["io_tags"]),
        classes=[_index(_name(edu["class"], row.get("class_names")), classes) for edu in row["edus"]],
        edges=[(edge["parent"], edge["child"], _index(edge["label"], labels)) for edge in row["edges"]],
        last_nodes={},
    )


def _name(label: Any, names: Sequence[str] | None) -> Any:
    """A row's own name for a number, since the model may number its labels otherwise."""
    return label if names is None or isinstance(label, str) or int(label) not in range(len(names)) else names[label]


def _index(label: Any, names: list[str]) -> int:
    if isinstance(label, str) and label in names:
        return names.index(label)
    if not isinstance(label, str) and int(label) in range(len(names)):
        return int(label)
    raise ValueError(f"its label {label!r} is none of {', '.join(names)}. Give from_encoder the corpus's scheme")

"""What each model trains on, from a batch of examples."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .configuration import EduApConfig, ParserConfig, SegmenterConfig, TaggerConfig
from .modeling_base import IGNORE
from .processing_edu_ap import edu_blocks, edu_inputs, pad
from .processing_labels import EduLabels, Example, edu_labels, element_labels
from .processing_parser import element_inputs, parser_passages, span_inputs
from .processing_tagger import (
    capitals,
    gold_tags,
    segmenter_passages,
    spans_to_tags,
    tagger_passages,
    tagger_units,
    without_title,
)
from .processing_windows import EncodedPassages, WindowEncoder
from .scheme import Scheme


class Batch(NamedTuple):
    encoded: EncodedPassages
    labels: list[np.ndarray]  # of each example's words, as in the config's `id2label`
    gold: dict[str, Any]  # for the model's `gold_loss`; nothing if it learns from `labels` alone
    words: np.ndarray | None = None  # which of the encoded words those are, if not all


def tagger_batch(examples: Sequence[Example], encode: WindowEncoder, config: TaggerConfig) -> Batch:
    types = config.get_scheme().component_types
    encoded = encode([p for example in examples for p in tagger_passages(example.document, config.level)])
    tags = [
        [
            gold_tags(example.document, example.graph, unit, types)
            for unit in tagger_units(example.document, config.level)
        ]
        for example in examples
    ]
    return Batch(encoded, [np.concatenate(own) for own in tags], {})


def segmenter_batch(examples: Sequence[Example], encode: WindowEncoder, config: SegmenterConfig) -> Batch:
    documents = [without_title(example.document) for example in examples]
    encoded = encode([passage for document in documents for passage in segmenter_passages(document)])
    starts = [
        np.isin(document.body, [document.touched(edu.start, edu.end).start for edu in example.graph.components])
        for document, example in zip(documents, examples, strict=True)
    ]
    gold = {"capitals": np.concatenate([capitals(own) for own in documents]), "starts": np.concatenate(starts)}
    return Batch(encoded, [np.where(own, 1, 2) for own in starts], gold)


def edu_ap_batch(examples: Sequence[Example], encode: WindowEncoder, config: EduApConfig) -> Batch:
    documents = [(example.document, edu_blocks(example.document, example.edu_starts)) for example in examples]
    by_example = [
        example.edu_labels or edu_labels(document, example.graph, blocks, config.get_scheme())
        for example, (document, blocks) in zip(examples, documents, strict=True)
    ]
    labels = [block for own in by_example for block in own]
    inputs = edu_inputs(documents, config.context)
    encoded = encode(inputs.passages)
    inside = np.full(len(encoded.word_order), IGNORE)
    inside[words := np.concatenate(inputs.words)] = np.concatenate([own.inside for own in labels])
    edge_labels = [_edge_label_matrix(own) for own in labels]
    gold = {
        "blocks": inputs.padded(),
        "inside": inside,
        "classes": pad([np.array([IGNORE, *own.classes]) for own in labels], IGNORE),
        "edges": pad([np.where(np.eye(len(matrix)), IGNORE, matrix != IGNORE) for matrix in edge_labels], IGNORE),
        "labels": pad(edge_labels, IGNORE),
    }
    return Batch(encoded, [np.concatenate([block.inside for block in own]) for own in by_example], gold, words)


def _edge_label_matrix(labels: EduLabels) -> np.ndarray:
    matrix = np.full((1 + len(labels.classes),) * 2, IGNORE)
    for parent, child, label in labels.edges:
        matrix[parent, child] = label
    return matrix


def parser_batch(examples: Sequence[Example], encode: WindowEncoder, config: ParserConfig) -> Batch:
    scheme = config.get_scheme()
    encoded = encode([p for example in examples for p in parser_passages(example.document, config)])
    word_labels, inputs, labels, elements, words_before = [], [], [], [], 0
    counts: list[int] = []
    texts = []
    tags = [np.full(len(example.document.body), IGNORE) for example in examples]
    for example, own_tags in zip(examples, tags, strict=True):
        spans = example.gold_spans()
        rows = words_before + np.arange(len(example.document.body))
        if example.argues is not None:
            texts.append(
                {"bounds": np.array([[rows[0], rows[-1] + 1]]), "argues": np.array([example.argues], np.float32)}
            )
        if example.graph.components or not (
            (example.graph.elements and scheme.element_types) or example.argues is not None
        ):
            word_labels.append({"rows": rows, **_word_labels(example, spans, scheme)})
            own_tags[:] = word_labels[-1]["tags"] + 2 * (word_labels[-1]["types"] - 1).clip(min=0)
        if own := element_labels(example, scheme, config):
            elements.append(({"rows": rows, **element_inputs(example.document)}, own))
        if spans:
            own = span_inputs(
                example.document, list(spans.values()), config.max_link_distance, scheme.across_paragraphs
            )
            labels.append(_span_labels(example, list(spans), own["candidates"], scheme))
            candidates = np.where(own["candidates"] < 0, -1, own["candidates"] + sum(counts))
            inputs.append(own | {"bounds": own["bounds"] + words_before, "candidates": candidates})
            counts.append(len(spans))
        words_before += len(example.document.body)
    gold = {
        "word_labels": _joined(word_labels, IGNORE),
        "spans": {**_joined(inputs, -1), "counts": counts} if counts else {},
        "span_labels": _joined(labels, IGNORE),
        "texts": _joined(texts, 0),
        "elements": _element_batch(*zip(*elements, strict=True)) if elements else {},
    }
    return Batch(encoded, tags, gold)


def _element_batch(inputs: Sequence[dict[str, np.ndarray]], labels: Sequence[dict[str, np.ndarray]]) -> dict[str, Any]:
    """The documents one after another, as the element head takes them, with the `rows` of their words in the batch."""
    counts = [len(own["clauses"]) for own in inputs]
    words_before, clauses_before = np.cumsum(
        [[0, 0], *((len(own["rows"]), len(own["clauses"])) for own in inputs)], 0
    ).T
    shifted = [
        own | {"clauses": own["clauses"] + words, "clause_of": own["clause_of"] + clauses}
        for own, words, clauses in zip(inputs, words_before, clauses_before, strict=False)
    ]
    joined = _joined(shifted, 0)
    return {"rows": joined.pop("rows"), "inputs": {**joined, "counts": counts}, "labels": _joined(labels, 0)}


def _joined(parts: Sequence[dict[str, np.ndarray]], filler: int) -> dict[str, np.ndarray]:
    """The documents' rows one after another, padded to the widest."""
    joined = {}
    for name in parts[0] if parts else []:
        arrays = [part[name] for part in parts]
        if arrays[0].ndim == 2:
            width = max(array.shape[1] for array in arrays)
            arrays = [np.pad(array, ((0, 0), (0, width - array.shape[1])), constant_values=filler) for array in arrays]
        joined[name] = np.concatenate(arrays)
    return joined


def _word_labels(example: Example, spans: dict[int, range], scheme: Scheme) -> dict[str, np.ndarray]:
    body = example.document.body
    in_body = {id_: range(span.start - body.start, span.stop - body.start) for id_, span in spans.items()}
    types = np.zeros(len(body), dtype=np.int64)
    for id_, span in in_body.items():
        types[span.start : span.stop] = 1 + scheme.component_types.index(example.graph.components[id_].type)
    return {"tags": spans_to_tags(len(body), [(span, 0) for span in in_body.values()]), "types": types}


def _span_labels(example: Example, ids: list[int], candidates: np.ndarray, scheme: Scheme) -> dict[str, np.ndarray]:
    components = [example.graph.components[id_] for id_ in ids]
    rows = {id_: row for row, id_ in enumerate(ids)}
    heads, relations = np.zeros(len(ids), dtype=np.int64), np.full(candidates.shape, IGNORE)
    for relation in example.graph.relations:
        if (row := rows.get(relation.source)) is None or (scheme.structure == "forest" and heads[row] > 0):
            continue
        heads[row] = IGNORE  # stays so if the target is out of reach
        if relation.target in rows and rows[relation.target] in candidates[row]:
            slot = candidates[row].tolist().index(rows[relation.target])
            heads[row], relations[row, slot] = 1 + slot, scheme.relation_types.index(relation.type)
    return {
        "types": np.array([scheme.component_types.index(component.type) for component in components]),
        "stances": np.array([scheme.stances.index(c.stance) if c.stance else IGNORE for c in components]),
        "heads": heads,
        "relations": relations,
    }

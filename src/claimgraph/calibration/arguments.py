"""Fit the verdict on whether a text argues at all.

Length and paragraphs would give each source of texts away. So every text is also shown as a few of its sentences.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from datasets import Dataset

from claimgraph.calibration.regression import logistic_weights
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.model_code.decoding_scores import log_sigmoid
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import thesis_sentences
from claimgraph.model_code.processing_words import split_sentences

_TEXTS = 300  # at most, of each source and split
_MAX_SENTENCES = 6
_RIDGE = 1.0
_LOST = 0.01  # the share of each source's arguments that may be left unmarked
_SURE = 0.9


class Source(NamedTuple):
    """Texts of one kind, with any gold that shows where they argue."""

    argues: bool
    train: Sequence[Graph]
    validation: Sequence[Graph]


def read_writing(folder: Path) -> list[Source]:
    """JSON Lines files whose rows have a `text`, a `split` and `argues`: true, false, or null to be left out."""
    sources = []
    for file in sorted(folder.glob("*.jsonl")):
        try:
            rows = Dataset.from_json(str(file)).select_columns(["text", "split", "argues"]).to_list()
        except Exception as error:  # datasets and pyarrow have many
            raise ClaimgraphError(f"{file}: {first_line(error)}. Give each row a text, a split and argues.") from None
        for argues in {row["argues"] for row in rows} - {None}:
            own = [row for row in rows if row["argues"] == argues]
            splits = ([Graph(text=row["text"]) for row in own if row["split"] == name] for name in Source._fields[1:])
            sources.append(Source(argues, *splits))
    if not any(source.train and not source.argues for source in sources):
        raise ClaimgraphError(
            f'{folder} has no .jsonl file with a row of "split": "train" and "argues": false. Add some such texts.'
        )
    return sources


def fit_argument(sources: Sequence[Source], signs_of: Callable[[list[str]], np.ndarray]) -> dict[str, Any]:
    """Fit the weights on the training texts, with both sides weighing alike, and the threshold on validation."""
    signs = [signs_of(list(_texts(source.train, source.argues))) for source in sources]
    argues = np.concatenate([[source.argues] * len(own) for source, own in zip(sources, signs, strict=True)])
    features = np.vstack(signs)
    counts = np.where(argues, 1 / argues.mean(), 1 / (1 - argues.mean())) / 2
    weights = logistic_weights(features, argues, _RIDGE, counts)
    held_out = [signs_of(list(_texts(own.validation, True))) for own in sources if own.argues and own.validation]
    no = min(0.5, *(np.quantile(np.exp(log_sigmoid(own @ weights)), _LOST) for own in held_out))
    return {"weights": weights.tolist(), "thresholds": [round(float(no), 4)] * 2 + [_SURE]}


def _texts(graphs: Sequence[Graph], argues: bool) -> Iterator[str]:
    """A sample of the texts, each whole and as a few sentences. Those of an argument must hold its thesis."""
    generator = random.Random(0)
    for graph in generator.sample(graphs, min(len(graphs), _TEXTS)):
        document = Document.from_text(graph.text)
        sentences = [own for paragraph in document.prose for own in split_sentences(document.words, paragraph)]
        if sentences:
            yield graph.text
        firsts = [own for own in thesis_sentences(document, graph)[:1] if own in sentences] if argues else sentences
        if firsts:
            first = sentences.index(generator.choice(firsts))
            later = sentences[first + 1 :]
            start = generator.randrange(max(1, len(later) - _MAX_SENTENCES)) if argues else 0
            chosen = [sentences[first], *later[start : start + generator.randrange(_MAX_SENTENCES)]]
            yield " ".join(document.place(sentence)["text"] for sentence in chosen)

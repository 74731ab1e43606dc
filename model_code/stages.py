"""The boundary between a network and decoding. Only NumPy arrays cross it, so any backend can stand behind it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .document import Document
from .windows import EncodedPassages

Stage = Callable[..., dict[str, np.ndarray]]


def run_word_stage(
    stage: Stage, encoded: EncodedPassages, documents: Sequence[Document]
) -> list[dict[str, np.ndarray]]:
    """For each document, the stage's outputs with one row per word of its body."""
    outputs = [stage(**batch) for batch in encoded.batches]
    if not outputs:
        return [{} for _ in documents]
    merged = {name: np.concatenate([output[name] for output in outputs]) for name in outputs[0]}
    ends = np.cumsum([len(document.body) for document in documents])
    return [{name: values[rows] for name, values in merged.items()} for rows in np.split(encoded.word_order, ends[:-1])]


def as_score(*log_probabilities: float) -> float:
    """The product of some probabilities, as a graph reports it."""
    return round(float(np.exp(sum(log_probabilities))), 4)


def log_sigmoid(logits: Any) -> Any:
    return -np.logaddexp(0, -logits)

"""The boundary between a network and decoding. Only NumPy arrays cross it, so any backend can stand behind it."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from .document import Document
from .windows import EncodedPassages

Stage = Callable[..., dict[str, np.ndarray]]


def run_stage(stage: Stage, encoded: EncodedPassages) -> dict[str, np.ndarray]:
    """The stage's outputs, with one row per word in reading order; nothing if there is no word."""
    outputs = [stage(**batch) for batch in encoded.batches]
    names = outputs[0] if outputs else []
    return {name: np.concatenate([output[name] for output in outputs])[encoded.word_order] for name in names}


def run_word_stage(
    stage: Stage, encoded: EncodedPassages, documents: Sequence[Document]
) -> list[dict[str, np.ndarray]]:
    """For each document, the stage's outputs with one row per word of its body."""
    outputs = run_stage(stage, encoded)
    bounds = np.cumsum([0, *(len(document.body) for document in documents)])
    return [{name: values[start:stop] for name, values in outputs.items()} for start, stop in pairwise(bounds)]


def as_score(*log_probabilities: float) -> float:
    """The product of some probabilities, as a graph reports it."""
    return round(float(np.exp(sum(log_probabilities))), 4)


def log_sigmoid(logits: Any) -> Any:
    return -np.logaddexp(0, -logits)

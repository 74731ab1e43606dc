"""Read the text of a data set's row, and carry rows through Trainer, which passes on only tensors."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from .processing_document import Document
from .processing_words import Word

Row = Mapping[str, Any]


def row_document(row: Row) -> Document:
    """The text of a row of any view. One with `tokens` is one paragraph of those words, spaced as `offsets` show."""
    if "components" in row or "tokens" not in row:
        return Document.from_text(row["text"], row.get("prompt"))
    text, words, offsets = "", [], row.get("offsets")
    for index, form in enumerate(row["tokens"]):
        is_spaced = index == 0 or offsets is None or bool(offsets[index][0] > offsets[index - 1][1])
        text += " " * (is_spaced and index > 0) + form
        words.append(Word(form, len(text) - len(form), len(text), is_spaced))
    return Document(text, words, range(0), [range(len(words))] if words else [], row.get("prompt"))


def as_bytes(row: Row) -> np.ndarray:
    return np.frombuffer(json.dumps(dict(row), default=_plain).encode(), np.uint8)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def passed_rows(rows: np.ndarray) -> list[Row]:
    """The rows that a model's output passes on. Their padding is negative."""
    return [json.loads(row[row >= 0].astype(np.uint8).tobytes()) for row in rows]

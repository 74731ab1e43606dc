"""Refuse an output that would destroy a user's work: an input, or annotations that predictions would replace.

Most formats cannot say who wrote them, so the cache keeps a hash of each file of predictions, under one of its path.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.files import cache_dir, sha256_of, write_text
from claimgraph.json_files import read_objects
from claimgraph.text import read_lines

_JSON = {".json", ".jsonl", ".ndjson"}
_WORKED_ON = {*_JSON, ".ann", ".conll", ".mrp", ".argdown", ".xlsx"}  # a workbook may have gained a teacher's marks


def check_output_file(path: Path, inputs: Iterable[Path]) -> None:
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give the name of a file to write.")
    if path.is_file() and any(other.exists() and path.samefile(other) for other in inputs):
        raise UsageError(f"{path} is one of the inputs, and would be overwritten. Give the output another name.")


def check_predictions_file(path: Path, suffix: str | None = None) -> None:
    """Predictions may replace only earlier ones, as they were written. `suffix` is the usual one of their format."""
    if not path.is_file() or not path.stat().st_size:
        return
    remedy = "Give the output another name, or delete that file."
    if path.suffix.lower() == ".txt" and path.with_suffix(".ann").is_file():
        raise UsageError(f"{path} is the text of the annotations in {path.with_suffix('.ann').name}. {remedy}")
    if not (kinds := _kinds(path, suffix)):
        return
    if (note := _note(path)).is_file():
        if note.read_bytes().decode() != sha256_of(path):
            raise UsageError(f"{path} has changed since claimgraph wrote it, and would be overwritten. {remedy}")
    elif not kinds <= _JSON or _is_own_json(path):
        raise UsageError(f"{path} may hold annotations or other work of yours, and would be overwritten. {remedy}")


def note_predictions(path: Path, suffix: str | None = None) -> None:
    """Call it once the file is written, so that the next run may replace it."""
    if path.is_file() and _kinds(path, suffix):
        with suppress(OSError):  # with a read-only cache, the next run only refuses more
            write_text(_note(path), sha256_of(path))


def is_predicted(graph: Mapping[str, Any]) -> bool:
    """Whether all that a graph's dict holds has a score, as nothing that a person marked has."""
    parts = [graph.get(key) or [] for key in ("components", "relations", "elements")]
    return not graph.get("corrected") and all(
        isinstance(items, list) and all(isinstance(item, dict) and item.get("score") is not None for item in items)
        for items in parts
    )


def _kinds(path: Path, suffix: str | None) -> set[str]:
    return {path.suffix.lower(), suffix or ""} & _WORKED_ON


def _note(path: Path) -> Path:
    return cache_dir() / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _is_own_json(path: Path) -> bool:
    """Whether it is JSON, even with a mistake in it, and anything but a model's graphs."""
    try:
        if not next(filter(str.strip, read_lines(path)), "").lstrip().startswith(("{", "[")):
            return False
        return not all(
            isinstance(item, dict) and "schema" in item and is_predicted(item) for *_, item in read_objects(path)
        )
    except ClaimgraphError:
        return True

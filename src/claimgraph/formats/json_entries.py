"""Read the annotation formats that are JSON. Each entry's keys tell its format, since the suffix does not."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.json_lines import read_objects
from claimgraph.formats.label_studio import from_task, is_json_min
from claimgraph.formats.mrp import from_mrp
from claimgraph.formats.text import read_text

_NOT_SPACE = re.compile(r"\S")


def read_json(path: Path) -> Iterator[dict[str, Any] | ClaimgraphError]:
    """One entry, or lists of them. A lone graph takes the file's stem for its id, if it has none."""
    entries = [entry for value in _values(path) for entry in (value if isinstance(value, list) else [value])]
    if any(map(is_json_min, entries)):
        raise ClaimgraphError(f"{path} is Label Studio's JSON-MIN, which drops the relations. Export JSON instead.")
    for number, entry in enumerate(entries, 1):
        for item in _from_entry(entry, f"{path}: entry {number}"):
            is_lone = len(entries) == 1 and isinstance(item, dict) and item.get("id") is None
            yield {**item, "id": path.stem} if is_lone and isinstance(item, dict) else item


def read_json_lines(path: Path) -> Iterator[dict[str, Any] | ClaimgraphError]:
    for row in read_objects(path):
        yield from [row] if isinstance(row, ClaimgraphError) else _from_entry(row.cells, f"{path}, line {row.number}")


def _from_entry(entry: Any, name: str) -> Iterator[dict[str, Any] | ClaimgraphError]:
    keys = entry.keys() if isinstance(entry, dict) else set()
    try:
        if "components" in keys or "elements" in keys:
            yield entry
        elif {"input", "nodes"} <= keys:
            yield from_mrp(entry)
        elif "data" in keys:
            yield from filter(None, [from_task(entry, name)])
        else:
            yield ClaimgraphError(
                f'{name} is no graph. Expected an object with "text", "components" and "relations", as '
                "`claimgraph parse --format json` writes, or MRP, or a Label Studio task."
            )
    except ClaimgraphError as error:
        yield error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        yield ClaimgraphError(
            f"{name} is not whole {'MRP' if 'nodes' in keys else 'Label Studio JSON'}: {cause}. Export it again."
        )


def _values(path: Path) -> Iterator[Any]:
    text = read_text(path)
    decoder, position = json.JSONDecoder(), 0
    while start := _NOT_SPACE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise ClaimgraphError(
                f"{path}, line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
                "Mend it, or write the file again."
            ) from None
        except (ValueError, RecursionError):
            raise ClaimgraphError(f"{path} has a value that is too large or too deep. Write the file again.") from None
        yield value

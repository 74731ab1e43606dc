"""Graph JSON: one graph, a list of graphs, or one graph a line. Other formats in JSON share its reader and writer."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.base import COLUMNS, ELEMENTS, NOTES, ROLES, Format, Graphs, Records
from claimgraph.json_files import read_objects, read_values

# Characters that UTF-8 cannot hold, or that some readers take for the end of a line.
_NEEDS_ESCAPE = re.compile("[\ud800-\udfff\x85\u2028\u2029]")


def read_json(path: Path) -> Records:
    entries = read_values(path)
    return [(f"{path}, entry {n}" if len(entries) > 1 else str(path), entry) for n, entry in enumerate(entries, 1)]


def read_json_lines(path: Path) -> Records:
    return (item if isinstance(item, ClaimgraphError) else (place, item) for _, place, item in read_objects(path))


def write_json_lines(graphs: Graphs, stream: TextIO) -> None:
    stream.writelines(to_json(graph.to_dict()) + "\n" for graph in graphs)


def write_json_list(values: Iterable[Any], stream: TextIO) -> None:
    stream.write("[")
    for number, value in enumerate(values):
        stream.write(("," if number else "") + ("\n" + to_json(value, 2)).replace("\n", "\n  "))
    stream.write("\n]\n")


def to_json(value: Any, spaces: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=spaces)
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


JSON = Format(
    "json",
    ".json",
    write=lambda graphs, stream: stream.writelines(to_json(graph.to_dict(), 2) + "\n" for graph in graphs),
    write_batch=lambda graphs, stream: write_json_list((graph.to_dict() for graph in graphs), stream),
    holds=(ELEMENTS, ROLES, COLUMNS, NOTES),
    readers={".json": read_json},
    recognises=lambda entry: "components" in entry or "elements" in entry,
)
JSON_LINES = Format("jsonl", ".jsonl", write_json_lines, holds=JSON.holds, readers={".jsonl": read_json_lines})

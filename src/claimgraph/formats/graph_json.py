"""Graph JSON: one graph, a list of graphs, or one graph a line."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import indent
from typing import Any, TextIO

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.text import read_text
from claimgraph.model_code.graph import Graph

_NOT_SPACE = re.compile(r"\S")
# Characters that UTF-8 cannot hold, or that some readers take for the end of a line.
_NEEDS_ESCAPE = re.compile("[\ud800-\udfff\x85\u2028\u2029]")


def read_graph_json(path: Path) -> list[dict[str, Any]]:
    """A lone graph in a .json file takes the file's stem for its id, if it has none."""
    graphs = [graph for value in _values(path) for graph in (value if isinstance(value, list) else [value])]
    for number, graph in enumerate(graphs, 1):
        if not isinstance(graph, dict) or "components" not in graph:
            raise ClaimgraphError(
                f'{path}: entry {number} is no graph. Expected an object with "text", "components" and '
                '"relations", as `claimgraph parse --format json` writes.'
            )
    if len(graphs) == 1 and graphs[0].get("id") is None and path.suffix.lower() == ".json":
        graphs[0]["id"] = path.stem
    return graphs


def write_json_lines(graphs: Iterable[Graph], stream: TextIO) -> None:
    for graph in graphs:
        stream.write(_to_json(graph) + "\n")


def write_json_graphs(graphs: Iterable[Graph], stream: TextIO, *, as_list: bool) -> None:
    """Without `as_list`, there must be one graph."""
    stream.write("[\n" if as_list else "")
    for number, graph in enumerate(graphs):
        stream.write((",\n" if number else "") + indent(_to_json(graph, 2), "  " if as_list else ""))
    stream.write("\n]\n" if as_list else "\n")


def _to_json(graph: Graph, spaces: int | None = None) -> str:
    text = json.dumps(graph.to_dict(), ensure_ascii=False, indent=spaces)
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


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
        yield value

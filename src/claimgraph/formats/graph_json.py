"""Graph JSON: one graph, a list of graphs, or one graph a line."""

import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

from claimgraph.model_code.graph import Graph

# Characters that UTF-8 cannot hold, or that some readers take for the end of a line.
_NEEDS_ESCAPE = re.compile("[\ud800-\udfff\x85\u2028\u2029]")


def write_json_lines(graphs: Iterable[Graph], stream: TextIO) -> None:
    for graph in graphs:
        stream.write(to_json(graph.to_dict()) + "\n")


def write_json_graphs(graphs: Iterable[Graph], stream: TextIO, *, as_list: bool) -> None:
    """Without `as_list`, there must be one graph."""
    if as_list:
        write_json_list((graph.to_dict() for graph in graphs), stream)
    else:
        stream.writelines(to_json(graph.to_dict(), 2) + "\n" for graph in graphs)


def write_json_list(values: Iterable[Any], stream: TextIO) -> None:
    stream.write("[")
    for number, value in enumerate(values):
        stream.write(("," if number else "") + ("\n" + to_json(value, 2)).replace("\n", "\n  "))
    stream.write("\n]\n")


def to_json(value: Any, spaces: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=spaces)
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)

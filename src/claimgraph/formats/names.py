"""File names for graphs."""

import re
from collections.abc import Iterable, Iterator
from itertools import count

from claimgraph.model_code.graph import Graph

_UNSAFE = re.compile(r"[^\w .()-]|^[. ]|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)  # also on Windows
_MAX_CHARACTERS = 55  # at four bytes each, these fit every file system


def named(graphs: Iterable[Graph]) -> Iterator[tuple[str, Graph]]:
    """Each graph with a stem made of its id, distinct even where a file system ignores case."""
    taken = set()
    for graph in graphs:
        stem = name = _UNSAFE.sub("_", graph.id or "essay")[:_MAX_CHARACTERS]
        numbers = count(2)
        while name.casefold() in taken:
            name = f"{stem} ({next(numbers)})"
        taken.add(name.casefold())
        yield name, graph

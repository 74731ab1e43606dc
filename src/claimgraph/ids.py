"""Distinct ids for essays, and file names made from them."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import count

from claimgraph.model_code.graph import Graph

_UNSAFE = re.compile(r"[^\w .()-]|^[. ]|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)  # also on Windows
_MAX_CHARACTERS = 55  # at four bytes each, these fit every file system


def text_digest(text: str) -> str:
    """A short name for an essay, which does not depend on its file or its id."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


class DistinctIds:
    """Gives an id back as it is, or with a number after it if it was given before."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def __call__(self, identifier: str) -> str:
        renamed = identifier
        while renamed in self._uses:
            self._uses[identifier] += 1
            renamed = f"{identifier} ({self._uses[identifier]})"
        self._uses[renamed] = 1
        return renamed


def safe_name(name: str) -> str:
    return _UNSAFE.sub("_", name)[:_MAX_CHARACTERS]


def named(graphs: Iterable[Graph]) -> Iterator[tuple[str, Graph]]:
    """Each graph with a file name made from its id. Names are distinct, even where a file system ignores case."""
    taken = set()
    for graph in graphs:
        stem = name = safe_name(graph.id or "essay")
        numbers = count(2)
        while name.casefold() in taken:
            name = f"{stem} ({next(numbers)})"
        taken.add(name.casefold())
        yield name, graph

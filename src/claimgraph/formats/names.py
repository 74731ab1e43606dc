"""Ids and file names that tell essays apart."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import count

from claimgraph.model_code.graph import Graph

_UNSAFE = re.compile(r"[^\w .()-]|^[. ]|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)  # also on Windows
_MAX_CHARACTERS = 55  # at four bytes each, these fit every file system

logger = logging.getLogger(__name__)


class DistinctIds:
    """Gives an id back as it is, or with a number after it if it was given before."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def __call__(self, identifier: str) -> str:
        renamed = identifier
        while renamed in self._uses:
            self._uses[identifier] += 1
            renamed = f"{identifier} ({self._uses[identifier]})"
        if renamed != identifier:
            logger.warning(f'Two essays have the id "{identifier}", so the later one is "{renamed}".')
        self._uses[renamed] = 1
        return renamed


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

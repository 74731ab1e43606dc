"""Distinct ids for essays, and file names made from them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator

import regex

from claimgraph.model_code.graph import Graph

# Also on Windows. Marks stay, since many scripts write their vowels so.
_UNSAFE = regex.compile(r"[^\p{L}\p{N}\p{M}_ .()-]|^[. ]|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", regex.IGNORECASE)
_MAX_CHARACTERS = 55  # at four bytes each, these fit every file system


def text_digest(text: str) -> str:
    """A short name for an essay, which does not depend on its file or its id."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


class DistinctIds:
    """Gives an id back as it is, or with a number after it if one with the same `key` was given before."""

    def __init__(self, key: Callable[[str], str] = str) -> None:
        self._key = key
        self._uses: dict[str, int] = {}

    def __call__(self, identifier: str) -> str:
        renamed, key = identifier, self._key(identifier)
        while self._key(renamed) in self._uses:
            self._uses[key] += 1
            renamed = f"{identifier} ({self._uses[key]})"
        self._uses[self._key(renamed)] = 1
        return renamed


def safe_name(name: str) -> str:
    return _UNSAFE.sub("_", name)[:_MAX_CHARACTERS]


def named(graphs: Iterable[Graph]) -> Iterator[tuple[str, Graph]]:
    """Each graph with a file name made from its id. Names are distinct, even where a file system ignores case."""
    distinct = DistinctIds(str.casefold)
    return ((distinct(safe_name(graph.id or "essay")), graph) for graph in graphs)

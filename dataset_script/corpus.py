"""What the builder needs to know of a corpus."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Scheme


class Essay(NamedTuple):
    graph: Graph
    prompt: str | None = None


@dataclass(frozen=True)
class Corpus:
    """`locate` turns the user's data folder, if any, into the file or folder that `read` turns into splits."""

    name: str
    locate: Callable[[Path | None], Path]
    read: Callable[[Path], dict[str, list[Essay]]]
    scheme: Scheme
    credit: str
    terms: str
    homepage: str = ""

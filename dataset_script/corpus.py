"""What the builder needs to know of a corpus."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Component, Graph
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


def folder_with(marker: str, name: str, homepage: str) -> Callable[[Path | None], Path]:
    """A `locate` for a corpus that the user unpacks: the data folder, or its subfolder `name`, that has `marker`."""

    def locate(data_dir: Path | None) -> Path:
        for folder in [data_dir / name, data_dir] if data_dir else []:
            if (folder / marker).exists():
                return folder
        cause = f"{data_dir} holds neither {marker} nor {name}/{marker}" if data_dir else f"{name} needs its files"
        raise ClaimgraphError(
            f"{cause}. Get the corpus from {homepage}, and pass its folder as --data-dir (data_dir= in Python), "
            f"or put it in CLAIMGRAPH_DATA as {name}/."
        )

    return locate


def running_text(name: str, units: Iterable[tuple[str, str]]) -> Graph:
    """One block of text, from its components as (text, type) pairs."""
    text, components = "", []
    for index, (piece, type_) in enumerate(units):
        piece = " ".join(piece.split())
        text += " " * bool(text) + piece
        components.append(Component(id=index, type=type_, start=len(text) - len(piece), end=len(text), text=piece))
    return Graph(id=name, text=text, components=tuple(components))

"""The folder of corrections: graph JSON, in one file for each essay."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from claimgraph.errors import ClaimgraphError
from claimgraph.files import named, text_digest, write_text
from claimgraph.formats.graph_json import to_json
from claimgraph.formats.reading import read_graphs
from claimgraph.model_code.graph import Graph


class SavedCorrections:
    """A file's name ends in the digest of its text, so an essay finds its corrections in any later upload.

    Every change starts from the file, so that two tabs, or two copies of an essay, do not undo each other's.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._earlier: dict[str, list[Graph | None]] = defaultdict(list)  # by text, for undo; None for no file
        self._lock = threading.Lock()

    def find(self, graphs: Iterable[Graph], problems: list[str]) -> dict[str, Graph]:
        """The saved graphs of these essays, by text. Why a file cannot be used is added to `problems`."""
        files, found = self._files(), {}
        for graph in graphs:
            try:
                if path := files.get(text_digest(graph.text)):
                    found[graph.text] = _read(path, graph.text)
            except ClaimgraphError as error:
                problems.append(str(error))
        return found

    def change(self, predicted: Graph, edit: Callable[[Graph], Graph]) -> None:
        """Save an edit of the essay's corrected graph or, if it has none yet, of the model's."""
        with self._lock:
            path = self._path(predicted)
            before = _read(path, predicted.text) if path.exists() else None
            _write(path, edit(before or predicted))
            self._earlier[predicted.text].append(before)

    def undo(self, predicted: Graph) -> None:
        with self._lock:
            if not (earlier := self._earlier[predicted.text]):
                raise ClaimgraphError("This essay has no change to undo since the demo was started.")
            if earlier[-1]:
                _write(self._path(predicted), earlier[-1])
            else:
                self._path(predicted).unlink(missing_ok=True)
            earlier.pop()

    def _files(self) -> dict[str, Path]:
        paths = sorted(self.folder.rglob("[!.]*.json"))
        return {path.stem.rpartition("-")[2]: path for path in paths}

    def _path(self, graph: Graph) -> Path:
        digest, [(name, _)] = text_digest(graph.text), named([graph])
        return self._files().get(digest) or self.folder / f"{name.rstrip('. ')}-{digest}.json"


def _read(path: Path, text: str) -> Graph:
    graph, *others = read_graphs(path)
    if isinstance(graph, Graph) and graph.text == text and not others:
        return graph
    cause = graph if isinstance(graph, ClaimgraphError) else f"{path} holds another text than this essay's."
    raise ClaimgraphError(f"{cause} Its corrections are not shown, and none are saved until it is mended or moved.")


def _write(path: Path, graph: Graph) -> None:
    """The id is the file's name, since training needs distinct ones. The roster stays out.

    Without `corrected`, a graph from which passages were only removed would pass for predictions, and be overwritten.
    """
    write_text(path, to_json(replace(graph, id=path.stem, meta=None).to_dict() | {"corrected": True}, 2) + "\n")

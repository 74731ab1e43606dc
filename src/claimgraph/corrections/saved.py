"""The folder of corrections: graph JSON, in one file for each student's essay."""

import secrets
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from os.path import getmtime
from pathlib import Path
from typing import NamedTuple

import regex

from claimgraph.errors import ClaimgraphError
from claimgraph.files import write_private
from claimgraph.formats.graph_json import to_json
from claimgraph.formats.reading import read_graphs
from claimgraph.ids import named, text_digest
from claimgraph.inputs.submission import Essay
from claimgraph.model_code.graph import Graph
from claimgraph.report.students import student_name

_MARK = regex.compile(r"\p{M}")  # stored files are found by their names, which have none


class Place(NamedTuple):
    """Where an essay's corrections are saved, and the file that has them now, which may be under an earlier name.

    If that file may be another student's, the notes in it are not for this one.
    """

    own: Path
    source: Path | None
    is_same_student: bool = True


class _Change(NamedTuple):
    receipt: str
    before: bytes | None  # the file's content, if there was one
    after: bytes


class SavedCorrections:
    """A file's name has the essay's id, a digest of the student's name if that differs, and one of the text.

    Every change starts from the file, so that two tabs do not undo each other's. None is written under another's name.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._changes: dict[Path, list[_Change]] = defaultdict(list)
        self._lock = threading.Lock()

    def places(self, graphs: Sequence[Graph]) -> list[Place]:
        """One for each essay of a batch. With no file in its name, it gets its student's latest of that text.

        Failing that, it gets the only one of its text. Neither holds if another essay of the batch has the same claim.
        """
        saved: dict[str, dict[str, Path]] = defaultdict(dict)
        for path in sorted(self.folder.rglob("[!.]*.json")):
            saved[path.stem.rpartition("-")[2]][path.stem] = path
        copies = Counter(graph.text for graph in graphs)
        own_copies = Counter((graph.text, student_name(graph)) for graph in graphs)
        plain = (replace(graph, id=graph.id and _MARK.sub("_", graph.id)) for graph in graphs)
        return [
            self._place(
                graph,
                name.rstrip(". "),
                saved[text_digest(graph.text)],
                is_only_copy=copies[graph.text] == 1,
                is_students_only_copy=own_copies[graph.text, student_name(graph)] == 1,
            )
            for (name, _), graph in zip(named(plain), graphs, strict=True)
        ]

    def _place(
        self, graph: Graph, name: str, files: dict[str, Path], *, is_only_copy: bool, is_students_only_copy: bool
    ) -> Place:
        """`files` are those that hold the essay's text, by their stems."""
        digest, student = text_digest(graph.text), student_name(graph)
        whose = f"-{text_digest(str(student))[:4]}"
        stem = name + whose * (student != graph.id) + f"-{digest}"
        if stem in files:
            return Place(files[stem], files[stem])
        own = self.folder / f"{stem}.json"
        theirs = [path for other, path in files.items() if other.endswith(f"{whose}-{digest}")]
        if theirs and is_students_only_copy:
            return Place(own, max(theirs, key=getmtime))
        only = next(iter(files.values())) if is_only_copy and len(files) == 1 else None
        source = files.get(f"{name}-{digest}") or only
        return Place(own, source, is_same_student=not source or source in theirs)

    def change(self, predicted: Essay, place: Place, edit: Callable[[Graph], Graph]) -> str:
        """Save an edit of the essay's corrected graph or, with none, of the model's. Returns a receipt to undo it by.

        The graph's id is the file's name, since training needs distinct ones. The roster stays out.
        """
        with self._lock:
            path, before = place.own, _content(place.own)
            graph = edit(current(predicted, place if before is None else Place(path, path)))
            after = to_json(replace(graph, id=path.stem, meta=None).to_dict(), 2) + "\n"
            write_private(path, after.encode())
            self._changes[path].append(_Change(receipt := secrets.token_hex(8), before, after.encode()))
        return receipt

    def undo(self, place: Place, receipt: str | None) -> None:
        """Take a change back, but only if it is still the last thing that happened to its file."""
        with self._lock:
            changes = self._changes[place.own]
            if all(change.receipt != receipt for change in changes):
                raise ClaimgraphError("This page has no change of this essay to undo.")
            if changes[-1].receipt != receipt or changes[-1].after != _content(place.own):
                raise ClaimgraphError(
                    "This essay was changed since, in another tab or by hand, and that would be lost."
                )
            if (before := changes[-1].before) is None:
                place.own.unlink()
            else:
                write_private(place.own, before)
            changes.pop()


def current(predicted: Essay, place: Place) -> Essay:
    """The essay as it was saved, or else as the model gave it. Raises ClaimgraphError if its file cannot be used."""
    if not place.source:
        return predicted
    graph, *others = read_graphs(place.source)
    if isinstance(graph, Graph) and graph.text == predicted.text and not others:
        notes = graph.teacher_notes if place.is_same_student else None
        if graph.teacher_notes is not None and not graph.corrected:  # its marks are only an earlier run of a model
            return replace(predicted, teacher_notes=notes)
        return predicted.with_graph(replace(graph, corrected=True, teacher_notes=notes))
    cause = graph if isinstance(graph, ClaimgraphError) else f"{place.source} holds another text than this essay's."
    raise ClaimgraphError(f"{cause} Its corrections are not shown, and none are saved until it is mended or moved.")


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None

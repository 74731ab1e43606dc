"""Compare two classes, or two files: read each side as essays or as stored graphs, pair them, and compare each pair."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from claimgraph.drafts.comparison import Comparison, compare
from claimgraph.drafts.draft import check_length
from claimgraph.drafts.pairing import Pair, paired
from claimgraph.errors import ClaimgraphError
from claimgraph.files import visible_files
from claimgraph.formats.graph_json import JSON
from claimgraph.formats.reading import files_of, read_graphs
from claimgraph.ids import text_digest
from claimgraph.inputs.readers import READABLE
from claimgraph.inputs.submission import BLANK, Essay, is_blank
from claimgraph.json_files import read_objects
from claimgraph.model_code.graph import ENGLISH, Graph
from claimgraph.report.facts import withheld
from claimgraph.report.students import student_name
from claimgraph.report.summary import NOT_ENGLISH


@dataclass(frozen=True)
class Student:
    """One line of a comparison of classes. `essay` is the later draft that there is.

    Either there is a `comparison`, or `problem` says why not. With `needs_mending`, that is the user's to put right.
    """

    essay: Essay
    comparison: Comparison | None = None
    problem: str | None = None
    needs_mending: bool = False
    has_new_draft: bool = True

    @property
    def name(self) -> str:
        return student_name(self.essay) or "essay"


def compare_classes(old: Sequence[Essay], new: Sequence[Essay], *, are_files: bool = False) -> Iterator[Student]:
    """The essays have their graphs. With `are_files`, two lone essays pair whatever their names."""
    for pair in [Pair(old[0], new[0])] if are_files and len(old) == len(new) == 1 else paired(old, new):
        essay = pair.new or pair.old
        assert essay
        if not pair.old or not pair.new:
            yield Student(essay, problem=pair.problem, needs_mending=pair.is_unclear, has_new_draft=bool(pair.new))
            continue
        sides = {"Old": pair.old, "New": pair.new}
        if problems := [f"{name} draft: {why}" for name, own in sides.items() if (why := _problem(own))]:
            yield Student(essay, problem=" ".join(problems))
            continue
        try:
            for own in sides.values():
                check_length(own.text, str(own.file or own.id))
        except ClaimgraphError as error:
            yield Student(essay, problem=str(error), needs_mending=True)
            continue
        comparison = compare(pair.old, pair.new)
        yield Student(essay.with_graph(comparison.new), comparison)


def _problem(essay: Essay) -> str | None:
    return essay.problem or (BLANK if is_blank(essay.text) else NOT_ENGLISH if withheld(essay) == ENGLISH else None)


def holds_graphs(path: Path) -> bool:
    """Whether a file or a folder holds stored graphs, and no essays besides."""
    if not path.exists() or not (stored := {file for file in files_of([path]) if file.is_file()}):
        return False
    others = set(visible_files(path) if path.is_dir() else []) - stored
    tables = [file for file in stored if file.suffix.lower() in (".json", ".jsonl")]
    return not any(file.suffix.lower() in READABLE for file in others) and all(map(_starts_with_graph, tables))


def _starts_with_graph(path: Path) -> bool:
    try:
        entry = next((entry for _, _, entry in read_objects(path) if isinstance(entry, dict)), None)
    except (ClaimgraphError, OSError):  # the reader of essays says what is wrong with it
        return False
    return entry is not None and JSON.recognises(entry)


def stored_essays(path: Path) -> Iterable[Essay]:
    """A graph's id stands for its file too, since it may hold the folder that names the student."""
    for number, item in enumerate(read_graphs(path), 1):
        if isinstance(item, Graph):
            identifier = re.sub(rf"(-[\da-f]{{4}})?-{text_digest(item.text)}$", "", str(item.id))  # of a correction
            yield replace(Essay.of_graph(item), id=identifier, file=identifier)
        else:
            yield Essay.unread(f"{path.stem}-{number}", item)

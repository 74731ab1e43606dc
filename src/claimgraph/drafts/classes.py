"""Compare two classes, or two files: read each side as essays or as stored graphs, pair them, and compare each pair."""

from collections import Counter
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
from claimgraph.inputs.readers import READABLE
from claimgraph.inputs.submission import Essay
from claimgraph.json_files import read_objects
from claimgraph.model_code.graph import Graph
from claimgraph.report.students import essay_id, name_with_id, student_name
from claimgraph.report.summary import problem_of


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
    has_namesake: bool = False

    @property
    def name(self) -> str:
        name = student_name(self.essay) or "essay"
        return name_with_id(name, self.essay) if self.has_namesake else name


def compare_classes(old: Sequence[Essay], new: Sequence[Essay], *, are_files: bool = False) -> list[Student]:
    """The essays have their graphs. With `are_files`, two lone essays pair whatever their names."""
    students = list(_compared([Pair(old[0], new[0])] if are_files and len(old) == len(new) == 1 else paired(old, new)))
    names = Counter(student.name for student in students)
    return [replace(student, has_namesake=names[student.name] > 1) for student in students]


def _compared(pairs: Iterable[Pair]) -> Iterator[Student]:
    for pair in pairs:
        essay = pair.new or pair.old
        assert essay
        if not pair.old or not pair.new:
            yield Student(essay, problem=pair.problem, needs_mending=pair.is_unclear, has_new_draft=bool(pair.new))
            continue
        sides = {"Old": pair.old, "New": pair.new}
        if problems := {f"{name} draft": why for name, own in sides.items() if (why := problem_of(own))}:
            if problems.get("Old draft") == problems.get("New draft"):
                problems = {"Both drafts": problems["Old draft"]}
            yield Student(essay, problem=" ".join(f"{name}: {why}" for name, why in problems.items()))
            continue
        try:
            for own in sides.values():
                check_length(own.text, str(own.file or own.id))
        except ClaimgraphError as error:
            yield Student(essay, problem=str(error), needs_mending=True)
            continue
        comparison = compare(pair.old, pair.new)
        yield Student(essay.with_graph(comparison.new), comparison)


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
            yield replace(Essay.of_graph(item), id=essay_id(item), file=essay_id(item))
        else:
            yield Essay.unread(f"{path.stem}-{number}", item)

"""The HTML page that sets two drafts side by side, under what changed in the argument."""

import io
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from textwrap import shorten
from typing import Any, TextIO

from claimgraph.drafts.classes import Student
from claimgraph.drafts.comparison import Comparison
from claimgraph.drafts.describing import COLUMNS, GAINS, QUESTIONS, Description, class_row, describe
from claimgraph.inputs.submission import Essay
from claimgraph.report.html import framed, write_page
from claimgraph.report.marked_text import Mark, component_marks, element_marks, element_pieces, row_bounds

# The workbook has room for all. Here one column stands for its counts of sentences and words.
_COLUMNS = {key: COLUMNS[key] for key in ["name", *QUESTIONS, "claims_added", "evidence_added"]}
_COLUMNS |= {"sentences": "Sentences changed", "note": COLUMNS["note"]}
_QUOTED = 60  # characters of a sentence that moved


def write_drafts(
    students: Iterable[Student], stream: TextIO, *, indexed: bool, links: Mapping[str, str] | None = None
) -> None:
    write_page("drafts.html", map(_view, students), stream, indexed=indexed, styles=["drafts"], links=links)


def framed_page(comparison: Comparison) -> str:
    page = io.StringIO()
    write_drafts([Student(Essay.of_graph(comparison.new), comparison)], page, indexed=False)
    return framed(page.getvalue(), "Changes between drafts")


def _view(student: Student) -> dict[str, Any]:
    description = describe(student)
    summary = class_row(student, description) | {"problem": student.problem, "columns": _COLUMNS, "gains": GAINS}
    summary["sentences"] = description and sum(description.sentences[kind] for kind in ("edited", "added", "removed"))
    if not description:
        return {"summary": summary}
    marks = _marks(description)
    found = [
        (marks[0][own.change.old] if own.change.new is None else marks[1][own.change.new], own)  # type: ignore[index]
        for own in description.findings
    ]
    changed = {mark.key for mark, _ in found}
    return {
        "summary": summary,
        "description": description,
        "findings": found,
        "legend": list({mark.name: mark for side in marks for mark in side}.values()),
        "is_changed": {mark.key: mark.key in changed for side in marks for mark in side},
        "rows": _rows(description, marks),
    }


def _marks(description: Description) -> list[list[Mark]]:
    """Of the elements or, with none, the components. An element shares its key with the one that it became."""
    old, new = description.graphs
    if not old.elements and not new.elements:
        marks = [list(component_marks(graph).values()) for graph in (old, new)]
        return [[mark._replace(key=mark.key + len(marks[1])) for mark in marks[0]], marks[1]]
    keys = {origin: index for index, origin in enumerate(description.origins)}
    keys |= {change.old: change.new for change in description.comparison.elements if change.new is not None}
    before = element_marks(old.elements, len(new.elements), description.facts[0].doubts)
    return [
        [mark._replace(key=keys.get(index, mark.key)) for index, mark in enumerate(before)],
        element_marks(new.elements, 0, description.facts[1].doubts),
    ]


def _rows(description: Description, marks: Sequence[Sequence[Mark]]) -> list[list[list[dict[str, Any]]]]:
    """For each row, each draft's paragraphs. Those that share a sentence which has not moved share a row."""
    revision, passages = description.revision, description.comparison.passages
    bounds = [row_bounds(draft.layout, ()) for draft in (revision.old, revision.new)]
    starts = [[start for start, _ in own] for own in bounds]

    def paragraph_at(side: int, offset: int) -> int:
        return bisect_right(starts[side], offset) - 1

    moved, ties = defaultdict(list), []
    for passage in (own for own in passages if own.old and own.new):
        places = [paragraph_at(side, own[0][0]) for side, own in enumerate((passage.old, passage.new))]
        for side, own in enumerate((passage.old, passage.new)) if passage.is_moved else []:
            quote = description.graphs[side].text[own[0][0] : own[-1][1]]
            moved[side, places[side]].append(shorten(quote, _QUOTED, placeholder=" …"))
        ties += [] if passage.is_moved else [(places[0], places[1])]
    changed = [revision.changed_offsets(side) for side in (0, 1)]

    def paragraph(side: int, number: int) -> dict[str, Any]:
        start, end = bounds[side][number]
        first = bisect_right(changed[side], start, key=lambda own: own.stop)
        stressed = changed[side][first : bisect_left(changed[side], end, key=lambda own: own.start)]
        pieces = element_pieces(description.graphs[side].text, start, end, marks[side], stressed)
        return {"pieces": pieces, "is_title": number == 0, "moved": moved[side, number], "changed": stressed}

    rows = [
        [[one for number in numbers if (one := paragraph(side, number))["pieces"]] for side, numbers in enumerate(row)]
        for row in _grouped(ties, len(bounds[0]), len(bounds[1]))
    ]
    return [row for row in rows if any(row)]


def _grouped(ties: Sequence[tuple[int, int]], *sizes: int) -> list[tuple[range, range]]:
    """Rows that hold each side's numbers in order. `ties` rise on both sides, and each lies within one row."""
    rows = [(range(0), range(0))]
    for old, new in [*ties, sizes]:
        last = rows[-1]
        if old in last[0] or new in last[1]:
            rows[-1] = range(last[0].start, old + 1), range(last[1].start, new + 1)
        else:
            rows += [(range(last[0].stop, old), range(last[1].stop, new)), (range(old, old + 1), range(new, new + 1))]
    return rows[:-1]

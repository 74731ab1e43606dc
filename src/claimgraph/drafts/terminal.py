"""Comparisons in the terminal: what changed in each argument and, for one essay, in its words."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from rich.text import Text

from claimgraph.drafts.classes import Student
from claimgraph.drafts.describing import COLUMNS, Description, class_row, describe
from claimgraph.drafts.revision import Passage, runs
from claimgraph.report.tree import console_for
from claimgraph.terminal import printable

_SIDES = ("-", "[-", "-]", "red"), ("+", "{+", "+}", "green")  # a line's sign, and what encloses changed words


def write_changes(students: Iterable[Student], stream: TextIO, *, with_words: bool) -> None:
    console = console_for(stream)
    for number, student in enumerate(students):
        lines = [*[Text()] * bool(number), Text(printable(student.name), "bold")]
        description = describe(student)
        row = class_row(student, description)
        lines += [Text(f"  {printable(row['note'])}", "yellow")] if row["note"] else []
        if description:
            lines += _findings(
                description, [f"{COLUMNS[name]}: {row[name]}." for name in description.gains if row[name]]
            )
            for passage in description.comparison.passages if with_words else []:
                lines += _words(description, passage)
        console.print(*lines, sep="\n")


def _findings(description: Description, gains: list[str]) -> Iterator[Text]:
    yield Text(f"  {description.of_text}")
    for finding in description.findings:
        yield Text.assemble(f"  * {printable(finding.words)}", (" (unsure)" * finding.is_unsure, "yellow"))
    if gains:
        yield Text(f"  {' '.join(gains)}")
    if description.remark:
        yield Text(f"  {description.remark}", "dim")


def _words(description: Description, passage: Passage) -> Iterator[Text]:
    """A passage that changed, as a line for each draft that has it. Only an edit has its changed words marked."""
    revision = description.revision
    if passage.change == "same":
        return
    yield Text()
    for side, (draft, offsets) in enumerate([(revision.old, passage.old), (revision.new, passage.new)]):
        sign, opening, closing, colour = _SIDES[side]
        if not offsets:
            continue
        line, document = Text(f"{sign}", colour if passage.change != "edited" else ""), draft.document
        for is_changed, run in runs(revision.is_changed[side], document.touched(offsets[0][0], offsets[-1][1])):
            words = printable(document.place(run)["text"])
            is_marked = is_changed and passage.change == "edited"
            line.append(" " * (document.words[run.start].spaced or len(line) == 1))
            line.append(opening + words + closing if is_marked else words, f"bold {colour}" if is_marked else "")
        yield line

"""Save comparisons: for the terminal, as a page, as JSON Lines, or as a table of who gained what."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from claimgraph.drafts.classes import Student
from claimgraph.drafts.describing import COLUMNS, GAINS, QUESTIONS, class_row, describe
from claimgraph.drafts.page import write_drafts
from claimgraph.drafts.terminal import write_changes
from claimgraph.errors import UsageError, require
from claimgraph.formats.graph_json import to_json, write_json_lines, write_json_list
from claimgraph.formats.sheets import Sheet, Tally
from claimgraph.formats.spreadsheets import EXCEL_ENCODING, SHEET_WRITERS, write_csv
from claimgraph.overwriting import Guard

# The formats that each suffix may hold, with the default first. "graphs" are the new drafts, as graph JSON.
FORMATS = {
    ".txt": ["text"],
    ".html": ["html"],
    ".jsonl": ["jsonl", "graphs"],
    ".json": ["json"],
    ".csv": ["summary"],
    ".xlsx": ["summary"],
}
_FOR_PEOPLE = COLUMNS | {"changes": "What changed"}
_WIDTHS = {heading: len(heading) + 5 for heading in _FOR_PEOPLE.values()}
_WIDTHS |= {"Name": 24, "Thesis": 17, "Answer to it": 17, "Note": 30, "What changed": 60}


@dataclass(frozen=True)
class Output:
    """With no `path`, it goes to stdout. A batch may hold several students."""

    format: str
    path: Path | None
    guard: Guard

    def save(self, students: Sequence[Student], is_batch: bool) -> None:
        if self.path and self.path.suffix.lower() == ".xlsx":
            with self.guard.writing(self.path) as temporary:
                SHEET_WRITERS[".xlsx"](_sheet(students), temporary)
            return
        encoding = EXCEL_ENCODING if self.format == "summary" else "utf-8"
        with self.guard.opened(self.path, encoding, for_terminal=self.format == "text") as stream:
            if self.format == "summary":
                write_csv(_sheet(students), stream)
            elif self.format == "html":
                write_drafts(students, stream, indexed=is_batch)
            elif self.format == "text":
                write_changes(students, stream, with_words=not is_batch)
            elif self.format == "graphs":
                write_json_lines((own.essay for own in students if own.has_new_draft and own.essay.is_read), stream)
            else:
                values = (own.comparison.to_dict() for own in students if own.comparison)
                if self.format == "json" and is_batch:
                    write_json_list(values, stream)
                else:
                    stream.writelines(to_json(value, 2 if self.format == "json" else None) + "\n" for value in values)


def choose_outputs(format: str | None, paths: Sequence[Path], guard: Guard) -> list[Output]:
    """A checked output for each path, or with none for stdout. `format` is for those whose suffix may hold it."""
    names, outputs = [*dict.fromkeys(chain(*FORMATS.values()))], list[Output]()
    if format not in (None, *names):
        raise UsageError(f"a comparison has no format {format!r}. Give --format one of: {', '.join(names)}.")
    for path in paths or [Path("-")]:
        if not (fitting := FORMATS.get(path.suffix.lower()) if path.suffix else names):
            raise UsageError(f"a comparison cannot be written as {path.suffix}. Give -o one of: {', '.join(FORMATS)}.")
        name = format if format and format in fitting else fitting[0]
        if path.suffix.lower() == ".xlsx":
            require("openpyxl", path)
        if any(other.path and other.path.resolve() == path.resolve() for other in outputs):
            raise UsageError(f"{path} would be written twice. Give each -o a name of its own.")
        outputs.append(Output(name, None if path == Path("-") else path, guard))
        if path != Path("-"):
            guard.check(path)
    if format and all(output.format != format for output in outputs):
        raise UsageError(f"no -o has a suffix that fits --format {format}. Leave that flag out, or add an -o.")
    return outputs


def _sheet(students: Iterable[Student]) -> Sheet:
    rows, keys = [class_row(student, describe(student)) for student in students], ["id", *_FOR_PEOPLE]
    for_people = Sheet(list(_FOR_PEOPLE.values()), [[row[k] for k in _FOR_PEOPLE] for row in rows], "Class", _WIDTHS)
    gains = {
        COLUMNS[question]: {gain: [row["name"] for row in rows if row[question] == gain] for gain in GAINS}
        for question in QUESTIONS
    }
    sheets: list[Sheet | Tally] = [for_people, Tally("Who gained what", gains)]
    return Sheet(keys, [[row[key] for key in keys] for row in rows], "Changes", for_people=lambda: sheets)

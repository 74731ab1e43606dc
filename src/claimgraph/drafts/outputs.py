"""Save comparisons: for the terminal, as a page, as JSON Lines, or as a table of who gained what."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from claimgraph.drafts.classes import Student
from claimgraph.drafts.describing import COLUMNS, class_row, describe
from claimgraph.drafts.page import write_drafts
from claimgraph.drafts.terminal import write_changes
from claimgraph.errors import UsageError, require
from claimgraph.formats.graph_json import to_json
from claimgraph.formats.sheets import Sheet
from claimgraph.formats.spreadsheets import EXCEL_ENCODING, SHEET_WRITERS, write_csv
from claimgraph.overwriting import Guard

FORMATS = {".txt": "text", ".html": "html", ".jsonl": "jsonl", ".csv": "summary", ".xlsx": "summary"}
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
            elif self.format == "jsonl":
                stream.writelines(to_json(own.comparison.to_dict()) + "\n" for own in students if own.comparison)
            else:
                write_changes(students, stream, with_words=not is_batch)


def choose_outputs(format: str | None, paths: Sequence[Path], guard: Guard) -> list[Output]:
    """A checked output for each path, by its suffix. `format` is for stdout, and for a path with no suffix of ours."""
    names, outputs = ", ".join(dict.fromkeys(FORMATS.values())), list[Output]()
    if format not in (None, *FORMATS.values()):
        raise UsageError(f"a comparison has no format {format!r}. Give --format one of: {names}.")
    for path in paths or [Path("-")]:
        name = FORMATS.get(path.suffix.lower()) or (None if path.suffix else format or "text")
        if not name:
            raise UsageError(f"a comparison cannot be written as {path.suffix}. Give -o one of: {', '.join(FORMATS)}.")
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
    return Sheet(keys, [[row[key] for key in keys] for row in rows], "Changes", for_people=lambda: [for_people])

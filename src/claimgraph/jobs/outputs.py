"""The one way out: which format a path gets, and saving graphs there under the rule of `claimgraph.overwriting`."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from claimgraph.errors import UsageError, require
from claimgraph.formats.base import COLUMNS, ELEMENTS, NOTES, REASONS, ROLES, Extra, File, Format, Graphs
from claimgraph.formats.spreadsheets import EXCEL_ENCODING, SHEET_WRITERS, write_csv
from claimgraph.inputs.submission import Essay, Note, first_few
from claimgraph.model_code.scheme import Roles
from claimgraph.overwriting import Guard
from claimgraph.report.formats import DOCX, FORMATS, TREE
from claimgraph.report.handback.wording import Wording, read_wording

_BINARY = {*SHEET_WRITERS, ".docx", ".pdf", ".zip"}  # no program would open text that has such a name
_UNPLACED = (
    "Not known to support or to oppose, so drawn as support and left out of the facts: {labels}. Declare the "
    'meaning of each with "roles": {{"supports": [...], "opposes": [...]}} in graph JSON, or with `roles:` in a '
    "corpus.yaml in the folder of annotations."
)


@dataclass(frozen=True)
class Output:
    """Where graphs go: to `path`, or without one to stdout. A batch is an input that may hold several essays.

    A table may also be a workbook or Parquet: `Output("summary", Path("class.xlsx"), True).save(graphs)`.
    """

    format: str
    path: Path | None
    is_batch: bool
    guard: Guard = field(default_factory=Guard)
    wording: Wording | None = None

    @property
    def is_folder(self) -> bool:
        entry = FORMATS[self.format]
        is_named_as_one = self.path and self.path.suffix.lower() == entry.suffix
        return entry.files is not None and (self.is_batch or not (entry.write or is_named_as_one))

    @property
    def is_stored(self) -> bool:
        """Whether it is a file or a folder, and not stdout, a device or a pipe."""
        return self.path is not None and (self.path.is_file() or self.path.is_dir() or not self.path.exists())

    def paths(self) -> list[Path]:
        if self.path and (suffix := FORMATS[self.format].config_suffix) and self.is_stored:
            return [self.path, self.path.with_name(self.path.stem + suffix)]
        return [self.path] if self.path else []

    def check(self) -> None:
        """Refuse, before any work is done, what could not be written or would replace an input or a user's work."""
        if self.is_folder and not self.path:
            raise UsageError(f"{self.format} is written as several files. Give -o the name of a folder.")
        if self.format == DOCX.name:
            require("docx", "the format docx")
            if self.is_folder and self.path and self.path.suffix.lower() == DOCX.suffix:
                raise UsageError(f"each essay gets a Word file of its own. Give -o a folder in place of {self.path}.")
        for path in self.paths():
            if (suffix := path.suffix.lower()) in _BINARY and self.format not in _fitting(path):
                raise UsageError(f"{path} would not be a {suffix} file, but {self.format}. Give it another suffix.")
            if suffix == ".xlsx":
                require("openpyxl", path)
            (self.guard.check_folder if self.is_folder else self.guard.check)(path)

    def save(self, graphs: Graphs) -> list[Note]:
        """Write the graphs, and return notes of what the format does not hold, or had to assume.

        An essay that was not read is written only to the formats that hold reasons.
        """
        entry, unplaced, found = FORMATS[self.format], set[str](), set[str]()
        skipped = defaultdict(list)  # by reason. Failures are told as they are read.

        def watched() -> Graphs:
            for graph in graphs:
                if (essay := Essay.of_graph(graph)).is_read or REASONS in entry.holds:
                    parts = {
                        COLUMNS: graph.meta,
                        ELEMENTS: graph.elements,
                        ROLES: graph.roles,
                        NOTES: graph.teacher_notes,
                    }
                    found.update(name for name, part in parts.items() if part)
                    unplaced.update(Roles.of(graph).unplaced if entry.needs_roles else ())
                    yield graph
                elif essay.state == "skipped":
                    skipped[essay.problem].append(essay.file or essay.id)

        extra = self._write(entry, watched()) or Extra()
        notes = list(map(Note, extra.warnings))
        notes += [Note(f"The {self.format} output lacks {first_few(names)}. {why}") for why, names in skipped.items()]
        for path in self.paths()[1:]:
            with self.guard.opened(path) as stream:
                stream.write(extra.config)
            notes.append(Note(f"The labelling config for {self.format} is in {path}.", logging.INFO))
        if extra.config and not self.is_stored:
            notes.append(Note(f"{self.format} also needs a labelling config. With -o, it is written beside the file."))
        if unplaced:
            notes.append(Note(_UNPLACED.format(labels=", ".join(map(repr, sorted(unplaced))))))
        if losses := [*sorted(found - {*entry.holds, *[ROLES] * entry.needs_roles}), *entry.loses]:
            listed = " or ".join(filter(None, [", ".join(losses[:-1]), losses[-1]]))
            notes.append(Note(f"The {self.format} format does not hold {listed}.", logging.INFO))
        return notes

    def _write(self, entry: Format, graphs: Graphs) -> Extra | None:
        if self.path and entry.files and (self.is_folder or not entry.write):
            return self._write_files(self.path, entry.files(graphs, *[self.wording] * entry.is_worded))
        if entry.sheet and self.path and (write_sheet := SHEET_WRITERS.get(self.path.suffix.lower())):
            with entry.sheet(graphs) as sheet, self.guard.writing(self.path) as temporary:
                return write_sheet(sheet, temporary)
        elif entry.sheet:
            with entry.sheet(graphs) as sheet, self.guard.opened(self.path, EXCEL_ENCODING) as stream:
                write_csv(sheet, stream)
        elif write := (self.is_batch and entry.write_batch) or entry.write:
            with self.guard.opened(self.path, for_terminal=entry is TREE) as stream:
                return write(graphs, stream)
        return None

    def _write_files(self, path: Path, items: Iterable[File | str]) -> Extra:
        warnings = []

        def files() -> Iterator[File]:
            for item in items:
                if isinstance(item, str):
                    warnings.append(item)
                else:
                    yield item

        if self.is_folder:
            self.guard.write_folder(path, files())
        else:
            for _, content in files():
                with self.guard.writing(path) as temporary:
                    temporary.write_bytes(content.encode() if isinstance(content, str) else content)
        return Extra(warnings)


def choose_outputs(
    format: str | None, paths: Sequence[Path], is_batch: bool, guard: Guard, wording: Path | None = None
) -> list[Output]:
    """A checked output for each path, or with none for stdout. Those that are stored come first.

    Of several paths, `format` is for those whose suffix is its own, or no format's. The others follow their suffix.
    """
    if format is not None and format not in FORMATS:
        raise UsageError(f"there is no format {format!r}. Give --format one of: {', '.join(FORMATS)}.")
    outputs, words = [], read_wording(wording) if wording else None
    guard = replace(guard, inputs=[*guard.inputs, wording]) if wording else guard
    for path in paths or [Path("-")]:
        fitting = _fitting(path)
        is_meant = len(paths) < 2 or not fitting or format in fitting
        if not (name := (is_meant and format) or (fitting[0] if fitting else None if path.suffix else "tree")):
            raise UsageError(f"no format has the suffix {path.suffix}. Give --format one of: {', '.join(FORMATS)}.")
        outputs.append(Output(name, None if path == Path("-") else path, is_batch, guard, words))
    if format and all(output.format != format for output in outputs):
        raise UsageError(f"no -o has a suffix that fits --format {format}. Leave that flag out, or add an -o.")
    if wording and all(output.format != DOCX.name for output in outputs):
        raise UsageError("--wording is for the comments in Word files. Add --format docx, or leave it out.")
    written = [path.resolve() for output in outputs for path in output.paths()]
    if twice := [path for path in written if written.count(path) > 1]:
        raise UsageError(f"{twice[0]} would be written twice. Give each -o a name of its own.")
    for output in outputs:
        output.check()
    return sorted(outputs, key=lambda output: not output.is_stored)


def _fitting(path: Path) -> list[str]:
    """The formats that have the path's suffix, with the default first."""
    if path.suffix.lower() in SHEET_WRITERS:
        return [name for name in reversed(FORMATS) if FORMATS[name].sheet]
    return [name for name in FORMATS if FORMATS[name].suffix == path.suffix.lower()]

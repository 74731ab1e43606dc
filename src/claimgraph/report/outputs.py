"""Save graphs as a report, or in one of the formats in `claimgraph.formats`."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from claimgraph import formats
from claimgraph.errors import UsageError, require
from claimgraph.files import new_folder, replacing, write_text
from claimgraph.formats.base import Format, Graphs
from claimgraph.formats.overwriting import check_output_file, check_predictions_file, note_predictions
from claimgraph.formats.spreadsheets import EXCEL_ENCODING, SHEET_WRITERS, Sheet, component_sheet, write_csv
from claimgraph.model_code.scheme import Roles
from claimgraph.report.summary import summary_sheet

_UNPLACED = (
    "Not known to support or to oppose, so drawn as support and left out of the facts: {labels}. Declare the "
    'meaning of each with "roles": {{"supports": [...], "opposes": [...]}} in graph JSON, or with `roles:` in a '
    "corpus.yaml in the folder of annotations."
)
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    """Where graphs go: to `path`, or without one to stdout. A batch is an input that may hold several essays.

    A table may also be a workbook or Parquet: `Output("summary", Path("class.xlsx"), True).save(graphs)`.
    """

    format: str
    path: Path | None
    is_batch: bool

    @classmethod
    def chosen(cls, format: str | None, path: Path | None, is_batch: bool) -> "Output":
        """The output that the flags ask for. With no format, it is the first that has the path's suffix."""
        suffix = path.suffix.lower() if path else ""
        fitting = _fitting(path)
        if format is None and suffix and not fitting:
            raise UsageError(f"no format has the suffix {suffix}. Give --format one of: {', '.join(FORMATS)}.")
        if format is not None and format not in FORMATS:
            raise UsageError(f"there is no format {format!r}. Give --format one of: {', '.join(FORMATS)}.")
        return cls(format or (fitting[0] if suffix else "tree"), None if path == Path("-") else path, is_batch)

    @classmethod
    def several(cls, format: str | None, paths: Sequence[Path], is_batch: bool) -> list["Output"]:
        """An output for each `-o`. Of several, `format` is for those whose suffix is its own, or no format's."""
        if len(paths) < 2:
            return [cls.chosen(format, paths[0] if paths else None, is_batch)]
        meant = [path for path in paths if format in (fitting := _fitting(path)) or not fitting]
        if format and not meant:
            raise UsageError(f"no -o has a suffix that fits --format {format}. Leave that flag out, or add an -o.")
        outputs = [cls.chosen(format if path in meant else None, path, is_batch) for path in paths]
        written = [path.resolve() for output in outputs for path in output.paths()]
        if twice := [path for path in written if written.count(path) > 1]:
            raise UsageError(f"{twice[0]} would be written twice. Give each -o a name of its own.")
        return outputs

    @property
    def is_folder(self) -> bool:
        entry = FORMATS[self.format]
        return entry.files is not None and (self.is_batch or entry.write is None)

    @property
    def is_stored(self) -> bool:
        """Whether it is a file or a folder, and not stdout, a device or a pipe."""
        return self.path is not None and (self.path.is_file() or self.path.is_dir() or not self.path.exists())

    def check(self, inputs: Sequence[Path], *, is_predicted: bool) -> None:
        """Refuse, before any work is done, what could not be written or would replace an input or a user's work."""
        if self.path and self.path.suffix.lower() == ".xlsx" and self.format in _SHEETS:
            require("openpyxl", self.path)
        if not self.is_folder:
            for path in self.paths():
                check_output_file(path, inputs)
            if self.path and is_predicted:
                check_predictions_file(self.path, FORMATS[self.format].suffix)
        elif not self.path:
            raise UsageError(f"{self.format} is written as several files. Give -o the name of a new folder.")
        elif self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise UsageError(f"{self.path} exists and is not an empty folder. Give -o a new one for {self.format}.")

    def note_predictions(self) -> None:
        if self.path:
            note_predictions(self.path, FORMATS[self.format].suffix)

    def paths(self) -> list[Path]:
        if self.path and (suffix := FORMATS[self.format].config_suffix) and not self.path.is_char_device():
            return [self.path, self.path.with_name(self.path.stem + suffix)]
        return [self.path] if self.path else []

    def save(self, graphs: Graphs, failures: Sequence[object] = ()) -> str | None:
        """Write the graphs. `failures` are the inputs that could not be read, and may grow until the graphs end.

        The empty graph of an essay that was not read is written only to the summary and the report.
        Logs and returns a note of what the format does not hold, and warns of labels whose meaning it had to assume.
        """
        entry, unplaced, lost = FORMATS[self.format], set[str](), set[str]()

        def watched() -> Graphs:
            for graph in graphs:
                if graph.origin.state != "read" and entry not in (_SUMMARY, _HTML):
                    continue
                if graph.meta and self.format not in _HOLD_META:
                    lost.add("kept columns")
                if graph.elements and not entry.holds_elements:
                    lost.add("elements")
                if entry.needs_roles:
                    unplaced.update(Roles.of(graph).unplaced)
                elif graph.roles and not entry.holds_roles:
                    lost.add("declared roles")
                yield graph

        self._write(entry, watched(), failures)
        if unplaced:
            logger.warning(_UNPLACED.format(labels=", ".join(map(repr, sorted(unplaced)))))
        if not (losses := [*sorted(lost), *entry.loses]):
            return None
        listed = " or ".join(filter(None, [", ".join(losses[:-1]), losses[-1]]))
        logger.info(note := f"The {self.format} format does not hold {listed}.")
        return note

    def _write(self, entry: Format, graphs: Graphs, failures: Sequence[object]) -> None:
        config = None
        if self.is_folder and self.path and entry.files:
            with new_folder(self.path) as folder:
                for name, content in entry.files(graphs):
                    (folder / name).write_bytes(content.encode(errors="replace"))
        elif self.path and self.format in _SHEETS and (write := SHEET_WRITERS.get(self.path.suffix.lower())):
            with _SHEETS[self.format](graphs) as sheet:
                write(sheet, self.path)
        elif entry.write:
            with opened(self.path, entry.encoding, for_terminal=entry is _TREE) as stream:
                if self.is_batch and entry.write_batch:
                    entry.write_batch(graphs, stream, failures)
                else:
                    config = entry.write(graphs, stream)
        if config and (paths := self.paths()[1:]):
            write_text(paths[0], config)
            logger.info(f"The labelling config for {self.format} is in {paths[0]}.")
        elif config:
            logger.warning(f"{self.format} also needs a labelling config. Give -o a file, and it is written beside it.")


def _fitting(path: Path | None) -> list[str]:
    """The formats that have the path's suffix, with the default first."""
    suffix = path.suffix.lower() if path else ""
    return list(_SHEETS) if suffix in SHEET_WRITERS else [name for name in FORMATS if FORMATS[name].suffix == suffix]


@contextmanager
def opened(path: Path | None, encoding: str = "utf-8", *, for_terminal: bool = False) -> Iterator[TextIO]:
    """A file that appears only when whole, or stdout. A lone surrogate becomes one `?`, so that offsets stay true."""
    if path:
        with replacing(path) as temporary, temporary.open("w", encoding=encoding, errors="replace", newline="") as file:
            yield file
        return
    if hasattr(sys.stdout, "reconfigure"):
        if for_terminal:
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    yield sys.stdout
    sys.stdout.flush()


def _write_trees(graphs: Graphs, stream: TextIO) -> None:
    from claimgraph.report.tree import write_trees  # rich is slow to import

    write_trees(graphs, stream)


def _write_html(graphs: Graphs, stream: TextIO, failures: Sequence[object] | None = None) -> None:
    from claimgraph.report.html import write_report  # and so is jinja2

    write_report(graphs, stream, indexed=failures is not None, failures=() if failures is None else failures)


def _write_summaries(graphs: Graphs, stream: TextIO) -> None:
    with summary_sheet(graphs) as sheet:
        write_csv(sheet, stream)


_SUMMARY = Format("summary", ".csv", _write_summaries, encoding=EXCEL_ENCODING, holds_elements=True, needs_roles=True)
_TREE = Format("tree", ".txt", _write_trees, holds_elements=True, needs_roles=True)
_HTML = Format("html", ".html", _write_html, write_batch=_write_html, holds_elements=True, needs_roles=True)
FORMATS = {format.name: format for format in [_TREE, _HTML, *formats.FORMATS, _SUMMARY]}
_SHEETS: dict[str, Callable[[Graphs], AbstractContextManager[Sheet]]] = {
    "summary": summary_sheet,
    "csv": lambda graphs: nullcontext(component_sheet(graphs)),
}
_HOLD_META = {"json", "jsonl", "summary", "html"}

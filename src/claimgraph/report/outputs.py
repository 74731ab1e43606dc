"""Every output format by name, and how it is saved. A new format is one writer and one entry in `FORMATS`."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from claimgraph.errors import UsageError
from claimgraph.files import new_folder, replacing, write_text
from claimgraph.formats.aif import aif_files, to_aif
from claimgraph.formats.argdown import write_argdown
from claimgraph.formats.brat import brat_files
from claimgraph.formats.conll import write_conll
from claimgraph.formats.dot import write_dot
from claimgraph.formats.graph_json import write_json_graphs, write_json_lines
from claimgraph.formats.label_studio import write_tasks
from claimgraph.formats.mrp import write_mrp
from claimgraph.formats.spreadsheets import write_components, write_summaries
from claimgraph.model_code.graph import Graph

Graphs = Iterable[Graph]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    """Where graphs go: to `path`, or without one to stdout. A batch is an input that may hold several essays."""

    format: str
    path: Path | None
    is_batch: bool

    @classmethod
    def chosen(cls, format: str | None, path: Path | None, is_batch: bool) -> "Output":
        """Without a format, the first that has the path's suffix."""
        suffix = path.suffix.lower() if path else ""
        fitting = [name for name, entry in FORMATS.items() if entry.suffix == suffix]
        if format is None and suffix and not fitting:
            raise UsageError(f"no format has the suffix {suffix}. Give --format one of: {', '.join(FORMATS)}.")
        if format is not None and format not in FORMATS:
            raise UsageError(f"there is no format {format!r}. Give --format one of: {', '.join(FORMATS)}.")
        return cls(format or (fitting[0] if suffix else "tree"), None if path == Path("-") else path, is_batch)

    @property
    def is_folder(self) -> bool:
        entry = FORMATS[self.format]
        return entry.files is not None and (self.is_batch or entry.write is None)

    def check(self, inputs: Sequence[Path]) -> None:
        """Refuse, before any work is done, what could not be written or would replace an input."""
        if not self.is_folder:
            for path in self.paths():
                check_output_file(path, inputs)
        elif not self.path:
            raise UsageError(f"{self.format} is written as several files. Give -o the name of a new folder.")
        elif self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise UsageError(f"{self.path} exists and is not an empty folder. Give -o a new one for {self.format}.")

    def paths(self) -> list[Path]:
        if self.path and self.format == "label-studio" and not self.path.is_char_device():
            return [self.path, self.path.with_name(f"{self.path.stem}.config.xml")]
        return [self.path] if self.path else []

    def save(self, graphs: Graphs, failures: Sequence[object] = ()) -> None:
        """`failures` are the inputs that could not be read, by the time that the graphs end."""
        entry = FORMATS[self.format]
        if self.is_folder and self.path and entry.files:
            with new_folder(self.path) as folder:
                for name, content in entry.files(graphs):
                    (folder / name).write_bytes(content.encode(errors="replace"))
        elif entry.write:
            with opened(self.path, entry.encoding, for_terminal=self.format == "tree") as stream:
                entry.write(graphs, _Target(stream, self, failures))
        if entry.loses:
            logger.info(f"The {self.format} format does not hold {entry.loses}.")


def check_output_file(path: Path, inputs: Sequence[Path]) -> None:
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give the name of a file to write.")
    if path.is_file() and any(other.exists() and path.samefile(other) for other in inputs):
        raise UsageError(f"{path} is one of the inputs, and would be overwritten. Give the output another name.")


@contextmanager
def opened(path: Path | None, encoding: str = "utf-8", *, for_terminal: bool = False) -> Iterator[TextIO]:
    """A lone surrogate, which no encoding can hold, becomes one question mark, so that offsets stay true."""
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


@dataclass(frozen=True)
class _Target:
    stream: TextIO
    output: Output
    failures: Sequence[object]


@dataclass(frozen=True)
class Format:
    """`write` makes one file. `files` makes a folder's: for a batch, or always if there is no `write`."""

    suffix: str | None
    write: Callable[[Graphs, _Target], None] | None
    loses: str = ""
    files: Callable[[Graphs], Iterable[tuple[str, str]]] | None = None
    encoding: str = "utf-8"


def _plain(write: Callable[[Graphs, TextIO], None]) -> Callable[[Graphs, _Target], None]:
    return lambda graphs, target: write(graphs, target.stream)


def _tree(graphs: Graphs, target: _Target) -> None:
    from claimgraph.report.tree import write_trees  # rich is slow to import

    write_trees(graphs, target.stream)


def _html(graphs: Graphs, target: _Target) -> None:
    from claimgraph.report.html import write_report  # and so is jinja2

    write_report(graphs, target.stream, indexed=target.output.is_batch, failures=target.failures)


def _json(graphs: Graphs, target: _Target) -> None:
    write_json_graphs(graphs, target.stream, as_list=target.output.is_batch)


def _aif(graphs: Graphs, target: _Target) -> None:
    target.stream.writelines(map(to_aif, graphs))


def _label_studio(graphs: Graphs, target: _Target) -> None:
    config = write_tasks(graphs, target.stream)
    if paths := target.output.paths()[1:]:
        write_text(paths[0], config)
        logger.info(f"The labelling config for Label Studio is in {paths[0]}.")
    else:
        logger.warning("Label Studio also needs a labelling config. Give -o a file, and it is written beside that.")


_ONLY_STATEMENTS = "the text between components, offsets, scores"
_EXCEL = "utf-8-sig"  # without a byte order mark, Excel reads a file in the system's encoding

FORMATS = {
    "tree": Format(".txt", _tree),
    "html": Format(".html", _html),
    "json": Format(".json", _json),
    "jsonl": Format(".jsonl", _plain(write_json_lines)),
    "csv": Format(
        ".csv", _plain(write_components), "the text between components, or an essay with none", encoding=_EXCEL
    ),
    "summary": Format(".csv", _plain(write_summaries), encoding=_EXCEL),
    "brat": Format(None, None, "scores", brat_files),
    "conll": Format(".conll", _plain(write_conll), "ids, spacing, paragraphs or scores"),
    "mrp": Format(".mrp", _plain(write_mrp), "scores"),
    "label-studio": Format(".json", _label_studio, "the scores of relations"),
    "aif": Format(".json", _aif, f"{_ONLY_STATEMENTS}, types, or labels other than support and attack", aif_files),
    "argdown": Format(
        ".argdown", _plain(write_argdown), f"{_ONLY_STATEMENTS}, or labels other than support and attack"
    ),
    "dot": Format(".dot", _plain(write_dot), "the text between components, offsets or scores"),
}

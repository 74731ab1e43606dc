"""What a visitor pasted or uploaded: parsed, with their corrections, and as a file to download."""

import logging
import secrets
import shutil
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from logging.handlers import BufferingHandler
from pathlib import Path

from claimgraph.demo.saved_corrections import SavedCorrections
from claimgraph.errors import ClaimgraphError
from claimgraph.inference.essays import parse_essays
from claimgraph.inference.parser import Parser
from claimgraph.inputs.columns import shown
from claimgraph.inputs.essays import SUFFIXES, Columns, read_essays, table_columns
from claimgraph.inputs.sources import ReadOptions, find_sources
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Scheme
from claimgraph.report.html import Correcting
from claimgraph.report.outputs import FORMATS, Output
from claimgraph.text import MAX_CHARACTERS, too_long

MAX_ESSAYS = 500  # the page holds the whole report
GRADEBOOK = "gradebook"  # the summary, as a workbook
_MAX_OPEN = 50


@dataclass
class Batch:
    graphs: list[Graph] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def parse_text(parser: Parser, text: str) -> Batch:
    if len(text) > MAX_CHARACTERS:
        return Batch(failures=[str(too_long("The essay"))])
    return Batch([replace(parser(text), id="essay")])


def columns_of(paths: Sequence[Path]) -> list[Columns]:
    with _warnings():
        return table_columns(find_sources(paths, SUFFIXES, are_uploads=True), ReadOptions())


def parse_files(parser: Parser, paths: Sequence[Path], options: ReadOptions) -> Batch:
    """Parse uploads. Messages name each by its file name, without the temporary folder that holds it."""
    for table in [] if options.text_column else columns_of(paths):
        if len(table.candidates) > 1:
            listed = ", ".join(f'"{shown(column)}"' for column in table.candidates)
            return Batch(failures=[f'Several columns may hold the essays: {listed}. Choose the "Column of essays".'])
    with _warnings() as warnings:
        essays = list(islice(read_essays(find_sources(paths, SUFFIXES, are_uploads=True), options), MAX_ESSAYS + 1))
    if len(essays) > MAX_ESSAYS:
        return Batch(failures=[f"This page takes up to {MAX_ESSAYS} essays. For more, use `claimgraph parse`."])
    failures = [str(essay.origin.problem) for essay in essays if essay.origin.state == "failed"]
    graphs = list(parse_essays(parser, essays)) if any(essay.is_read for essay in essays) else []
    return Batch(graphs, failures, warnings)


@dataclass(frozen=True)
class OpenBatch:
    """A batch that is on show. Only its visitor knows the `key`. `predicted` has the model's own graphs."""

    key: str
    predicted: Batch
    scheme: Scheme
    saved: SavedCorrections

    @property
    def address(self) -> str:
        return f"classes/{self.key}"

    def current(self, graphs: Sequence[Graph] | None = None) -> tuple[Batch, Correcting]:
        """The batch, or some of its graphs, with the saved corrections; and what its report needs to take more."""
        graphs = self.predicted.graphs if graphs is None else graphs
        warnings = list(self.predicted.warnings)
        found = self.saved.find(graphs, warnings)
        graphs = [replace(found.get(one.text, one), id=one.id, meta=one.meta, origin=one.origin) for one in graphs]
        return Batch(graphs, self.predicted.failures, warnings), Correcting(self.address, self.scheme, found)


class OpenBatches:
    """The batches that were used last, so that they outlive a reload.

    With no folder of `corrections`, as on a Space, each batch has its own below `temporary`, which no other sees.
    """

    def __init__(self, scheme: Scheme, temporary: Path, corrections: Path | None) -> None:
        self.temporary, self.lasting = temporary, SavedCorrections(corrections) if corrections else None
        self._scheme, self._lock = scheme, threading.Lock()
        self._open: dict[str, OpenBatch] = {}

    def add(self, batch: Batch) -> OpenBatch:
        key = secrets.token_hex(16)
        opened = OpenBatch(key, batch, self._scheme, self.lasting or SavedCorrections(self.temporary / key))
        with self._lock:
            self._open[key] = opened
            for oldest in list(self._open)[:-_MAX_OPEN]:
                del self._open[oldest]
                shutil.rmtree(self.temporary / oldest, ignore_errors=True)
        return opened

    def get(self, key: str) -> OpenBatch:
        with self._lock:
            if key not in self._open:
                again = ", and they will have your corrections" if self.lasting else ""
                raise ClaimgraphError(f"These essays are no longer open. Paste or upload them again{again}.")
            self._open[key] = opened = self._open.pop(key)
        return opened


def save_download(batch: Batch, format: str, folder: Path) -> tuple[Path, list[str]]:
    """Write the graphs below `folder`, zipped if they make several files. Return the file, and notes for the user."""
    if format not in [*FORMATS, GRADEBOOK]:
        raise ClaimgraphError(f"there is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    name = f"claimgraph-{format}"
    format, suffix = ("summary", ".xlsx") if format == GRADEBOOK else (format, FORMATS[format].suffix or "")
    path = folder / name / f"{name}{suffix}"
    output = Output(format, path, is_batch=len(batch.graphs) + len(batch.failures) > 1)
    output = replace(output, path=path.parent) if output.is_folder else output
    with _warnings() as notes:
        note = output.save(batch.graphs, batch.failures)
    notes += [note] if note else []
    if output.is_folder or len(output.paths()) > 1:
        return Path(shutil.make_archive(str(path.parent), "zip", path.parent)), notes
    return path, notes


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """A list that holds this thread's warnings once the block ends. Each visitor's request has its own thread."""
    logger, handler, thread = logging.getLogger("claimgraph"), BufferingHandler(sys.maxsize), threading.get_ident()
    handler.addFilter(lambda record: record.levelno == logging.WARNING and record.thread == thread)
    messages: list[str] = []
    logger.addHandler(handler)
    try:
        yield messages
    finally:
        logger.removeHandler(handler)
    messages += [record.getMessage() for record in handler.buffer]

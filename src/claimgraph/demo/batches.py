"""What a visitor pasted or uploaded: parsed, with their corrections, and as a file to download."""

import logging
import secrets
import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from logging.handlers import BufferingHandler
from pathlib import Path

from claimgraph.demo.saved_corrections import SavedCorrections, current
from claimgraph.errors import ClaimgraphError
from claimgraph.inference.essays import parse_essays
from claimgraph.inference.parser import Parser
from claimgraph.inputs.columns import shown
from claimgraph.inputs.essays import Columns, read_essays, table_columns
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.sources import find_sources
from claimgraph.inputs.submission import MAX_CHARACTERS, too_long
from claimgraph.model_code.graph import Graph
from claimgraph.report.outputs import FORMATS, Output
from claimgraph.report.students import with_students

MAX_ESSAYS = 500  # the page holds the whole report
GRADEBOOK = "gradebook"  # the summary, as a workbook
TEXT_COLUMN, ID_COLUMN = "Column of essays", "Column of names"
_ADVICE = {"text_column": f'Choose its "{TEXT_COLUMN}".', "id_column": f'Choose its "{ID_COLUMN}".'}
_MAX_OPEN = 50


@dataclass
class Batch:
    graphs: list[Graph] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_pasted: bool = False


def parse_text(parser: Parser, text: str) -> Batch:
    if len(text) > MAX_CHARACTERS:
        return Batch(failures=[str(too_long("The essay"))])
    return Batch([replace(parser(text), id="essay")], is_pasted=True)


def tables_of(paths: Sequence[Path]) -> dict[str, list[Columns]]:
    """The columns of each sheet of each uploaded table, by the file's name."""
    sources = find_sources(paths, are_uploads=True)
    return {source.name: sheets for source in sources if (sheets := table_columns([source], ReadOptions()))}


def parse_files(
    parser: Parser, paths: Sequence[Path], chosen: Mapping[str, ReadOptions], progress: Callable[[int, int], object]
) -> Batch:
    """Parse uploads. `chosen` has the columns of tables, by their names in `tables_of`.

    `progress` is told how many essays are done, and of how many. Messages name no temporary folder, and no flag.
    """
    unclear = [
        f'{name}: the essays may be in {" or ".join(map(_quoted, sheet.candidates))}. Choose its "{TEXT_COLUMN}".'
        for name, sheets in tables_of(paths).items()
        for sheet in sheets
        if len(sheet.candidates) > 1 and not chosen.get(name, ReadOptions()).text_column
    ]
    if unclear:
        return Batch(failures=unclear)
    chosen = {name: replace(options, advice=_ADVICE) for name, options in chosen.items()}
    found = read_essays(find_sources(paths, are_uploads=True), ReadOptions(advice=_ADVICE), chosen)
    essays = list(islice(found, MAX_ESSAYS + 1))
    if len(essays) > MAX_ESSAYS:
        return Batch(failures=[f"This page takes up to {MAX_ESSAYS} essays. For more, use `claimgraph parse`."])
    warnings = [note.text for essay in essays for note in essay.notes if note.level == logging.WARNING]
    failures, graphs = [str(essay.origin.problem) for essay in essays if essay.origin.state == "failed"], []
    for graph in parse_essays(parser, essays) if any(essay.is_read for essay in essays) else []:
        graphs.append(graph)
        progress(len(graphs), len(essays))
    return Batch(list(with_students(graphs)), failures, warnings)


def _quoted(column: str) -> str:
    return f'"{shown(column)}"'


@dataclass(frozen=True)
class OpenBatch:
    """A batch that is on show. Only its visitor knows the `key`. `predicted` has the model's own graphs."""

    key: str
    predicted: Batch
    saved: SavedCorrections

    def current(self) -> Batch:
        """The batch with its saved corrections. Why a file of them cannot be used is among the warnings."""
        graphs, warnings = list(self.predicted.graphs), list(self.predicted.warnings)
        for index, place in enumerate(self.saved.places(graphs)):
            try:
                graphs[index] = current(graphs[index], place)
            except ClaimgraphError as error:
                warnings.append(str(error))
        return replace(self.predicted, graphs=graphs, warnings=warnings)


class OpenBatches:
    """The batches that were used last, so that they outlive a reload.

    With no folder of `corrections`, as on a Space, each batch has its own below `temporary`, which no other sees.
    """

    def __init__(self, temporary: Path, corrections: Path | None) -> None:
        self.temporary, self.lasting = temporary, SavedCorrections(corrections) if corrections else None
        self._lock = threading.Lock()
        self._open: dict[str, OpenBatch] = {}

    def add(self, batch: Batch) -> OpenBatch:
        key = secrets.token_hex(16)
        opened = OpenBatch(key, batch, self.lasting or SavedCorrections(self.temporary / key))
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

"""What a visitor pasted or uploaded: parsed, with their corrections, and as a file to download."""

import logging
import secrets
import shutil
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from claimgraph.corrections.saved import SavedCorrections, current
from claimgraph.errors import ClaimgraphError
from claimgraph.inference.parser import Parser
from claimgraph.inputs.columns import shown
from claimgraph.inputs.essays import Columns, table_columns
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.sources import find_sources
from claimgraph.inputs.submission import MAX_CHARACTERS, Essay, Note, too_long
from claimgraph.jobs.job import Job, Outcome
from claimgraph.jobs.outputs import Output
from claimgraph.overwriting import Guard
from claimgraph.report.formats import DOCX, FORMATS
from claimgraph.report.handback.wording import Wording
from claimgraph.report.students import with_students

MAX_ESSAYS = 500  # the page holds the whole report
GRADEBOOK = "gradebook"  # the summary, as a workbook
TEXT_COLUMN, ID_COLUMN = "Column of essays", "Column of names"
_FIELDS = {"text_column": f'its "{TEXT_COLUMN}"', "id_column": f'its "{ID_COLUMN}"'}
_MAX_OPEN = 50


@dataclass
class Results:
    graphs: list[Essay] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_pasted: bool = False


def parse_text(parser: Parser, text: str) -> Results:
    if len(text) > MAX_CHARACTERS:
        return Results(failures=[str(too_long("The essay"))])
    return Results([Essay(id="essay", text=text).with_graph(parser(text))], is_pasted=True)


def tables_of(paths: Sequence[Path]) -> dict[str, list[Columns]]:
    """The columns of each sheet of each uploaded table, by the file's name."""
    sources = find_sources(paths, are_uploads=True)
    return {source.name: sheets for source in sources if (sheets := table_columns([source], ReadOptions()))}


def parse_files(
    parser: Parser, paths: Sequence[Path], chosen: Mapping[str, ReadOptions], progress: Callable[[int, int], object]
) -> Results:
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
        return Results(failures=unclear)
    chosen = {name: replace(options, names=_FIELDS) for name, options in chosen.items()}
    job = Job(
        find_sources(paths, are_uploads=True), ReadOptions(names=_FIELDS, keeps_originals=True), parser, by_name=chosen
    )
    if (total := job.count()) > MAX_ESSAYS:
        return Results(failures=[f"This page takes up to {MAX_ESSAYS} essays. For more, use `claimgraph parse`."])
    notes, essays = list[Note](), []
    outcome = Outcome(tell=notes.append)
    for essay in job.results(outcome):
        essays.append(essay)
        progress(min(len(essays), total), total)
    warnings = [note.text for note in notes if note.level == logging.WARNING]
    return Results(list(with_students(essays)) if outcome.read else [], outcome.failures, warnings)


def _quoted(column: str) -> str:
    return f'"{shown(column)}"'


@dataclass(frozen=True)
class OpenBatch:
    """A batch that is on show. Only its visitor knows the `key`. `predicted` has the model's own graphs."""

    key: str
    predicted: Results
    saved: SavedCorrections
    _unmarked: dict[tuple[int, str | None], Essay] = field(default_factory=dict)  # by index and receipt

    def mark_anyway(self, index: int, parser: Parser) -> str:
        """Mark an essay that the model left alone, and save nothing. Returns a receipt to undo it by."""
        essay, receipt = self.predicted.graphs[index], secrets.token_hex(8)
        self.predicted.graphs[index] = essay.with_graph(parser(essay.text, always_mark=True))
        self._unmarked[index, receipt] = essay
        return receipt

    def undo(self, index: int, receipt: str | None) -> None:
        if essay := self._unmarked.pop((index, receipt), None):
            self.predicted.graphs[index] = essay
        else:
            self.saved.undo(self.saved.places(self.predicted.graphs)[index], receipt)

    def current(self) -> Results:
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

    def add(self, batch: Results) -> OpenBatch:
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


def save_download(batch: Results, format: str, folder: Path, wording: Wording | None = None) -> tuple[Path, list[str]]:
    """Write the graphs below `folder`, zipped if they make several files. Return the file, and notes for the user."""
    if format not in [*FORMATS, GRADEBOOK]:
        raise ClaimgraphError(f"there is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    name = "returned" if format == DOCX.name else f"claimgraph-{format}"
    format, suffix = ("summary", ".xlsx") if format == GRADEBOOK else (format, FORMATS[format].suffix or "")
    path = folder / name / f"{name}{suffix}"
    output = Output(format, path, len(batch.graphs) > 1, Guard(is_temporary=True), wording)
    output = replace(output, path=path.parent) if output.is_folder else output
    notes = [note.text for note in output.save(batch.graphs) if str(folder) not in note.text]
    if output.is_folder or len(output.paths()) > 1:
        return Path(shutil.make_archive(str(path.parent), "zip", path.parent)), notes
    return path, notes

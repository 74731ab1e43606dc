"""What the demo's page does: parse what was pasted or uploaded, and make a file of the graphs."""

import logging
import shutil
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from logging.handlers import BufferingHandler
from pathlib import Path

from claimgraph.errors import ClaimgraphError, without_failures
from claimgraph.inference.parser import Parser
from claimgraph.inputs.essays import Essay, read_essays
from claimgraph.inputs.sources import ReadOptions, Source
from claimgraph.model_code.graph import Graph
from claimgraph.report.outputs import FORMATS, Output
from claimgraph.text import MAX_CHARACTERS, too_long

MAX_ESSAYS = 500  # the page holds the whole report


@dataclass
class Batch:
    graphs: list[Graph] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def parse_text(parser: Parser, text: str) -> Batch:
    if len(text) > MAX_CHARACTERS:
        return Batch(failures=[str(too_long("The essay"))])
    return Batch([replace(parser(text), id="essay")])


def parse_files(parser: Parser, paths: Sequence[Path], options: ReadOptions) -> Batch:
    """Parse uploads. Messages name each by its file name, without the temporary folder that holds it."""
    failures: list[str] = []
    with _warnings() as warnings:
        items = read_essays([Source(path.stem, path) for path in paths], options)
        essays: list[Essay] = list(islice(without_failures(items, failures), MAX_ESSAYS + 1))
    if len(essays) > MAX_ESSAYS:
        return Batch(failures=[f"This page takes up to {MAX_ESSAYS} essays. For more, use `claimgraph parse`."])
    graphs = parser([essay.text for essay in essays])
    for path in paths:
        failures, warnings = ([line.replace(str(path), path.name) for line in lines] for lines in (failures, warnings))
    return Batch([replace(graph, id=essay.id) for graph, essay in zip(graphs, essays, strict=True)], failures, warnings)


def save_download(batch: Batch, format: str, folder: Path) -> tuple[Path, list[str]]:
    """Write the graphs below `folder`, zipped if they make several files. Return the file, and notes for the user."""
    if format not in FORMATS:
        raise ClaimgraphError(f"there is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    name = f"claimgraph-{format}"
    path = folder / name / f"{name}{FORMATS[format].suffix or ''}"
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

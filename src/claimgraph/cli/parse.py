"""`claimgraph parse`."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, tee
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.options import Device, Model
from claimgraph.cli.progress import with_progress
from claimgraph.cli.writing import FormatName, OutputPath, write_batch
from claimgraph.errors import UsageError
from claimgraph.formats.batches import without_failures
from claimgraph.formats.essays import SUFFIXES, TABLES, Essay, count_essays, is_batch, read_essays
from claimgraph.formats.options import ReadOptions
from claimgraph.formats.sources import STDIN, find_sources
from claimgraph.model_code.graph import Graph
from claimgraph.rendering.outputs import Output

_INPUTS_HELP = (
    "txt, md, docx, PDF, CSV, TSV, xlsx, JSON Lines or Parquet files, folders of them, or - for standard input."
)


def parse(
    inputs: Annotated[list[Path] | None, typer.Argument(help=_INPUTS_HELP, readable=False)] = None,
    model: Model = "small",
    format: FormatName = None,
    output: OutputPath = None,
    text_column: Annotated[str | None, typer.Option(help="A table's column of essays, if it is not obvious.")] = None,
    id_column: Annotated[str | None, typer.Option(help="A table's column of ids. The default is one named id.")] = None,
    separator: Annotated[str | None, typer.Option(help="Between the cells of CSV: a character, or tab.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of text that is neither Unicode nor Windows-1252.")] = None,
    prompt: Annotated[
        str | None, typer.Option(help="The task that the writers were set, for EDU-AP. The default is each title.")
    ] = None,
    device: Device = None,
) -> None:
    """Find the argument graph of each essay."""
    if not inputs and sys.stdin.isatty():
        raise UsageError("no essay was given. Name a file or a folder, or pipe the text in.")
    arguments = inputs or [STDIN]
    options = ReadOptions(text_column, id_column, "\t" if separator in ("tab", "\\t") else separator, encoding)
    target = Output.chosen(format, output, is_batch(arguments))
    sources = find_sources(arguments, SUFFIXES)
    if (text_column or id_column or separator) and not any(path.suffix.lower() in TABLES for _, path in sources):
        raise UsageError(f"columns belong to a table, and no input is one. A table's name ends in {', '.join(TABLES)}.")
    target.check([source.path for source in sources])

    failures: list[str] = []
    graphs = _graphs(without_failures(read_essays(sources, options), failures), model, device, prompt)
    wanted = bool(target.path) or not sys.stdout.isatty()
    write_batch(iter(with_progress(graphs, lambda: count_essays(sources, options), wanted=wanted)), target, failures)


def _graphs(essays: Iterator[Essay], model: str, device: str | None, prompt: str | None) -> Iterator[Graph]:
    from claimgraph.inference.parser import load

    if (first := next(essays, None)) is None:  # a mistyped name fails before the model's slow start
        return
    for_ids, for_texts = tee(chain([first], essays))
    graphs = load(model, device=device).stream((essay.text for essay in for_texts), prompt=prompt)
    for graph, essay in zip(graphs, for_ids, strict=True):
        yield replace(graph, id=essay.id)

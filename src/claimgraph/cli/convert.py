"""`claimgraph convert`."""

from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import FormatName, OutputPath, write_batch
from claimgraph.errors import without_failures
from claimgraph.formats.reading import files_of, read_graphs
from claimgraph.report.outputs import Output


def convert(
    input: Annotated[
        Path, typer.Argument(help="Graph JSON, brat, CoNLL, MRP or a Label Studio export: a file or a folder.")
    ],
    format: FormatName = None,
    output: OutputPath = None,
) -> None:
    """Write annotated essays in another format, or as a report. No model is run."""
    target = Output.chosen(format, output, input.is_dir())
    items = read_graphs(input)
    start = list(islice(items, 2))
    target = replace(target, is_batch=target.is_batch or len(start) > 1)
    target.check(files_of([input]))
    failures: list[str] = []
    write_batch(without_failures(chain(start, items), failures), target, failures)

"""What `parse` and `convert` share: their output, and how a batch with failures ends."""

import logging
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.model_code.graph import Graph
from claimgraph.rendering.outputs import FORMATS, Output

FormatName = Annotated[
    str | None,
    typer.Option("--format", "-f", help=f"{', '.join(FORMATS)}. The default follows the suffix of -o, else is tree."),
]
OutputPath = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write to this file; for brat, or a batch as aif, to this new folder."),
]

logger = logging.getLogger(__name__)


def write_batch(graphs: Iterator[Graph], output: Output, failures: list[str]) -> None:
    """If nothing could be read, an earlier output stays as it is."""
    written = count()
    if (first := next(graphs, None)) is not None:
        output.save((graph for graph, _ in zip(chain([first], graphs), written, strict=False)), failures)
    end_batch(next(written), failures)


def end_batch(written: int, failures: list[str]) -> None:
    if failures:
        if (total := written + len(failures)) > 1:
            logger.error(f"{len(failures)} of {total} inputs could not be read.")
        raise typer.Exit(1)

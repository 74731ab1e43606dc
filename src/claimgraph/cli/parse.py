"""`claimgraph parse`."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from itertools import chain, tee
from pathlib import Path
from typing import Annotated, TextIO

import typer

from claimgraph.cli.options import Device, Model
from claimgraph.cli.progress import with_progress
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.files import replacing
from claimgraph.formats.graph_json import write_json_graphs, write_json_lines
from claimgraph.formats.inputs import STDIN, Source, find_sources
from claimgraph.model_code.graph import Graph

logger = logging.getLogger(__name__)


class Format(StrEnum):
    tree = "tree"
    json = "json"
    jsonl = "jsonl"


def parse(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(help="Text files, folders of them, or - for standard input.", readable=False),
    ] = None,
    model: Model = "small",
    format: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="The default follows the suffix of -o, else is tree."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")] = None,
    prompt: Annotated[
        str | None, typer.Option(help="The task that the writers were set, for EDU-AP. The default is each title.")
    ] = None,
    device: Device = None,
) -> None:
    """Print the argument graph of each essay."""
    if not inputs and sys.stdin.isatty():
        raise UsageError("no essay was given. Name a file or a folder, or pipe the text in.")
    arguments = inputs or [STDIN]
    sources = find_sources(arguments)
    output = None if output == STDIN else output
    if output:
        _check_output(output, sources)
    format = format or Format.__members__.get(output.suffix[1:].lower() if output else "", Format.tree)

    failures: list[Source] = []
    graphs = _graphs(sources, model, device, prompt, failures, progress=bool(output) or not sys.stdout.isatty())
    if (first := next(graphs, None)) is not None:  # if nothing could be read, an earlier output stays
        with _opened(output, format) as stream:
            if format == Format.tree:
                from claimgraph.rendering.tree import write_trees

                write_trees(chain([first], graphs), stream)
            elif format == Format.jsonl:
                write_json_lines(chain([first], graphs), stream)
            else:
                write_json_graphs(chain([first], graphs), stream, as_list=len(arguments) > 1 or arguments[0].is_dir())
    if failures:
        if len(sources) > 1:
            logger.error(f"{len(failures)} of {len(sources)} inputs could not be read.")
        raise typer.Exit(1)


def _check_output(output: Path, sources: Sequence[Source]) -> None:
    if output.is_dir():
        raise UsageError(f"{output} is a folder. Give -o the name of a file.")
    if output.exists() and any(source.path.exists() and output.samefile(source.path) for source in sources):
        raise UsageError(f"{output} is one of the inputs, and would be overwritten. Give -o another name.")


def _graphs(
    sources: Sequence[Source],
    model: str,
    device: str | None,
    prompt: str | None,
    failures: list[Source],
    *,
    progress: bool,
) -> Iterator[Graph]:
    from claimgraph.inference.parser import load

    readable = _texts(sources, failures)
    if (first := next(readable, None)) is None:  # a mistyped name fails before the model's slow start
        return
    for_ids, for_texts = tee(chain([first], readable))
    graphs = load(model, device=device).stream((text for _, text in for_texts), prompt=prompt)
    for graph, (name, _) in zip(with_progress(graphs, len(sources), wanted=progress), for_ids, strict=True):
        yield replace(graph, id=name)


def _texts(sources: Sequence[Source], failures: list[Source]) -> Iterator[tuple[str, str]]:
    for source in sources:
        try:
            yield source.id, source.read()
        except ClaimgraphError as error:
            logger.error(error)
            failures.append(source)


@contextmanager
def _opened(output: Path | None, format: Format) -> Iterator[TextIO]:
    if output:
        with replacing(output) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream
        return
    if hasattr(sys.stdout, "reconfigure"):  # JSON is always UTF-8; a tree is for this terminal
        sys.stdout.reconfigure(encoding=None if format == Format.tree else "utf-8", errors="backslashreplace")
    yield sys.stdout
    sys.stdout.flush()

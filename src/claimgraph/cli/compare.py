"""`claimgraph compare`: what changed between two drafts of an essay, or of a class's essays."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import Backend, Device, Model, Overwrite, Threads, with_progress


def compare(
    old: Annotated[
        Path, typer.Argument(help="The earlier draft: a file, folder, zip or table, or stored graphs.", readable=False)
    ],
    new: Annotated[Path, typer.Argument(help="The later draft, in any of those forms.", readable=False)],
    model: Model = "small",
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", help="text, html, jsonl, json, summary, or graphs (the new drafts)."),
    ] = None,
    output: Annotated[
        list[Path] | None,
        typer.Option("--output", "-o", help="Write to this .html, .jsonl, .json, .xlsx, .csv or .txt. It may repeat."),
    ] = None,
    overwrite: Overwrite = False,
    corrections: Annotated[
        Path | None, typer.Option(help="The folder that the demo saved your corrections in.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="A table's column of essays, if it is not obvious.")] = None,
    id_column: Annotated[str | None, typer.Option(help="A table's column of ids, to pair the drafts by.")] = None,
    separator: Annotated[str | None, typer.Option(help="Between the cells of CSV: a character, or tab.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of text that is neither Unicode nor Windows-1252.")] = None,
    always_mark: Annotated[
        bool, typer.Option("--always-mark", help="Mark a text although it seems to make no argument.")
    ] = False,
    backend: Backend = "auto",
    device: Device = None,
    threads: Threads = None,
) -> None:
    """Show what changed between two drafts, and what that did to the argument."""
    from claimgraph.drafts.job import ComparingJob
    from claimgraph.inputs.options import ReadOptions

    options = ReadOptions(text_column, id_column, separator, encoding)
    loading = {"backend": backend, "device": device, "threads": threads}
    job = ComparingJob(old, new, options, model, loading, always_mark, corrections, with_progress)
    if not job.write(format, output or [], overwrite):
        raise typer.Exit(1)

"""`claimgraph parse`, `convert`, `wording` and `demo`: the commands that give graphs and reports."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import (
    Backend,
    Device,
    FormatName,
    Model,
    OutputPaths,
    Overwrite,
    Threads,
    WordingFile,
    end_batch,
    with_progress,
)
from claimgraph.errors import UsageError, require

_INPUTS_HELP = (
    "Essays, such as txt, docx or PDF; tables, such as CSV or xlsx; folders or zips of them; or - for standard input."
)


def parse(
    inputs: Annotated[list[Path] | None, typer.Argument(help=_INPUTS_HELP, readable=False)] = None,
    model: Model = "small",
    format: FormatName = None,
    output: OutputPaths = None,
    overwrite: Overwrite = False,
    text_column: Annotated[str | None, typer.Option(help="A table's column of essays, if it is not obvious.")] = None,
    id_column: Annotated[str | None, typer.Option(help="A table's column of ids. The default is one named id.")] = None,
    keep_column: Annotated[
        list[str] | None,
        typer.Option(help="Keep only this column of a table in the summary, and put it in JSON. It may repeat."),
    ] = None,
    prompt_column: Annotated[str | None, typer.Option(help="A table's column of each row's own --prompt.")] = None,
    separator: Annotated[str | None, typer.Option(help="Between the cells of CSV: a character, or tab.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of text that is neither Unicode nor Windows-1252.")] = None,
    prompt: Annotated[
        str | None, typer.Option(help="The task that the writers were set, for EDU-AP. The default is each title.")
    ] = None,
    always_mark: Annotated[
        bool,
        typer.Option("--always-mark", help="Mark a text although it seems to make no argument, or not to be English."),
    ] = False,
    backend: Backend = "auto",
    device: Device = None,
    threads: Threads = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the interrupted job that wrote to -o.")] = False,
    wording: WordingFile = None,
) -> None:
    """Find the argument graph of each essay."""
    from claimgraph.inputs.options import ReadOptions
    from claimgraph.inputs.sources import STDIN, find_sources, is_batch
    from claimgraph.jobs.job import Job

    if not inputs and sys.stdin.isatty():
        raise UsageError("no essay was given. Name a file or a folder, or pipe the text in.")
    arguments, loading = inputs or [STDIN], {"backend": backend, "device": device, "threads": threads}
    options = ReadOptions(text_column, id_column, separator, encoding, prompt_column, keep_column or ())
    job = Job(find_sources(arguments), options, model, loading, prompt, always_mark, wording=wording)
    if output or not sys.stdout.isatty():
        job = replace(job, progress=with_progress)
    end_batch(job.write(format, output or [], is_batch(arguments), overwrite, resume))


def convert(
    input: Annotated[
        Path, typer.Argument(help="Graph JSON, brat, CoNLL, MRP or a Label Studio export: a file or a folder.")
    ],
    format: FormatName = None,
    output: OutputPaths = None,
    overwrite: Overwrite = False,
    wording: WordingFile = None,
) -> None:
    """Write annotated essays in another format, or as a report. No model is run."""
    from claimgraph.jobs import job

    end_batch(job.convert(input, format, output or [], overwrite, wording))


def wording(
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")] = Path("wording.txt"),
    overwrite: Overwrite = False,
) -> None:
    """Write what the comments in returned essays say to a text file, for you to change."""
    from claimgraph.overwriting import Guard
    from claimgraph.report.handback.wording import DEFAULT_FILE

    with Guard(overwrite=overwrite).opened(output) as stream:
        stream.write(DEFAULT_FILE.read_text(encoding="utf-8"))
    print(f"Change {output} in a text editor. Then add --wording {output} to claimgraph demo, parse or convert.")


def demo(
    model: Model = "small",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The default is 7860, or the next that is free.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(help="Write the demo to this new folder as a Space, for `claimgraph push`.")
    ] = None,
    device: Device = None,
    corrections: Annotated[Path, typer.Option(help="The folder that your corrections go in.")] = Path("corrections"),
    wording: WordingFile = None,
) -> None:
    """Serve a page, to this computer only, where you can paste an essay or upload a class's files."""
    require("gradio", "the demo")
    if export:
        from claimgraph.demo.server import export_space

        export_space(model, export)
        print(f"The Space is in {export}. Publish it with: claimgraph push {export} OWNER/NAME")
        return
    from claimgraph.demo.server import serve

    serve(model, device=device, port=port, corrections=corrections, wording=wording)

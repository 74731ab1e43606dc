"""`claimgraph parse`, `convert` and `demo`: the commands that give graphs and reports."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import (
    Backend,
    Device,
    FormatName,
    Model,
    OutputPaths,
    Threads,
    noting_failures,
    with_progress,
    write_batch,
)
from claimgraph.errors import UsageError, require, without_failures
from claimgraph.formats.overwriting import is_predicted
from claimgraph.formats.reading import files_of, read_graphs
from claimgraph.inputs.essays import count_essays, read_essays
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.readers import TABLES
from claimgraph.inputs.sources import STDIN, find_sources, is_batch
from claimgraph.inputs.submission import Essay
from claimgraph.model_code.graph import Graph
from claimgraph.report.outputs import Output

_SAMPLE_GRAPHS = 100  # that tell predictions from annotations
_INPUTS_HELP = (
    "txt, md, docx, PDF, CSV, TSV, xlsx, JSON Lines or Parquet files, folders or zips of them, or - for standard input."
)


def parse(
    inputs: Annotated[list[Path] | None, typer.Argument(help=_INPUTS_HELP, readable=False)] = None,
    model: Model = "small",
    format: FormatName = None,
    output: OutputPaths = None,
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
) -> None:
    """Find the argument graph of each essay."""
    if not inputs and sys.stdin.isatty():
        raise UsageError("no essay was given. Name a file or a folder, or pipe the text in.")
    arguments = inputs or [STDIN]
    separator = "\t" if separator in ("tab", "\\t") else separator
    options = ReadOptions(text_column, id_column, separator, encoding, prompt_column, tuple(keep_column or ()))
    targets = Output.several(format, output or [], is_batch(arguments))
    sources = find_sources(arguments)
    if options.needs_table and not any(source.is_table for source in sources):
        raise UsageError(f"columns belong to a table, and no input is one. A table's name ends in {', '.join(TABLES)}.")
    folder = Path(model).expanduser()
    model_files = [*folder.glob("*.safetensors"), *folder.glob("*.json")]
    paths = {source.path for source in sources if not source.is_skipped}
    for target in targets:
        target.check([*paths, *model_files], is_predicted=True)

    def parsed(essays: Iterator[Essay]) -> Iterator[Graph]:
        for essay in essays:
            if not essay.is_read:  # a mistyped name fails before the model is loaded
                yield essay.named()
                continue
            from claimgraph.inference.essays import parse_essays
            from claimgraph.inference.parser import load

            parser = load(model, backend=backend, device=device, threads=threads)
            yield from parse_essays(parser, chain([essay], essays), prompt, always_mark)

    failures: list[str] = []
    essays = noting_failures(read_essays(sources, options), failures)
    total = partial(count_essays, sources, options)
    targets.sort(key=lambda target: not target.is_stored)
    if targets[0].path and targets[0].is_stored:
        from claimgraph.cli.jobs import journal_for, run_job

        journal = journal_for(targets[0].path, sources, options, model, backend, prompt, always_mark)
        run_job(journal, targets, essays, failures, parsed, total, resume=resume)
    elif resume or int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise UsageError("only a job that writes to a file can resume, or run in several processes. Name one with -o.")
    else:
        wanted = bool(targets[0].path) or not sys.stdout.isatty()
        write_batch(iter(with_progress(parsed(essays), total, wanted=wanted)), targets, failures, is_predicted=True)


def convert(
    input: Annotated[
        Path, typer.Argument(help="Graph JSON, brat, CoNLL, MRP or a Label Studio export: a file or a folder.")
    ],
    format: FormatName = None,
    output: OutputPaths = None,
) -> None:
    """Write annotated essays in another format, or as a report. No model is run."""
    targets = Output.several(format, output or [], input.is_dir())
    items = read_graphs(input)
    start = list(islice(items, _SAMPLE_GRAPHS))
    marked = [item for item in start if isinstance(item, Graph) and (item.components or item.elements)]
    predicted = any(is_predicted(graph.to_dict()) for graph in marked)
    targets = [replace(target, is_batch=target.is_batch or len(start) > 1) for target in targets]
    for target in targets:
        target.check(files_of([input]), is_predicted=predicted)
    failures: list[str] = []
    write_batch(without_failures(chain(start, items), failures), targets, failures, is_predicted=predicted)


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
) -> None:
    """Serve a page, to this computer only, where you can paste an essay or upload a class's files."""
    require("gradio", "the demo")
    if export:
        from claimgraph.demo.server import export_space

        export_space(model, export)
        print(f"The Space is in {export}. Publish it with: claimgraph push {export} OWNER/NAME")
        return
    from claimgraph.demo.server import serve

    serve(model, device=device, port=port, corrections=corrections)

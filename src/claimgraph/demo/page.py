"""The demo's page: parse what was pasted or uploaded, show the report, and make a file of the graphs."""

import logging
import shutil
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from html import escape
from itertools import islice
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import gradio as gr

from claimgraph.errors import ClaimgraphError
from claimgraph.inference.essays import parse_essays
from claimgraph.inference.parser import Parser
from claimgraph.inputs.essays import SUFFIXES, read_essays
from claimgraph.inputs.sources import ReadOptions, find_sources
from claimgraph.model_code.graph import Graph
from claimgraph.report.html import framed_report
from claimgraph.report.outputs import FORMATS, Output
from claimgraph.text import MAX_CHARACTERS, too_long

MAX_ESSAYS = 500  # the page holds the whole report
_INTRODUCTION = "# claimgraph\nSee the thesis, the elements and the argument map of a persuasive essay."
_HOUR = 3600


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
    with _warnings() as warnings:
        essays = list(islice(read_essays(find_sources(paths, SUFFIXES, are_uploads=True), options), MAX_ESSAYS + 1))
    if len(essays) > MAX_ESSAYS:
        return Batch(failures=[f"This page takes up to {MAX_ESSAYS} essays. For more, use `claimgraph parse`."])
    failures = [str(essay.origin.problem) for essay in essays if essay.origin.state == "failed"]
    graphs = list(parse_essays(parser, essays)) if any(essay.is_read for essay in essays) else []
    return Batch(graphs, failures, warnings)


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


def build_page(parser: Parser, downloads: Path) -> gr.Blocks:
    """Files to download are made below `downloads`."""
    with gr.Blocks(title="claimgraph", analytics_enabled=False, delete_cache=(_HOUR, _HOUR)) as page:
        batch = gr.State(Batch())
        gr.Markdown(_INTRODUCTION)
        with gr.Tab("Paste an essay"):
            text = gr.Textbox(label="Essay", lines=8, max_lines=16, placeholder="A title, then the paragraphs")
            read_text = gr.Button("Show the argument", variant="primary")
        with gr.Tab("Upload files"):
            files = gr.File(label="Word, PDF, text, or a table with an essay in each row", file_count="multiple")
            with gr.Row():
                text_column = gr.Textbox(label="Column of essays (--text-column)", placeholder="Only if asked for")
                id_column = gr.Textbox(label="Column of names (--id-column)", placeholder="Optional")
            read_files = gr.Button("Show the arguments", variant="primary")
        messages = gr.HTML(elem_id="messages")
        with gr.Row(visible=False) as saving:
            format = gr.Dropdown(list(FORMATS), value="html", label="Format to download")
            download = gr.File(label="Download", interactive=False)
        notes = gr.HTML()
        report = gr.HTML()

        def shown(result: Batch) -> tuple[Any, ...]:
            frame = framed_report(result.graphs, result.failures) if result.graphs else ""
            lines = result.warnings if result.graphs else result.failures  # a report lists its own failures
            return result, _listed(lines), frame, gr.Row(visible=bool(result.graphs))

        def from_text(essay: str | None) -> tuple[Any, ...]:
            return shown(parse_text(parser, essay) if essay else Batch(failures=["Paste an essay first."]))

        def from_files(paths: list[str] | None, texts: str | None, ids: str | None) -> tuple[Any, ...]:
            if not paths:
                return shown(Batch(failures=["Upload a file first."]))
            return shown(parse_files(parser, list(map(Path, paths)), ReadOptions(texts or None, ids or None)))

        def saved(result: Batch, name: str) -> tuple[str | None, str]:
            if not result.graphs:
                return None, ""
            path, lines = save_download(result, name, Path(mkdtemp(dir=downloads)))
            return str(path), _listed(lines)

        outputs, one_at_a_time = [batch, messages, report, saving], {"concurrency_id": "model"}
        for event in (
            read_text.click(from_text, text, outputs, **one_at_a_time),
            read_files.click(from_files, [files, text_column, id_column], outputs, **one_at_a_time),
        ):
            event.then(saved, [batch, format], [download, notes])
        format.change(saved, [batch, format], [download, notes])
    return page


def _listed(lines: Sequence[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)

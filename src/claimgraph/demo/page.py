"""The demo's page."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import gradio as gr

from claimgraph.demo.work import Batch, parse_files, parse_text, save_download
from claimgraph.inference.parser import Parser
from claimgraph.inputs.sources import ReadOptions
from claimgraph.report.html import framed_report
from claimgraph.report.outputs import FORMATS

_INTRODUCTION = "# claimgraph\nSee the thesis, the elements and the argument map of a persuasive essay."
_HOUR = 3600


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

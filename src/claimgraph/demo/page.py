"""The demo's page: take what was pasted or uploaded, show its report, and offer the downloads."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr

from claimgraph.demo.batches import (
    GRADEBOOK,
    Batch,
    OpenBatch,
    OpenBatches,
    columns_of,
    parse_files,
    parse_text,
    save_download,
)
from claimgraph.errors import ClaimgraphError
from claimgraph.inference.parser import Parser
from claimgraph.inputs.columns import shown
from claimgraph.inputs.sources import ReadOptions
from claimgraph.report.html import framed_report
from claimgraph.report.outputs import FORMATS

HEAD = """<style>
.html-container { padding: 0 !important; }
a.file-link { display: inline-block; margin: 0 .5rem .4rem 0; padding: .5rem .9rem !important; border: 1px solid; }
#messages p { margin: 0 0 .3rem; padding-left: .6rem; border-left: 3px solid #b7791f; overflow-wrap: anywhere; }
button:focus-visible { outline: 2px solid var(--body-text-color) !important; outline-offset: 1px; }
@media (max-width: 46rem) { .main.app { padding: .5rem !important; } }
</style>"""
_INTRODUCTION = "# claimgraph\nSee how each essay builds its argument, and correct what the model gets wrong."
_HOUR = 3600
_FLAGS = {"with --text-column": 'as the "Column of essays"', "with --id-column": 'as the "Column of names"'}
# The address names the open batch, so that it is there again after a reload, or after Back from a later one.
_LEAVE_ADDRESS = """() => {
  const address = new URL(location);
  address.hash = "";
  address.searchParams.delete("class");
  history[address.search === location.search ? "replaceState" : "pushState"](null, "", address);
  window.shownSearch = location.search;
}"""
_NAME_IN_ADDRESS = """(key) => {
  const address = new URL(location);
  if (key) address.searchParams.set("class", key);
  history.replaceState(history.state, "", address);
  window.shownSearch = location.search;
}"""
_FOLLOW_ADDRESS = """() => {
  window.shownSearch = location.search;
  addEventListener("popstate", () => location.search !== window.shownSearch && location.reload());
}"""


def build_page(parser: Parser, batches: OpenBatches) -> gr.Blocks:
    with gr.Blocks(title="claimgraph", analytics_enabled=False, delete_cache=(_HOUR, _HOUR)) as page:
        key = gr.Textbox(visible=False)
        gr.Markdown(_INTRODUCTION)
        with gr.Tab("Paste an essay"):
            text = gr.Textbox(label="Essay", lines=8, max_lines=16, placeholder="A title, then the paragraphs")
            read_text = gr.Button("Show the argument", variant="primary")
        with gr.Tab("Upload files"):
            files = gr.File(label="Essays, a zip of them, or a spreadsheet", file_count="multiple", height=200)
            with gr.Row(visible=False) as choosing:
                text_column, id_column = (
                    gr.Dropdown([], label=label, allow_custom_value=True)
                    for label in ("Column of essays", "Column of names")
                )
            read_files = gr.Button("Show the arguments", variant="primary")
        messages = gr.HTML(elem_id="messages")
        with gr.Column(visible=False) as saving:
            downloads = gr.HTML()
            with gr.Accordion("Other formats", open=False):
                format = gr.Dropdown(list(FORMATS), value="json", label="Format to download")
                other_download = gr.HTML()
        report = gr.HTML()
        outputs = [key, messages, saving, downloads, report]

        def failed(lines: Sequence[str]) -> tuple[Any, ...]:
            return "", _listed(lines), gr.Column(visible=False), "", ""

        def on_show(opened: OpenBatch) -> tuple[Any, ...]:
            batch, correcting = opened.current()
            links = _link(opened, GRADEBOOK, "the gradebook (Excel)") + _link(opened, "html", "the report")
            frame = framed_report(batch.graphs, batch.failures, correcting)
            return opened.key, _listed(batch.warnings), gr.Column(visible=True), links, frame

        def newly_shown(batch: Batch) -> tuple[Any, ...]:
            return on_show(batches.add(batch)) if batch.graphs else failed(batch.failures)

        def from_text(essay: str | None) -> tuple[Any, ...]:
            return (
                newly_shown(parse_text(parser, essay)) if essay and essay.strip() else failed(["Paste an essay first."])
            )

        def from_files(paths: list[str] | None, texts: str | None, ids: str | None) -> tuple[Any, ...]:
            if not paths:
                return failed(["Upload a file first."])
            return newly_shown(parse_files(parser, list(map(Path, paths)), ReadOptions(texts or None, ids or None)))

        def from_address(request: gr.Request) -> tuple[Any, ...]:
            try:
                return on_show(batches.get(wanted)) if (wanted := request.query_params.get("class")) else failed([])
            except ClaimgraphError as error:
                return failed([str(error)])

        def saved(wanted: str, name: str) -> str:
            """The file is made here for its notes, and again when its link is clicked."""
            try:
                with TemporaryDirectory(dir=batches.temporary) as folder:
                    opened = batches.get(wanted)
                    path, notes = save_download(opened.current()[0], name, Path(folder))
            except ClaimgraphError as error:
                return _listed([str(error)] if wanted else [])
            return _link(opened, name, path.name) + _listed(notes)

        def broken() -> tuple[Any, ...]:
            return failed(["Something went wrong, and the demo's terminal says what. Try again, with fewer files."])

        files.change(_column_choices, files, [choosing, text_column, id_column], api_visibility="private")
        one_at_a_time: dict[str, Any] = {"concurrency_id": "model", "show_progress_on": messages}
        for event in (
            read_text.click(from_text, text, outputs, **one_at_a_time),
            read_files.click(from_files, [files, text_column, id_column], outputs, **one_at_a_time),
        ):
            event.failure(broken, None, outputs, api_visibility="private")
            event.success(None, key, js=_NAME_IN_ADDRESS)
        gr.on([read_text.click, read_files.click], None, js=_LEAVE_ADDRESS)
        page.load(None, js=_FOLLOW_ADDRESS)
        page.load(from_address, None, outputs, api_visibility="private", show_progress="hidden")
        gr.on([key.change, format.change], saved, [key, format], other_download, trigger_mode="always_last")
    return page


def _column_choices(paths: list[str] | None) -> tuple[Any, ...]:
    """The columns of the uploaded tables, with the likely ones first. One that is plainly right is chosen."""
    tables = columns_of(list(map(Path, paths or [])))
    likely = [*dict.fromkeys(name for table in tables for name in table.candidates)]
    names = [*dict.fromkeys([*likely, *(name for table in tables for name in table.names)])]
    choices = [(shown(name), name) for name in names]
    is_unclear = any(len(table.candidates) > 1 for table in tables) or not likely
    advice = "Choose the one that holds the essays." if is_unclear else "Change it if the essays are in another."
    return (
        gr.Row(visible=bool(tables)),
        gr.Dropdown(choices, value=likely[0] if len(likely) == 1 else None, info=advice),
        gr.Dropdown([("", ""), *choices], value="", info="Only if the report does not show the names."),
    )


def _link(opened: OpenBatch, format: str, name: str) -> str:
    return f'<a class="file-link" href="{opened.address}/download/{format}" download>Download {escape(name)}</a>'


def _listed(lines: Sequence[str]) -> str:
    """Where a message names a flag, it names the page's field instead."""
    lines = [re.sub("|".join(_FLAGS), lambda flag: _FLAGS[flag[0]], line) for line in lines]
    return "".join(f'<p role="status">{escape(line)}</p>' for line in lines)

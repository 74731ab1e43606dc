"""The demo's first page: take what was pasted or uploaded, and lead to its report, which is a page of its own."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from claimgraph.demo.batches import ID_COLUMN, TEXT_COLUMN, OpenBatches, Results, parse_files, parse_text, tables_of
from claimgraph.demo.drafts import SINCE, DraftsTab
from claimgraph.demo.learning import learning_tab
from claimgraph.errors import ClaimgraphError
from claimgraph.inference.parser import Parser
from claimgraph.inputs.columns import shown
from claimgraph.inputs.essays import Columns
from claimgraph.inputs.options import ReadOptions

HEAD = """<style>
.main.app { max-width: 56rem !important; margin: 0 auto; }
.html-container { padding: 0 !important; }
#messages { min-height: 4rem; }
#messages p { margin: 0 0 .3rem; padding-left: .6rem; border-left: 3px solid #b7791f; overflow-wrap: anywhere; }
button:focus-visible { outline: 2px solid var(--body-text-color) !important; outline-offset: 1px; }
@media (max-width: 46rem) {
  .main.app { padding: .5rem !important; }
  button.primary, [role=tab], .tab-wrapper, .tab-container { min-height: 44px; }
}
</style>"""
_INTRODUCTION = "# claimgraph\nSee how each essay builds its argument, and correct what the model gets wrong."
_HOUR = 3600
_BROKEN = "Something went wrong, and the demo's terminal says what. Try again, with fewer files."
_SHOW_PROGRESS = """() => document.getElementById("messages").scrollIntoView({ block: "nearest" })"""
# This page's address names the batch too, so that a pasted essay is there to edit after Back.
_OPEN_REPORT = """(key) => {
  if (!key) return;
  history.replaceState(null, "", `?class=${key}`);
  location.assign(`classes/${key}/`);
}"""


def build_page(parser: Parser, batches: OpenBatches, model: str, device: str | None) -> gr.Blocks:
    def opened(batch: Results) -> tuple[str, str]:
        return (batches.add(batch).key, "") if batch.graphs else ("", _listed(batch.failures))

    def from_text(essay: str | None) -> tuple[str, str]:
        return opened(parse_text(parser, essay) if essay and essay.strip() else Results([], ["Paste an essay first."]))

    def from_files(paths: list[Path], tables: dict[str, list[Columns]], *columns: str | None) -> tuple[str, str]:
        """`columns` are the two that were chosen for each table."""
        (progress := gr.Progress())(0, desc="Reading the files")
        chosen = {
            name: ReadOptions(None if texts == _plain_choice(sheets) else texts, ids or None)
            for (name, sheets), texts, ids in zip(tables.items(), columns[::2], columns[1::2], strict=True)
        }
        return opened(parse_files(parser, paths, chosen, lambda *done: progress(done, unit="essays")))

    def from_address(request: gr.Request) -> tuple[Any, ...]:
        """Back from a report: its pasted essay, or the tab for the next upload."""
        wanted = request.query_params.get("class", "").split(SINCE)
        try:
            batch, *earlier = [batches.get(key).predicted if key else None for key in wanted]
        except ClaimgraphError as error:
            return gr.skip(), gr.skip(), _listed([str(error)])
        if earlier:
            return gr.skip(), gr.Tabs(selected="drafts"), ""
        if batch and batch.is_pasted:
            return batch.graphs[0].text, gr.skip(), ""
        return gr.skip(), gr.Tabs(selected="upload") if batch else gr.skip(), ""

    def on_click(button: gr.Button, parse: Callable[..., tuple[str, str]], inputs: list[Any]) -> None:
        """One batch is parsed at a time."""
        event = button.click(parse, inputs, [key, messages], concurrency_id="model", show_progress_on=messages)
        button.click(None, js=_SHOW_PROGRESS)
        event.failure(lambda: _listed([_BROKEN]), None, messages, api_visibility="private")
        event.success(None, key, js=_OPEN_REPORT)

    with gr.Blocks(title="claimgraph", analytics_enabled=False, delete_cache=(_HOUR, _HOUR)) as page:
        key = gr.Textbox(visible=False)
        gr.Markdown(_INTRODUCTION)
        with gr.Tabs() as tabs:
            with gr.Tab("Paste an essay", id="paste"):
                text = gr.Textbox(label="Essay", lines=8, max_lines=16, placeholder="A title, then the paragraphs")
                read_text = gr.Button("Show the argument", variant="primary")
            with gr.Tab("Upload files", id="upload"):
                files = gr.File(label="Essays, a zip of them, or spreadsheets", file_count="multiple", height=200)

                @gr.render(files, triggers=[files.change], show_progress="minimal")
                def offer(uploads: list[str] | None) -> None:
                    """The button comes with the choices, so it cannot be pressed before them."""
                    if paths := list(map(Path, uploads or [])):
                        tables = tables_of(paths)
                        lists = [own for table in tables.items() for own in _offer_columns(*table)]
                        button = gr.Button("Show the arguments", variant="primary")
                        on_click(button, lambda *columns: from_files(paths, tables, *columns), lists)

            drafts = gr.Tab("Compare drafts", id="drafts")
            if batches.lasting:
                learning_tab(batches.lasting.folder, model, device)

        messages = gr.HTML(elem_id="messages")
        with drafts:
            DraftsTab(opened, from_text, from_files, _offer_columns, on_click).build()
        on_click(read_text, from_text, [text])
        page.load(from_address, None, [text, tabs, messages], api_visibility="private", show_progress="hidden")
    return page


def _offer_columns(name: str, sheets: Sequence[Columns]) -> list[gr.Dropdown]:
    """Two lists of a table's columns. The likely ones come first, and one that is plainly right is chosen."""
    names = [
        *(name for sheet in sheets for name in sheet.candidates),
        *(name for sheet in sheets for name in sheet.names),
    ]
    columns, plain = [(shown(column), column) for column in dict.fromkeys(names)], _plain_choice(sheets)
    advice = "Change it if the essays are in another." if plain else "Choose the one that holds the essays."
    with gr.Row():
        return [
            gr.Dropdown(columns, value=plain, label=f"{TEXT_COLUMN} in {name}", info=advice),
            gr.Dropdown(
                [("", ""), *columns],
                value="",
                label=f"{ID_COLUMN} in {name}",
                info="Only if the report lacks the names.",
            ),
        ]


def _plain_choice(sheets: Sequence[Columns]) -> str | None:
    likely = {column for sheet in sheets for column in sheet.candidates}
    return likely.pop() if len(likely) == 1 else None


def _listed(lines: Sequence[str]) -> str:
    return "".join(f'<p role="status">{escape(line)}</p>' for line in lines)

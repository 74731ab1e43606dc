"""The demo's comparison of two drafts: its tab, and its page, which has the corrections of both."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal
from urllib.parse import quote

import gradio as gr
from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from claimgraph.demo.batches import MAX_ESSAYS, OpenBatches, Results, tables_of
from claimgraph.drafts.classes import Student, compare_classes, holds_graphs, stored_essays
from claimgraph.drafts.outputs import FORMATS, Output
from claimgraph.drafts.page import write_drafts
from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.essays import Columns
from claimgraph.overwriting import Guard
from claimgraph.report.students import with_students

SINCE = "/since/"  # between the keys of the new drafts and the old ones
_NOT_CACHED = {"Cache-Control": "no-store"}
_DOWNLOADS = {"Download the workbook": "xlsx", "Download this page": "html", "Download JSON Lines": "jsonl"}

Opened = tuple[str, str]  # a batch's key, or else the messages that say why there is none


@dataclass(frozen=True)
class DraftsTab:
    """It takes each side as the other tabs take essays, with the first page's own functions."""

    opened: Callable[[Results], Opened]
    from_text: Callable[[str | None], Opened]
    from_files: Callable[..., Opened]
    offer_columns: Callable[[str, list[Columns]], list[gr.Dropdown]]
    on_click: Callable[[gr.Button, Callable[..., Opened], list[Any]], None]

    def build(self) -> None:
        gr.Markdown("Give two essays, or two classes. Your corrections of the old drafts carry over.")
        with gr.Row():
            files = [
                gr.File(label=f"{age} drafts", file_count="multiple", height=200, elem_id=f"{age.lower()}-drafts")
                for age in ("Old", "New")
            ]

        @gr.render(files, triggers=[own.change for own in files], show_progress="minimal")
        def offer(old: list[str] | None, new: list[str] | None) -> None:
            if old and new:
                (from_old, old_lists), (from_new, new_lists) = self._side("old", old), self._side("new", new)
                cut = len(old_lists)
                self.on_click(
                    gr.Button("Show what changed", variant="primary"),
                    lambda *chosen: _both(partial(from_old, *chosen[:cut]), partial(from_new, *chosen[cut:])),
                    [*old_lists, *new_lists],
                )

        with gr.Accordion("Or paste two drafts", open=False):
            with gr.Row():
                texts = [gr.Textbox(label=f"{age} draft", lines=8, max_lines=16) for age in ("Old", "New")]
            button = gr.Button("Compare these two", variant="primary")
        self.on_click(button, lambda old, new: _both(partial(self.from_text, old), partial(self.from_text, new)), texts)

    def _side(self, age: str, uploads: list[str]) -> tuple[Callable[..., Opened], list[gr.Dropdown]]:
        """What opens one side's files, and the lists of columns whose choices that takes."""
        paths = list(map(Path, uploads))
        if all(map(holds_graphs, paths)):
            return lambda: self.opened(_stored(paths)), []
        tables = tables_of(paths)
        lists = [own for name, sheets in tables.items() for own in self.offer_columns(f"{name} ({age})", sheets)]
        return partial(self.from_files, paths, tables), lists


def _both(open_old: Callable[[], Opened], open_new: Callable[[], Opened]) -> Opened:
    old, messages = open_old()
    new, messages = open_new() if old else ("", messages)
    return new and f"{new}{SINCE}{old}", messages


def _stored(paths: list[Path]) -> Results:
    """Messages name no temporary folder."""
    essays = [
        replace(essay, problem=essay.problem and essay.problem.replace(str(path), path.name))
        for path in paths
        for essay in stored_essays(path)
    ]
    if len(essays) > MAX_ESSAYS:
        return Results(failures=[f"This page takes up to {MAX_ESSAYS} essays. For more, use `claimgraph compare`."])
    failures = [essay.problem for essay in essays if essay.problem]
    return Results(list(with_students(essays)) if len(failures) < len(essays) else [], failures)


def drafts_routes(batches: OpenBatches) -> list[Any]:
    """If a batch is no longer open, each leads to the first page, which says so."""
    router = APIRouter(prefix=f"/classes/{{new}}{SINCE}{{old}}")

    def compared(old: str, new: str) -> tuple[list[Student], list[Results]] | None:
        try:
            sides = [batches.get(key).current() for key in (old, new)]
        except ClaimgraphError:
            return None
        return compare_classes(sides[0].graphs, sides[1].graphs, are_files=True), sides

    def back(old: str, new: str) -> str:
        return f"../../../../?class={quote(new + SINCE + old)}"

    @router.get("/")
    def changes(old: str, new: str) -> Response:
        if not (found := compared(old, new)):
            return RedirectResponse(back(old, new))
        (students, sides), page = found, io.StringIO()
        notes = [f" (notes on your files: {len(side.warnings)})" * bool(side.warnings) for side in sides]
        links = {
            "← Other essays": back(old, new),
            f"Report of the old drafts{notes[0]}": f"../../../{quote(old)}/",
            f"Report of the new drafts{notes[1]}": "report",
            **{words: f"changes.{suffix}" for words, suffix in _DOWNLOADS.items()},
        }
        write_drafts(students, page, indexed=len(students) > 1, links=links)
        return HTMLResponse(page.getvalue(), headers=_NOT_CACHED)

    @router.get("/report")
    def report(old: str, new: str) -> Response:
        """The new drafts, with the account that the comparison gives them, to correct and to hand back."""
        if not (found := compared(old, new)):
            return RedirectResponse(back(old, new))
        students, (_, fresh) = found
        carried = {(own.essay.id, own.essay.text): own.essay for own in students if own.comparison}
        graphs = [carried.get((essay.id, essay.text), essay) for essay in fresh.graphs]
        batch = replace(batches.get(new).predicted, graphs=graphs)
        return RedirectResponse(f"../../../{batches.add(batch).key}/", headers=_NOT_CACHED)

    @router.get("/changes.{suffix}")
    def download(old: str, new: str, suffix: Literal["xlsx", "html", "jsonl"]) -> Response:
        if not (found := compared(old, new)):
            return RedirectResponse(back(old, new))
        with TemporaryDirectory(dir=batches.temporary) as folder:
            path = Path(folder, f"changes.{suffix}")
            Output(FORMATS[path.suffix][0], path, Guard(is_temporary=True)).save(found[0], len(found[0]) > 1)
            headers = {"Content-Disposition": f'attachment; filename="{path.name}"'} | _NOT_CACHED
            return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")

    return router.routes

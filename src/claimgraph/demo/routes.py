"""The page of results, and what it asks for: to save a correction, and a download that has every correction."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel

from claimgraph.corrections.editing import confirmed, corrected, pointed
from claimgraph.corrections.notes import noted
from claimgraph.corrections.saved import current
from claimgraph.demo.batches import OpenBatches, save_download
from claimgraph.errors import ClaimgraphError
from claimgraph.inference.parser import Parser
from claimgraph.model_code.graph import Graph, TeacherNote
from claimgraph.model_code.scheme import Scheme
from claimgraph.report.formats import DOCX, FORMATS
from claimgraph.report.handback.wording import read_wording
from claimgraph.report.html import Correcting, write_report
from claimgraph.report.marked_text import Label

_UNSAVED = "Changed. This page keeps it only for a while: download the format json to keep your corrections."
_NOT_CACHED = {"Cache-Control": "no-store"}

Grain = Literal["elements", "graph"]


class Change(BaseModel):
    """`start`, `end` and `target` are offsets. `receipt` is that of the page's last change to the essay.

    A `note` takes the place of the one that it `replaces`.
    """

    action: Literal["mark", "point", "confirm", "undo", "anyway", "note"]
    grain: Grain = "elements"
    grains: list[Grain] = []
    start: int = 0
    end: int = 0
    target: int = 0
    label: Label | None = None
    note: str = ""
    replaces: TeacherNote | None = None
    receipt: str | None = None

    def applied(self, scheme: Scheme, graph: Graph) -> Graph:
        if self.action == "confirm":
            return confirmed(graph, scheme, self.grains)
        if self.action == "note":
            return noted(graph, self.start, self.end, self.note, self.replaces)
        if self.action == "point":
            return pointed(graph, scheme, self.start, self.target)
        return corrected(graph, scheme, self.grain, self.start, self.end, self.label)


def routes(parser: Parser, batches: OpenBatches, wording: Path | None = None) -> list[Any]:
    """The file of `wording` is read each time, so that a change to it needs no restart."""
    router = APIRouter(prefix="/classes/{key}")

    def correcting(messages: Sequence[str] = (), back: str = "") -> Correcting:
        try:
            return Correcting(parser._scheme, list(FORMATS), messages, back, read_wording(wording))
        except ClaimgraphError as error:
            return Correcting(parser._scheme, list(FORMATS), [str(error), *messages], back)

    @router.get("/")
    def report(key: str) -> Response:
        """If the batch is no longer open, the first page says so."""
        back, page = f"../../?class={quote(key)}", io.StringIO()
        try:
            batch = batches.get(key).current()
        except ClaimgraphError:
            return RedirectResponse(back)
        is_class = len(batch.graphs) > 1
        write_report(batch.graphs, page, indexed=is_class, correcting=correcting(batch.warnings, back))
        return HTMLResponse(page.getvalue(), headers=_NOT_CACHED)

    @router.post("/essays/{number}")
    def correct(key: str, number: int, change: Change) -> dict[str, str | None]:
        """Answers with a report of that one essay, from which the page takes the essay and its row."""
        with _explained():
            opened, index, receipt = batches.get(key), number - 1, None
            graphs, saved = opened.predicted.graphs, opened.saved
            if not 0 <= index < len(graphs) or (essay := graphs[index]).problem:
                raise ClaimgraphError(f"There is no essay {number} to correct. Reload the page.")
            if change.action == "anyway":
                receipt = opened.mark_anyway(index, parser)
                message = "It is marked now. The marks are saved once you correct or approve them."
            elif change.action == "undo":
                opened.undo(index, change.receipt)
                message = "The last change is undone."
            else:
                receipt = saved.change(essay, saved.places(graphs)[index], partial(change.applied, parser._scheme))
                message = f"Saved in {saved.folder}." if batches.lasting else _UNSAVED
            graph, page = current(graphs[index], saved.places(graphs)[index]), io.StringIO()
            write_report([graph], page, indexed=True, correcting=correcting())
        return {"page": page.getvalue(), "message": message, "receipt": receipt}

    @router.get("/download/{format}")
    def download(key: str, format: str) -> Response:
        with _explained(), TemporaryDirectory(dir=batches.temporary) as folder:
            words = read_wording(wording) if format == DOCX.name else None
            path, notes = save_download(batches.get(key).current(), format, Path(folder), words)
            headers = {
                "Content-Disposition": f'attachment; filename="{path.name}"',
                "Claimgraph-Notes": quote(" ".join(dict.fromkeys(notes))[:2000], errors="replace"),
            }
            return Response(path.read_bytes(), headers=headers | _NOT_CACHED, media_type="application/octet-stream")

    return router.routes


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ClaimgraphError as error:
        raise HTTPException(400, str(error)) from None
    except OSError as error:
        cause = f"{error.filename or 'A file'} cannot be written: {error.strerror or error}."
        raise HTTPException(500, f"{cause} Check its folder's permissions and the free space.") from None

"""What the browser asks for beside Gradio's page: to save a correction, and a download that has every correction."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel

from claimgraph.demo.batches import OpenBatches, save_download
from claimgraph.demo.corrections import confirmed, corrected
from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Scheme
from claimgraph.report.html import write_report
from claimgraph.report.marked_text import Label

_UNSAVED = "Changed. This page keeps it only for a while: download the format json to keep your corrections."


class Change(BaseModel):
    action: Literal["mark", "confirm", "undo"]
    reading: Literal["elements", "graph"]
    start: int = 0
    end: int = 0
    label: Label | None = None

    def applied(self, scheme: Scheme, graph: Graph) -> Graph:
        if self.action == "confirm":
            return confirmed(graph, self.reading)
        return corrected(graph, scheme, self.reading, self.start, self.end, self.label)


def routes(batches: OpenBatches) -> list[Any]:
    router = APIRouter(prefix="/classes/{key}")

    @router.post("/essays/{number}")
    def correct(key: str, number: int, change: Change) -> dict[str, str]:
        """Answers with a report of that one essay, from which the page takes the essay and its row."""
        with _explained():
            opened = batches.get(key)
            predicted = dict(enumerate(opened.predicted.graphs, 1)).get(number)
            if not predicted or predicted.origin.problem:
                raise ClaimgraphError(f"There is no essay {number} to correct. Reload the page.")
            if change.action == "undo":
                opened.saved.undo(predicted)
                message = "The last change is undone."
            else:
                opened.saved.change(predicted, partial(change.applied, opened.scheme))
                message = f"Saved in {opened.saved.folder}." if batches.lasting else _UNSAVED
            (batch, correcting), page = opened.current([predicted]), io.StringIO()
            write_report(batch.graphs, page, indexed=True, correcting=correcting)
        return {"page": page.getvalue(), "message": message}

    @router.get("/download/{format}")
    def download(key: str, format: str) -> Response:
        with _explained(), TemporaryDirectory(dir=batches.temporary) as folder:
            path, _ = save_download(batches.get(key).current()[0], format, Path(folder))
            headers = {"Content-Disposition": f'attachment; filename="{path.name}"', "Cache-Control": "no-store"}
            return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")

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

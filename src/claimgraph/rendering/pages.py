"""An HTML page of essays: one file, with nothing to fetch, and an index if there are several."""

import base64
import hashlib
import re
import shutil
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from claimgraph.model_code.facts import is_unsure

_TEMPLATES = Path(__file__).parent / "templates"
_NOT_FOR_HTML = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_LINE_BREAK = re.compile("[\v\f\x1c-\x1f\x85]")


def write_page(
    template: str, views: Iterable[dict[str, Any]], stream: TextIO, *, indexed: bool, failures: Sequence[object] = ()
) -> None:
    """The template has the macros `essay`, `index` and `notice`. A view has a `summary`, which is its row of the index.

    The essays wait in a temporary file until the index above them is known. `failures` may grow until then.
    """
    macros: Any = _environment().get_template(template).module
    frame: Any = _environment().get_template("page.html").module
    rows = []
    with TemporaryFile("w+", encoding="utf-8", newline="") as essays:
        for number, view in enumerate(views, 1):
            rows.append(view["summary"])
            essays.write(frame.essay(number, view["summary"], macros.essay(view), indexed))
        style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        title = rows[0]["id"] or "essay" if len(rows) == 1 else f"{len(rows):,} essays"
        stream.write(frame.top(f"{macros.name}: {title}", Markup(style), Markup(script), digest, macros.notice()))
        if indexed:
            stream.write(frame.index(title, macros.index(rows), list(map(str, failures))))
        essays.seek(0)
        shutil.copyfileobj(essays, stream)
    stream.write(frame.bottom())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_showable,
    )
    environment.tests["unsure"] = is_unsure
    return environment


def _showable(value: object) -> object:
    return _NOT_FOR_HTML.sub("\ufffd", _LINE_BREAK.sub("\n", value)) if type(value) is str else value

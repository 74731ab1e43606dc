"""A table to be written, and what its writers share."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

FORMULA = re.compile(r"(?!-\d+([.,]\d+)?\Z)\s*[=+\-@]")  # a negative number is none
_WIDTHS = {"id": 24, "thesis": 60, "text": 60, "file": 40, "problem": 40}


class Tally(NamedTuple):
    """Names by question and answer, to be counted and drawn. Every question has the same answers, at most four."""

    title: str
    groups: Mapping[str, Mapping[str, Sequence[str]]]


class Sheet(NamedTuple):
    """`for_people` makes a workbook's further sheets, and it opens on the first. Other formats hold only this one."""

    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    title: str = "Essays"
    widths: Mapping[str, int] = _WIDTHS
    for_people: Callable[[], Sequence["Sheet | Tally"]] | None = None
    is_upright: bool = False  # on paper


def cell_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)

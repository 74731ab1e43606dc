"""Tables of any kind: find the header, and tell its rows from those of the essays."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count, islice
from textwrap import shorten
from typing import Any, NamedTuple, TypeVar

from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.submission import Note
from claimgraph.text import MAX_LINE_CHARACTERS

SAMPLE_ROWS = 100  # that a header, a separator and a column are chosen by
SAMPLE_CHARACTERS = 50_000  # of each cell in them
ESSAY_WORDS = 20  # a column whose cells are this long on average holds prose
_MAX_ROWS_ABOVE_HEADER = 10
_MAX_HEADER_ROWS = 3
_MAX_HEADING_WORDS = 40  # a longer cell is an essay, unless the cells beside it are headings
_USUAL_HEADING = re.compile(r"(student|user|first|last|full|sur)?(name|id)|student|email(address)?|timestamp")
_HEADING_WORD = re.compile(r"essay|text|answer|respon|content|body|draft|submi|prompt|question|name|\b(id|q\d)", re.I)
_SERIAL = re.compile(r"\d+|(?<= )[A-Z]$|[\w.]+(?=@)")  # what tells ids, dates, "Student A" or addresses apart
_DIGIT = re.compile(r"\d")
_ADD_HEADINGS = "If it is a student's, add a row of headings above it."

T = TypeVar("T")
Cells = Sequence[str]


class BadRow(ClaimgraphError):
    """A row that cannot be read. Its `cells`, by position or by column, are what could be, and may say whose it is."""

    def __init__(self, message: str, number: int, cells: Any = (), option: str | None = None) -> None:
        super().__init__(message, option)
        self.number, self.cells = number, cells


class Typed(str):
    """A workbook's number, date or truth value as text, which keeps the value to write it back as it was."""

    value: Any


GridRow = tuple[int, Cells] | BadRow  # a row's number and its cells


class Row(NamedTuple):
    """`number` is the one that a spreadsheet or an editor shows."""

    number: int
    cells: Mapping[str, Any]


class Table(NamedTuple):
    """A row that cannot be read stands in `rows` as its error. `notes` may grow while they are read."""

    columns: list[str]
    rows: Iterator[Row | BadRow]
    notes: list[Note]
    sheet: str | None = None  # tells the tables of one file apart


def first_of(items: Iterator[T], most: int = SAMPLE_ROWS) -> list[T]:
    """Take a sample, which ends early if its rows are huge."""
    sample, size = [], 0
    for item in islice(items, most):
        sample.append(item)
        if (size := size + len(str(item))) > 2 * MAX_LINE_CHARACTERS:
            break
    return sample


def grid_table(grid: Iterator[GridRow], name: str, notes: list[Note], *, is_delimited: bool) -> Table:
    """Skips blank rows, a title above the header, a survey's further header rows, and a header that is repeated.

    If the first row already holds an essay, there is no header, and the columns are named 1, 2 and so on.
    """
    grid = (row for row in grid if isinstance(row, BadRow) or any(cell.strip() for cell in row[1]))
    sample = first_of(grid)
    readable = [row for row in sample if not isinstance(row, BadRow)]
    if not readable:
        return Table([], (row for row in sample if isinstance(row, BadRow)), notes)
    top = _top_row([cells for _, cells in readable])
    first_number, first = readable[top]
    below = [cells for _, cells in readable[top + 1 :]]
    headers = [first, *_further_headers(first, below)] if _is_header(first, below) else []
    is_sure = len(headers) > 1 or _is_plain_header(first, below)
    if top:
        title = shorten("; ".join(" ".join(cells) for _, cells in readable[:top]), 100)
        skipped = f"{name}: all above row {first_number} ({title}) is skipped as a title."
        notes.append(Note(skipped, logging.INFO) if is_sure else Note(f"{skipped} {_ADD_HEADINGS}"))
    if len(headers) > 1:
        last = readable[top + len(headers) - 1][0]
        notes.append(Note(f"{name}: rows {first_number} to {last} are the header.", logging.INFO))
    elif headers and not is_sure:
        doubt = f"row {first_number} ({', '.join(first)}) is read as the header, but that is in doubt"
        notes.append(Note(f"{name}: {doubt}. {_ADD_HEADINGS}"))
    names = [" ".join(cell.split()).lstrip("\ufeff") for cell in first] if headers else []
    width = len(names) if headers and is_delimited else max(len(cells) for _, cells in readable[top:])
    columns = distinct_names([*names, *[""] * (width - len(names))])

    def rows() -> Iterator[Row | BadRow]:
        for row in chain(sample, grid):
            if isinstance(row, BadRow):
                yield BadRow(str(row), row.number, dict(zip(columns, row.cells, strict=False)), row.option)
                continue
            number, cells = row
            if number < first_number or cells in headers:
                continue
            if not is_delimited:
                more = map(str, count(len(columns) + 1))
                yield Row(number, dict.fromkeys(columns, "") | dict(zip(chain(columns, more), cells, strict=False)))
            elif any(cells[len(columns) :]):
                message = f"{name}, row {number} has {len(cells)} cells, and there are {len(columns)} columns."
                known = dict(zip(columns, cells, strict=False))
                yield BadRow(f"{message} Put each essay in double quotes.", number, known, "separator")
            else:
                yield Row(number, dict(zip(columns, cells, strict=False)))

    return Table(columns, rows(), notes)


def _filled(cells: Cells) -> int:
    """The first cell always counts, since pandas and R give their column of row numbers no name."""
    return 1 + sum(bool(cell.strip()) for cell in cells[1:])


def _longest(cells: Cells) -> int:
    return max(len(cell[:SAMPLE_CHARACTERS].split()) for cell in cells)


def _top_row(rows: list[Cells]) -> int:
    """The header or, without one, the first essay. Rows of a title fill fewer cells, and hold no essay."""
    candidates = rows[:_MAX_ROWS_ABOVE_HEADER]
    for index, cells in enumerate(candidates):
        if _longest(cells) >= _MAX_HEADING_WORDS:
            candidates = candidates[: max(1, index + _has_headings(cells, rows[index + 1 :]))]
            break
    usual = Counter(map(_filled, rows[::-1])).most_common(1)[0][0]
    enough = min(usual, max(map(_filled, candidates)))
    top = next(index for index, cells in enumerate(candidates) if _filled(cells) >= enough)
    # A header fills fewer cells too, if marks were typed in under no heading.
    above = [index for index in range(top) if _filled(rows[index]) > 1]
    return next((index for index in [top, *above] if _is_plain_header(rows[index], rows[index + 1 :])), top)


def _usual_length(rows: list[Cells]) -> float:
    return sum(map(_longest, rows)) / len(rows) if rows else 0


def _is_header(cells: Cells, below: list[Cells]) -> bool:
    is_short = _longest(cells) < min(_MAX_HEADING_WORDS, max(6, _usual_length(below) / 2))
    is_named = any(map(_HEADING_WORD.match, cells))
    return (is_short and (is_named or not _is_like(cells, below))) or _has_headings(cells, below)


def _is_plain_header(cells: Cells, below: list[Cells]) -> bool:
    return _has_headings(cells, below) or (_is_header(cells, below) and any(map(_HEADING_WORD.search, cells)))


def _is_like(cells: Cells, below: list[Cells]) -> bool:
    """Whether a cell is one of a series with all those below it, as a row's id is and a heading is not."""
    series = ([cell, *_column(below, index)] for index, cell in enumerate(cells) if _SERIAL.search(cell))
    return any(len(set(row)) > 1 and len({_SERIAL.sub("", cell[:100]) for cell in row}) == 1 for row in series)


def _has_headings(cells: Cells, below: list[Cells]) -> bool:
    """Whether a row is plainly a header, though one of its cells may be as long as a quiz's whole question."""
    if any(_USUAL_HEADING.fullmatch(name_key(cell)) and cell not in _column(below, n) for n, cell in enumerate(cells)):
        return True
    # One such cell may only say "absent" in a column of marks.
    return _words_above_numbers(cells, below) >= (1 if _longest(cells) < _usual_length(below) / 2 else 2)


def _column(rows: list[Cells], index: int) -> list[str]:
    return [cells[index] for cells in rows if index < len(cells) and cells[index].strip()]


def _words_above_numbers(cells: Cells, below: list[Cells]) -> int:
    """The number of cells with no digit, above a column whose cells all have one, as ids, dates and marks do."""
    columns = (_column(below, index) for index, cell in enumerate(cells) if cell.strip() and not _DIGIT.search(cell))
    return sum(
        bool(column) and all(map(_DIGIT.search, column)) and _longest(column) < ESSAY_WORDS for column in columns
    )


def _further_headers(header: Cells, below: list[Cells]) -> list[Cells]:
    """A survey tool adds rows that spell out the headings, or that give its own codes for them."""
    for length in range(min(_MAX_HEADER_ROWS - 1, len(below)), 0, -1):
        cells, rest = below[length - 1], below[length:]
        echoes = sum(
            bool(key := name_key(heading)) and key == name_key(cell) and cell not in _column(rest, index)
            for index, (heading, cell) in enumerate(zip(header, cells, strict=False))
        )
        is_spelled_out = length == 1 and echoes and echoes + _words_above_numbers(cells, rest) > 1
        is_qualtrics = all(cell.startswith('{"ImportId":') for cell in cells if cell)
        is_survey_monkey = not cells[0] and "Open-Ended Response" in cells
        if is_spelled_out or is_qualtrics or is_survey_monkey:
            return below[:length]
    return []


def distinct_names(names: list[str]) -> list[str]:
    """A column with no name is called by its number, and so is the second of one name."""
    found: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while not name or name in found:
            name = f"{name} {number}".strip()
        found[name] = None
    return list(found)


def find_column(wanted: str, columns: list[str]) -> str | None:
    """By its exact name, or else by one that differs only in case, spaces and punctuation."""
    alike = [column for column in columns if name_key(column) == name_key(wanted)]
    return wanted if wanted in columns else alike[0] if len(alike) == 1 else None


def name_key(column: str) -> str:
    return re.sub(r"[\W_]", "", column[:SAMPLE_CHARACTERS]).casefold()

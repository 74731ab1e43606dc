"""Tables of any kind: find the header, and the columns that hold the essays and their ids."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from claimgraph.errors import ClaimgraphError

SAMPLE_ROWS = 100  # that a header, a separator and a column are chosen by
ESSAY_WORDS = 20  # a column whose cells are this long on average holds prose
_MAX_ROWS_ABOVE_HEADER = 10
_MAX_HEADING_WORDS = 40  # a form's question may head a column
_SENTENCE_WORDS = 8
_TEXT_NAMES = {"text", "essay", "essays", "fulltext", "essaytext", "body", "content"}
_ID_NAMES = ["id", "essayid", "essayidcomp", "textid", "documentid", "docid"]

GridRow = tuple[int, Sequence[str]] | ClaimgraphError  # a row's number and its cells


class Row(NamedTuple):
    """`number` is the one that a spreadsheet or an editor shows."""

    number: int
    cells: Mapping[str, Any]


class Table(NamedTuple):
    """A row that cannot be read stands in `rows` as its error. `sheet` tells the tables of one file apart."""

    columns: list[str]
    rows: Iterator[Row | ClaimgraphError]
    sheet: str | None = None


def grid_table(grid: Iterator[GridRow], name: str, *, is_delimited: bool, sheet: str | None = None) -> Table:
    """Skips blank rows, a title above the header, and the header where it is repeated.

    If the first row already holds an essay, there is no header, and the columns are named 1, 2 and so on.
    """
    grid = (row for row in grid if isinstance(row, ClaimgraphError) or any(cell.strip() for cell in row[1]))
    sample = list(islice(grid, SAMPLE_ROWS))
    readable = [row for row in sample if not isinstance(row, ClaimgraphError)]
    if not readable:
        return Table([], (row for row in sample if isinstance(row, ClaimgraphError)), sheet)
    top = _top_row([cells for _, cells in readable])
    first_number, first = readable[top]
    if _is_header(first, [cells for _, cells in readable[top + 1 :]]):
        columns, header = _distinct([" ".join(cell.split()).lstrip("\ufeff") for cell in first]), list(first)
    else:
        columns, header = _distinct([""] * max(len(cells) for _, cells in readable)), []

    def rows() -> Iterator[Row | ClaimgraphError]:
        for row in chain(sample, grid):
            if isinstance(row, ClaimgraphError):
                yield row
            elif is_delimited and any(row[1][len(columns) :]) and row[0] >= first_number:
                yield ClaimgraphError(
                    f"{name}, row {row[0]} has {len(row[1])} cells, and there are {len(columns)} columns. Put each "
                    "essay in double quotes, or name the right separator with --separator."
                )
            elif row[0] >= first_number and list(row[1]) != header:
                cells = row[1] if is_delimited else [*row[1], *[""] * len(columns)]
                yield Row(row[0], dict(zip(columns, cells, strict=False)))

    return Table(columns, rows(), sheet)


def _filled(cells: Sequence[str]) -> int:
    """The first cell always counts, since pandas and R give their column of row numbers no name."""
    return 1 + sum(bool(cell.strip()) for cell in cells[1:])


def _longest(cells: Sequence[str]) -> int:
    return max(len(cell.split()) for cell in cells)


def _top_row(rows: list[Sequence[str]]) -> int:
    """The header or, without one, the first essay. Rows of a title fill fewer cells, and hold no essay."""
    first_essay = next((index for index, cells in enumerate(rows) if _longest(cells) >= _MAX_HEADING_WORDS), None)
    candidates = rows[: min(_MAX_ROWS_ABOVE_HEADER, len(rows) if first_essay is None else max(first_essay, 1))]
    usual = Counter(map(_filled, rows[::-1])).most_common(1)[0][0]
    enough = min(usual, max(map(_filled, candidates)))
    return next(index for index, cells in enumerate(candidates) if _filled(cells) >= enough)


def _is_header(cells: Sequence[str], below: list[Sequence[str]]) -> bool:
    usual = sum(map(_longest, below)) / len(below) if below else 0
    return _longest(cells) < min(_MAX_HEADING_WORDS, max(6, usual / 2))


def _distinct(names: list[str]) -> list[str]:
    """A column with no name is called by its number, and so is the second of one name."""
    return [
        f"{name} {index + 1}".strip() if not name or name in names[:index] else name for index, name in enumerate(names)
    ]


class NoEssayColumn(ClaimgraphError):
    """Nothing in the table looks like essays, or has the name that the user gave."""


def text_column(columns: list[str], sample: Sequence[Row], wanted: str | None, name: str) -> str:
    """The one named like `text` or `essay`, or else the one column of prose. A repeated prompt is no essay."""
    remedy = "Name the one that holds the essays with --text-column."
    if wanted is not None:
        if found := find_column(wanted, columns):
            return found
        raise NoEssayColumn(f'{name} has no column "{wanted}". {_listed(columns)}\n{remedy}')
    texts = {column: _texts(column, sample) for column in columns}
    prose = [column for column in columns if _has_words(texts[column], ESSAY_WORDS)]
    varied = [column for column in prose if len(set(texts[column])) > 1]
    worded = [column for column in columns if not prose or _has_words(texts[column], _SENTENCE_WORDS)]  # no titles
    named = [column for column in worded if _key(column) in _TEXT_NAMES]
    for candidates in (named, varied, prose):
        if len(candidates) == 1:
            return candidates[0]
    if prose:
        raise ClaimgraphError(f"{name} has several columns that may hold the essays: {', '.join(prose)}.\n{remedy}")
    raise NoEssayColumn(f"{name} has no column that plainly holds essays. {_listed(columns)}\n{remedy}")


def id_column(columns: list[str], wanted: str | None, name: str) -> str | None:
    if wanted is None:
        return next(filter(None, (find_column(usual, columns) for usual in _ID_NAMES)), None)
    if found := find_column(wanted, columns):
        return found
    raise ClaimgraphError(
        f'{name} has no column "{wanted}". {_listed(columns)}\nName the one that holds the ids with --id-column.'
    )


def find_column(wanted: str, columns: list[str]) -> str | None:
    """By its exact name, or else by one that differs only in case, spaces and punctuation."""
    alike = [column for column in columns if _key(column) == _key(wanted)]
    return wanted if wanted in columns else alike[0] if len(alike) == 1 else None


def _key(column: str) -> str:
    return re.sub(r"[\W_]", "", column).casefold()


def _texts(column: str, sample: Sequence[Row]) -> list[str]:
    return [cell for row in sample if isinstance(cell := row.cells.get(column), str) and cell.strip()]


def _has_words(texts: list[str], average: int) -> bool:
    return bool(texts) and sum(len(text.split()) for text in texts) >= average * len(texts)


def _listed(columns: list[str]) -> str:
    return f"Its columns are: {', '.join(columns)}."

"""Turn a table's rows into essays, each with its id, its prompt and the rest of its row."""

import logging
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.columns import id_column, is_constant, named_column, shown, text_column
from claimgraph.inputs.markup import has_markup, html_text
from claimgraph.inputs.sources import ReadOptions
from claimgraph.inputs.submission import Essay
from claimgraph.inputs.tables import SAMPLE_ROWS, BadRow, Row, Table, Typed
from claimgraph.text import MAX_LINE_CHARACTERS

_FEW_WORDS = 3
logger = logging.getLogger(__name__)


def sampled(table: Table) -> tuple[list[Row], Iterator[Row | BadRow]]:
    """Those of the first rows that can be read, and all the rows."""
    sample = list(islice(table.rows, SAMPLE_ROWS))
    return [row for row in sample if isinstance(row, Row)], chain(sample, table.rows)


def table_essays(table: Table, options: ReadOptions, name: str, stem: str) -> Iterator[Essay]:
    """An essay for every row. Messages call the table `name`, and a row with no id is called by `stem` and number."""
    sample, rows = sampled(table)
    if not sample:
        for error in islice(rows, 1):  # nothing tells its columns, and a hundred like errors would tell no more
            raise ClaimgraphError(f"{name} starts with no row that can be read. {error}")
        return
    texts = text_column(table.columns, sample, options.text_column, name)
    ids = id_column(table.columns, options.id_column, name)
    kept = [named_column(table.columns, one, name, "Give --keep-column one of them.") for one in options.keep_columns]
    remedy = "Name the one that holds the prompts with --prompt-column."
    prompts = options.prompt_column and named_column(table.columns, options.prompt_column, name, remedy)
    if options.text_column is None and len(table.columns) > 1:
        logger.info(f'{name}: reading the column "{shown(texts)}". Name another with --text-column.')
        if is_constant(texts, sample):
            logger.warning(f'{name} has the same text in every row of "{shown(texts)}". Check that it is no prompt.')
    for row in rows:
        cells = row.cells
        if isinstance(row, BadRow):  # from the essay on, its cells may be under the wrong headings
            cells = dict(takewhile(lambda item: item[0] != texts, dict(cells).items()))
        identifier = _label(cells.get(ids) if ids else None) or f"{stem}-{row.number}"
        place, prompt = f"{name}, row {row.number}", None
        try:
            if isinstance(row, BadRow):
                raise row
            essay = Essay.of(identifier, _essay_text(cells, texts, place), place)
            prompt = _plain_text(_label(cells.get(prompts)), place) if prompts else None
        except ClaimgraphError as error:
            essay = Essay.unread(identifier, error)
        columns = _roster(cells, table.columns, texts) | {column: _value(cells.get(column)) for column in kept}
        meta = {column: for_json(columns[column]) for column in kept} or None
        yield replace(essay, origin=replace(essay.origin, columns=columns), prompt=prompt or None, meta=meta)


def _label(cell: Any) -> str:
    cell = None if _value(cell) is None else cell
    cell = int(cell) if isinstance(cell, float) and cell.is_integer() else cell
    return "" if cell is None else str(cell).strip()


def _essay_text(cells: Mapping[str, Any], column: str, name: str) -> str:
    if column not in cells:
        raise ClaimgraphError(f'{name} has no "{shown(column)}". Add it, or remove the row.')
    cell = None if _value(cells[column]) is None else cells[column]
    if not isinstance(cell, str | None):
        raise ClaimgraphError(
            f'{name}: "{shown(column)}" is of the type {type(cell).__name__}. Store the essay as text.'
        )
    text = _plain_text(str(cell or ""), name)
    if (words := len(text.split(maxsplit=_FEW_WORDS))) < _FEW_WORDS:  # a total, a note, or no answer
        logger.warning(f'{name} has {"only a word or two" if words else "nothing"} in "{shown(column)}".')
    return text


def _plain_text(text: str, name: str) -> str:
    """Markup past the limit of a line stays as it is, and is refused for its length."""
    return html_text(text, name) if len(text) <= MAX_LINE_CHARACTERS and has_markup(text) else text


def _roster(cells: Mapping[str, Any], columns: list[str], texts: str) -> dict[str, Any]:
    """The row without its essay, and without the blank cells that have no heading."""
    return {
        column: _value(cell)
        for number, (column, cell) in enumerate((dict.fromkeys(columns) | dict(cells)).items(), 1)
        if column != texts and (column != str(number) or cell not in ("", None))
    }


def _value(cell: Any) -> Any:
    """A cell as its table typed it. NaN is how pandas writes an empty one."""
    return cell.value if isinstance(cell, Typed) else None if isinstance(cell, float) and math.isnan(cell) else cell


def for_json(value: Any) -> Any:
    """What JSON cannot hold, such as a date, becomes text."""
    if isinstance(value, Mapping):
        return {str(key): for_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(for_json, value))
    is_held = isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))
    return value if is_held else str(value)

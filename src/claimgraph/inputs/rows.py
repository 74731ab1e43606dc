"""Turn a table's rows into essays, each with its id, its prompt and the rest of its row."""

import logging
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, takewhile
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.columns import id_column, is_constant, named_column, shown, text_column
from claimgraph.inputs.markup import cell_content
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.submission import MAX_CHARACTERS, Essay, Note, too_long
from claimgraph.inputs.tables import BadRow, Row, Table, Typed, first_of

_FEW_WORDS = 3


def sampled(table: Table) -> tuple[list[Row], Iterator[Row | BadRow]]:
    """Those of the first rows that can be read, and all the rows."""
    sample = first_of(table.rows)
    return [row for row in sample if isinstance(row, Row)], chain(sample, table.rows)


def table_essays(table: Table, options: ReadOptions, name: str, stem: str) -> Iterator[Essay]:
    """An essay for every row. Messages call the table `name`, and a row with no id is called by `stem` and number.

    The columns are chosen at once, and the rows are read as they are asked for.
    """
    sample, rows = sampled(table)
    if not sample:
        if isinstance(error := next(rows, None), BadRow):  # nothing tells its columns, and the rest would say the same
            raise ClaimgraphError(f"{name} starts with no row that can be read. {error}", error.option)
        return iter([])
    texts = text_column(table.columns, sample, options.text_column, name)
    ids = id_column(table.columns, options.id_column, name)
    kept = [named_column(table.columns, one, name, "keep_columns") for one in options.keep_columns]
    prompts = options.prompt_column and named_column(table.columns, options.prompt_column, name, "prompt_column")
    if options.text_column is None and len(table.columns) > 1:
        table.notes.append(Note(f'{name}: reading the column "{shown(texts)}".', logging.INFO))
        if is_constant(texts, sample):
            doubt = f'{name} has the same text in every row of "{shown(texts)}". Check that it is no prompt.'
            table.notes.append(Note(doubt))

    refused = set[int]()  # many rows may share one stored cell, which is then searched for markup only once

    def row_essay(row: Row | BadRow) -> Essay:
        cells = row.cells
        if isinstance(row, BadRow):  # from the essay on, its cells may be under the wrong headings
            cells = dict(takewhile(lambda item: item[0] != texts, dict(cells).items()))
        identifier = _label(cells.get(ids) if ids else None) or f"{stem}-{row.number}"
        place, prompt = f"{name}, row {row.number}", None
        try:
            if isinstance(row, BadRow):
                raise row
            if texts not in cells:
                raise ClaimgraphError(f'{place} has no "{shown(texts)}". Add it, or remove the row.')
            huge = hash(cell) if isinstance(cell := cells[texts], str) and len(cell) > MAX_CHARACTERS else None
            if huge in refused:
                raise too_long(place)
            essay = cell_essay(identifier, cell, place)
            refused.update([huge] if huge and not essay.is_read else [])
            if essay.is_read and (words := len(essay.text.split(maxsplit=_FEW_WORDS))) < _FEW_WORDS:  # a total, say
                little = "only a word or two" if words else "nothing"
                essay = essay.noting(Note(f'{place} has {little} in "{shown(texts)}".'))
            prompt = cell_content(_label(cells.get(prompts)), place).text if prompts else None
        except ClaimgraphError as error:
            essay = Essay.unread(identifier, options.explain(error))
        columns = _roster(cells, table.columns, texts) | {column: _value(cells.get(column)) for column in kept}
        meta = {column: for_json(columns[column]) for column in kept} or None
        essay = replace(essay, columns=columns, prompt=prompt or None, meta=meta)
        return essay.noting(*(table.notes.pop(0) for _ in range(len(table.notes))))

    return map(row_essay, rows)


def cell_essay(identifier: str, cell: Any, name: str) -> Essay:
    """The essay in a cell of any type, or the reason for none. Messages call the cell `name`."""
    cell = None if _value(cell) is None else cell
    try:
        if isinstance(cell, list) and cell and isinstance(cell[0], dict):
            raise ClaimgraphError(f"{name} holds a list of objects in place of an essay. Save that list alone.")
        if not isinstance(cell, str | None):
            raise ClaimgraphError(f"{name}: the essay is of the type {type(cell).__name__}. Store it as text.")
        return Essay.of(identifier, cell_content(str(cell or ""), name), name)
    except ClaimgraphError as error:
        return Essay.unread(identifier, error)


def _label(cell: Any) -> str:
    cell = None if _value(cell) is None else cell
    cell = int(cell) if isinstance(cell, float) and cell.is_integer() else cell
    return "" if cell is None else str(cell).strip()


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

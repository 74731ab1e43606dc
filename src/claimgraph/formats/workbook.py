"""The sheets of an Excel workbook."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from claimgraph.errors import reading
from claimgraph.extras import require
from claimgraph.formats.limits import MAX_WORKBOOK_BYTES, check_unpacked_size
from claimgraph.formats.options import ReadOptions
from claimgraph.formats.table import GridRow, Table, grid_table

_KIND = "an Excel workbook"


def read_workbook(path: Path, options: ReadOptions) -> Iterator[Table]:
    """Each visible sheet is a table. A formula counts as the value that was saved with it."""
    require("openpyxl", path)
    import openpyxl

    with reading(path, _KIND), warnings.catch_warnings(action="ignore"):  # of styles and charts that it cannot keep
        check_unpacked_size(path, MAX_WORKBOOK_BYTES, "Save it as CSV, which has no such limit.")
        workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
    with closing(workbook):
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            title = sheet.title if len(sheets) > 1 else None
            yield grid_table(_grid(sheet, path), str(path), is_delimited=False, sheet=title)


def _grid(sheet: Any, path: Path) -> Iterator[GridRow]:
    with reading(path, _KIND):
        sheet.reset_dimensions()  # some programs declare too few rows
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield number, [_text(value) for value in values]


def _text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    return "" if value is None else unescape(str(value))  # Excel stores a carriage return as _x000D_

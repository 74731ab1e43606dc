"""Read tables from JSON, Parquet and Excel files."""

import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, count
from typing import IO, Any

from claimgraph.errors import ClaimgraphError, reading, require
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.submission import MAX_CHARACTERS
from claimgraph.inputs.tables import BadRow, GridRow, Row, Table, Typed, first_of, grid_table
from claimgraph.inputs.zips import MAX_ZIP_BYTES, Zip, transitional
from claimgraph.json_files import read_objects
from claimgraph.text import MAX_LINE_CHARACTERS, File, with_pairs_joined

_WORKBOOK = "an Excel workbook"
# All of a workbook's styles but its number formats. openpyxl refuses many that Excel takes.
_LOOKS = re.compile(rb"<(fonts|fills|borders|cellStyleXfs|cellStyles|dxfs|colors)\b[^<>]*(?<!/)>.*?</\1>", re.DOTALL)


def read_json_table(file: File, options: ReadOptions) -> Iterator[Table]:
    rows = (
        Row(number, value) if isinstance(value, dict) else BadRow(str(value), number, option=value.option)
        for number, _, value in read_objects(file, options.encoding)
    )
    sample = first_of(rows)
    columns = dict.fromkeys(name for row in sample if isinstance(row, Row) for name in row.cells)
    yield Table(list(columns), chain(sample, rows), [])


def read_parquet(file: File, options: ReadOptions) -> Iterator[Table]:
    with reading(file, "Parquet"), file.open("rb") as stream:
        from pyarrow.parquet import read_schema

        yield Table(read_schema(stream).names, _parquet_rows(file), [])


def _parquet_rows(file: File) -> Iterator[Row | BadRow]:
    """Row by row, since many may share one stored value, which a batch would hold a copy of for each."""
    from pyarrow.parquet import ParquetFile

    with reading(file, "Parquet"), file.open("rb") as stream:
        table, numbers = ParquetFile(stream), count(1)
        for index in range(table.num_row_groups):
            group = table.metadata.row_group(index)
            if group.total_byte_size > max(5 * MAX_LINE_CHARACTERS, 4 * MAX_CHARACTERS * group.num_rows):
                cause = f"has rows of {group.total_byte_size / group.num_rows / 1e6:,.0f} MB on average"
                raise ClaimgraphError(f"{file} {cause}, and the limit is 4 MB. Leave out what is no essay.")
            batches = table.iter_batches(1, [index], use_threads=False)
            yield from (Row(next(numbers), record) for batch in batches for record in batch.to_pylist())


class _Workbook(Zip):
    """Gives openpyxl each part in the form that it reads."""

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        part = transitional(super().read(name))
        return _LOOKS.sub(b"", part) if name == "xl/styles.xml" else part

    def open(self, name: Any, *arguments: Any, **options: Any) -> IO[bytes]:
        is_strict = b"purl.oclc.org" in super().read("_rels/.rels")
        return BytesIO(self.read(name)) if is_strict else super().open(name)


def read_workbook(file: File, options: ReadOptions) -> Iterator[Table]:
    """Each visible sheet is a table. A formula counts as the value that was saved with it."""
    require("openpyxl", file)
    from openpyxl.reader.excel import ExcelReader

    with reading(file, _WORKBOOK), file.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        data = BytesIO(stream.read(MAX_ZIP_BYTES))
        reader = ExcelReader(data, read_only=True, data_only=True, keep_links=False)
        reader.archive = _Workbook(data, str(file), remedy="Save it as CSV, which has no such limit.")
        reader.read()
    sheets = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        table = grid_table(_sheet_grid(sheet, file), str(file), [], is_delimited=False)
        yield table._replace(sheet=sheet.title if len(sheets) > 1 else None)


def _sheet_grid(sheet: Any, file: File) -> Iterator[GridRow]:
    from openpyxl.cell.read_only import EMPTY_CELL

    with reading(file, _WORKBOOK):
        sheet.reset_dimensions()  # some programs declare too few rows
        for number, cells in enumerate(sheet.iter_rows(), 1):
            # A border or a colour makes a cell too, also in the last column of all.
            texts = {cell.column: text for cell in cells if cell is not EMPTY_CELL and (text := _text(cell))}
            yield number, [texts.get(column, "") for column in range(1, max(texts, default=0) + 1)]


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, str | None):
        return with_pairs_joined(unescape(value or ""))  # Excel stores a carriage return as _x000D_
    if type(value) is int and re.fullmatch("00+", cell.number_format):  # it shows 7 as 007
        return f"{value:0{len(cell.number_format)}}"
    text = Typed(value)
    text.value = value
    return text

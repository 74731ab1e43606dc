"""Read tables from CSV, TSV, JSON Lines, Parquet and Excel files."""

import csv
import logging
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from claimgraph.errors import ClaimgraphError, reading, require
from claimgraph.inputs.sources import ReadOptions
from claimgraph.inputs.tables import ESSAY_WORDS, SAMPLE_ROWS, BadRow, GridRow, Row, Table, Typed, grid_table
from claimgraph.text import (
    MAX_LINE_CHARACTERS,
    MAX_WORKBOOK_BYTES,
    check_unpacked_size,
    decode_rest,
    read_lines,
    read_objects,
)

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_LINES = 1000
_KIND = "an Excel workbook"
logger = logging.getLogger(__name__)


def read_delimited(path: Path, options: ReadOptions) -> Iterator[Table]:
    yield delimited_table(read_lines(path, options.encoding), path, options.separator)


def delimited_table(lines: Iterator[str], path: Path, separator: str | None = None) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    sample = list(islice(lines, _SAMPLE_LINES))
    hint = _EXCEL_HINT.fullmatch(sample[0]) if sample else None
    sample = sample[1:] if hint else sample
    separator = separator or (hint[1] if hint else _separator(sample, path))
    return grid_table(_grid(sample, lines, separator, path), str(path), is_delimited=True)


def _separator(sample: list[str], path: Path) -> str:
    """The one that gives most rows the same width. `csv.Sniffer` is misled by the commas and quotes of prose."""

    def evenness(separator: str) -> tuple[float, int]:
        records = islice(_grid(sample, [], separator), SAMPLE_ROWS)
        rows = [[] if isinstance(row, Exception) else row[1] for row in records if isinstance(row, Exception) or row[1]]
        widths = Counter(map(len, rows))
        width = max(widths.keys() - {0, 1}, key=lambda width: (widths[width], -width), default=1)
        if width == 1:  # one column wins only if no separator cuts evenly
            return 0.3 * widths[1] / max(len(rows), 1), 1
        top = next(index for index, cells in enumerate(rows) if len(cells) == width)
        is_prose = all(cell.startswith(" ") for cell in rows[top][1:]) and len(" ".join(rows[top]).split()) > 2 * width
        return 0 if is_prose else widths[width] / (len(rows) - top) - top / 1000, width

    return max("\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|", key=evenness)


def _grid(sample: list[str], rest: Iterable[str], separator: str, path: Path | None = None) -> Iterator[GridRow]:
    """Without a path, it is only a trial of the separator."""
    for number, (cells, fault) in enumerate(_records(sample, rest, separator, path), 1):
        name = f"{path}, row {number}"
        decoded = []
        try:
            for cell in cells:
                decoded.append(decode_rest(cell, name))
        except ClaimgraphError as error:
            yield BadRow(str(error), number, decoded)
        else:
            yield BadRow(f"{name} {fault}", number, decoded) if fault else (number, decoded)


def _records(
    sample: list[str], rest: Iterable[str], separator: str, path: Path | None
) -> Iterator[tuple[list[str], str]]:
    """Each row's cells, and its fault if its quotes make no sense. Then the cells are those before the first quote."""
    used: list[str] = []

    def lines() -> Iterator[str]:
        for line in chain(sample, rest):
            used.append(line)
            yield line

    first = sample[0] if sample else ""
    is_spaced = 0 < first.count(separator) == first.count(f"{separator} ") and len(first.split()) < ESSAY_WORDS
    reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=is_spaced)
    while True:
        used.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        numbers = range(reader.line_num - len(used) + 1, reader.line_num + 1)
        # Many programs write TSV with no quoting, and then an essay may well begin with a quotation mark.
        if separator == "\t" and (cells is None if len(used) == 1 else _are_rows(used)):
            if cells and path:
                logger.warning(
                    f"{path}: each of lines {numbers[0]} to {numbers[-1]} has the cells of a row, so the quotes around "
                    "them were read as part of the essays. If they are one essay, save the table as .xlsx or .csv."
                )
            yield from ((line.rstrip("\r\n").split("\t"), "") for line in used)
        elif cells is None:
            fault = (
                f"(lines {numbers[0]} to {numbers[-1]}) has a quote that is not closed, or not doubled. "
                "Mend it, or save the table again from a spreadsheet."
            )
            yield used[0].partition('"')[0].split(separator)[:-1], fault
        else:
            yield cells, ""


def _are_rows(lines: list[str]) -> bool:
    """Whether all the lines have as many tabs. An essay's indented paragraphs do too, but each begins with one."""
    filled = [line for line in lines if line.strip()]
    tabs = {line.count("\t") for line in filled}
    return len(filled) > 1 and len(tabs) == 1 and tabs != {0} and not all(line[0] == "\t" for line in filled[1:])


def read_json_table(path: Path, options: ReadOptions) -> Iterator[Table]:
    rows = _json_rows(path, options.encoding)
    sample = list(islice(rows, SAMPLE_ROWS))
    columns = dict.fromkeys(name for row in sample if isinstance(row, Row) for name in row.cells)
    yield Table(list(columns), chain(sample, rows))


def _json_rows(path: Path, encoding: str | None) -> Iterator[Row | BadRow]:
    number = 0
    for item in read_objects(path, encoding):
        row = BadRow(str(item), number + 1) if isinstance(item, ClaimgraphError) else Row(*item)
        number = row.number
        yield row


def read_parquet(path: Path, options: ReadOptions) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile

    with reading(path, "Parquet"), path.open("rb") as stream:
        file = ParquetFile(stream)
        yield Table(file.schema_arrow.names, _rows(file, path))


def _rows(file: Any, path: Path) -> Iterator[Row]:
    with reading(path, "Parquet"):
        records = (record for batch in file.iter_batches(SAMPLE_ROWS) for record in batch.to_pylist())
        yield from (Row(number, record) for number, record in enumerate(records, 1))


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
            yield grid_table(_sheet_grid(sheet, path), str(path), is_delimited=False, sheet=title)


def _sheet_grid(sheet: Any, path: Path) -> Iterator[GridRow]:
    with reading(path, _KIND):
        sheet.reset_dimensions()  # some programs declare too few rows
        for number, cells in enumerate(sheet.iter_rows(), 1):
            texts = [_text(cell) for cell in cells]
            while texts and not texts[-1]:  # a border or a colour makes a cell too
                texts.pop()
            yield number, texts


def _text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, str | None):
        return unescape(value or "")  # Excel stores a carriage return as _x000D_
    if type(value) is int and re.fullmatch("00+", cell.number_format):  # it shows 7 as 007
        return f"{value:0{len(cell.number_format)}}"
    text = Typed(value)
    text.value = value
    return text

"""Write a table as CSV, a workbook or Parquet, with text kept as text. `csv` has one row for each component."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple, TextIO

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.base import Extra, Format, Graphs
from claimgraph.formats.labels import by_source
from claimgraph.model_code.graph import Graph
from claimgraph.spool import spool

EXCEL_ENCODING = "utf-8-sig"  # without a byte order mark, Excel reads a file in the system's encoding
_COLUMNS = ["document", "component", "type", "stance", "start", "end", "text", "score"]
_LINK_COLUMNS = {"parent": "target", "relation": "type", "relation_score": "score"}
_FORMULA = re.compile(r"(?!-\d+([.,]\d+)?\Z)\s*[=+\-@]")  # a negative number is none
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x000D_ as a carriage return
# What Excel holds.
_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_UNITS, _MAX_EXACT = 1_048_576, 16_384, 32_767, 10**15
_LINE_POINTS, _MAX_ROW_POINTS = 15, 409
_CUT = " [cut: too long for a cell]"
_WIDTHS = {"id": 24, "thesis": 60, "text": 60, "file": 40, "problem": 40}
_BATCH_ROWS = 10_000


class Sheet(NamedTuple):
    """`for_people` makes the sheet that a workbook opens on, after this one. Other formats hold only this one."""

    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    title: str = "Essays"
    widths: Mapping[str, int] = _WIDTHS
    for_people: Callable[[], "Sheet"] | None = None


@contextmanager
def component_sheet(graphs: Graphs) -> Iterator[Sheet]:
    """A component with several parents lists them, and their relations, with semicolons between."""
    yield Sheet([*_COLUMNS, *_LINK_COLUMNS], (row for graph in graphs for row in _component_rows(graph)))


def _component_rows(graph: Graph) -> Iterator[list[Any]]:
    outgoing = by_source(graph.relations)
    for item in graph.components:
        links = [[getattr(link, name) for link in outgoing[item.id]] for name in _LINK_COLUMNS.values()]
        lists = [";".join(str(value) for value in values if value is not None) for values in links]
        yield [graph.id, item.id, item.type, item.stance, item.start, item.end, item.text, item.score, *lists]


def write_csv(sheet: Sheet, stream: TextIO) -> None:
    csv.writer(stream).writerows(map(_csv_cell, row) for row in chain([sheet.header], sheet.rows))


def _csv_cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    if isinstance(value, int | float | None):
        return value
    text = _text(value)
    return "'" * bool(_FORMULA.match(text)) + text.replace("\0", "\ufffd")


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else str(value)


def write_workbook(sheet: Sheet, path: Path) -> Extra:
    """Each header stays in view, and has buttons to sort and filter by."""
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    warnings = list(_add_sheet(workbook, sheet, is_for_people=False))
    if sheet.for_people:
        warnings += _add_sheet(workbook, sheet.for_people(), is_for_people=True)
        workbook.active = 1
    workbook.save(path)
    return Extra(warnings)


def _add_sheet(workbook: Any, sheet: Sheet, *, is_for_people: bool) -> Iterator[str]:
    """Yields warnings. For people, a printed page is as wide as the sheet and repeats its header."""
    from openpyxl.utils import get_column_letter

    with spool(sheet.rows) as rows:
        if len(rows) >= _MAX_ROWS or len(sheet.header) > _MAX_COLUMNS:
            raise ClaimgraphError(
                f"the table has {len(rows) + 1:,} rows and {len(sheet.header):,} columns, and a workbook holds "
                f"{_MAX_ROWS:,} and {_MAX_COLUMNS:,}. Write .csv or .parquet."
            )
        page = workbook.create_sheet(sheet.title)
        page.sheet_view.tabSelected = not sheet.for_people  # two selected sheets would both take an edit
        page.freeze_panes = "B2"
        page.auto_filter.ref = f"A1:{get_column_letter(len(sheet.header))}{len(rows) + 1}"
        for number, name in enumerate(sheet.header, 1):
            width = sheet.widths.get(name, min(max(len(name) + 4, 20), 40))
            page.column_dimensions[get_column_letter(number)].width = width
        if is_for_people:
            page.page_setup.orientation, page.page_setup.fitToHeight = "landscape", 0
            page.sheet_properties.pageSetUpPr.fitToPage, page.print_title_rows = True, "1:1"
        for number, row in enumerate(chain([sheet.header], rows), 1):
            cells = [_workbook_cell(page, value) for value in row]
            if any(str(getattr(cell, "value", "")).endswith(_CUT) for cell in cells):
                yield f"{sheet.title}, row {number} has a text that was cut to fit a cell. .csv and .parquet hold it."
            page.append(_styled(page, sheet, number, cells) if is_for_people else cells)
            page.row_dimensions.clear()  # the row is written, and memory stays flat


def _styled(page: Any, sheet: Sheet, number: int, values: list[Any]) -> list[Any]:
    """A row's cells. Those with a width of their own wrap, and since not every program fits a row to them, we do."""
    from openpyxl.cell import Cell, WriteOnlyCell
    from openpyxl.styles import Alignment, Font

    cells, lines = [value if isinstance(value, Cell) else WriteOnlyCell(page, value) for value in values], 1
    for cell, name in zip(cells, sheet.header, strict=True):
        cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=name in sheet.widths)
        if name in sheet.widths:
            lines = max(lines, len(wrap(str(cell.value), sheet.widths[name] - 2)))
        if number == 1:
            cell.font = Font(name="Calibri", size=11, bold=True)
    page.row_dimensions[number].height = min(_LINE_POINTS * lines, _MAX_ROW_POINTS)
    return cells


def _workbook_cell(page: Any, value: Any) -> Any:
    """What Excel would change is written as text: a number of many digits, or a time with its zone."""
    from openpyxl.cell import WriteOnlyCell

    if value is None or value == "":
        return None
    if isinstance(value, int | float) and abs(value) < _MAX_EXACT:
        return value
    if isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None):
        return value
    text = _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub("\ufffd", _text(value).replace("\v", "\n")))
    if len(units := text.encode("utf-16-le")) > 2 * _MAX_CELL_UNITS:
        text = units[: 2 * (_MAX_CELL_UNITS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    cell = WriteOnlyCell(page, text)
    cell.data_type = "s"  # and never a formula, or an error such as #N/A
    if _FORMULA.match(text):
        cell.quotePrefix = True  # nor after the cell is edited
    return cell


def write_parquet(sheet: Sheet, path: Path) -> None:
    """A column keeps its type if all its values have the same one, and is otherwise text."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    arrow_types = {
        bool: pa.bool_(),
        int: pa.int64(),
        float: pa.float64(),
        date: pa.date32(),
        datetime: pa.timestamp("us"),
    }
    with spool(sheet.rows) as rows:
        found: list[set[type]] = [set() for _ in sheet.header]
        for row in rows:
            for kinds, value in zip(found, row, strict=True):
                kinds.update([] if value in (None, "") else [_kind(value)])
        found = [{float} if kinds == {int, float} else kinds for kinds in found]
        types = [arrow_types.get(kinds.pop(), pa.string()) if len(kinds) == 1 else pa.string() for kinds in found]
        schema, remaining = pa.schema(zip(map(_encodable, sheet.header), types, strict=True)), iter(rows)
        with ParquetWriter(path, schema) as writer:
            while batch := list(islice(remaining, _BATCH_ROWS)):
                columns = [
                    [_parquet_cell(value, is_text=kind == pa.string()) for value in values]
                    for kind, values in zip(types, zip(*batch, strict=True), strict=True)
                ]
                writer.write_table(pa.table(columns, schema=schema))


def _kind(value: Any) -> type:
    is_odd = getattr(value, "tzinfo", None) or (isinstance(value, int) and abs(value) >= 2**53)
    return str if is_odd else datetime if isinstance(value, datetime) else type(value)


def _parquet_cell(value: Any, *, is_text: bool) -> Any:
    if is_text:
        return None if value is None else _encodable(value)
    return None if value == "" else value


def _encodable(value: Any) -> str:
    return _text(value).encode(errors="replace").decode()


# In place of CSV, by the output's suffix.
SHEET_WRITERS: dict[str, Callable[[Sheet, Path], Extra | None]] = {".xlsx": write_workbook, ".parquet": write_parquet}
CSV = Format("csv", ".csv", sheet=component_sheet, loses=("the text between components", "an essay with none"))

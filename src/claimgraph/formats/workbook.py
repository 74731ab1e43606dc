"""Write a table as an Excel workbook, with its sheets for people. Text stays text."""

import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from itertools import chain, zip_longest
from pathlib import Path
from textwrap import wrap
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.chart import BarChart, Reference
from openpyxl.chart.label import DataLabelList
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.base import Extra
from claimgraph.formats.sheets import FORMULA, Sheet, Tally, cell_text
from claimgraph.spool import spool
from claimgraph.terminal import NOT_IN_XML

_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x000D_ as a carriage return
# What Excel holds.
_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_UNITS, _MAX_EXACT = 1_048_576, 16_384, 32_767, 10**15
_LINE_POINTS, _MAX_ROW_POINTS = 15, 409
_CUT = " [cut: too long for a cell]"
_PLAIN, _BOLD = Font(name="Calibri", size=11), Font(name="Calibri", size=11, bold=True)
_LINK = Font(name="Calibri", size=11, underline="single", color="1756A9")
_BAR_COLOURS = ["17457F", "FFFFFF", "C9962B", "D9DEE5"]
_LISTS_ROW, _LIST_WIDTH = 22, 21


def write_workbook(sheet: Sheet, path: Path) -> Extra:
    """Each header stays in view, and has buttons to sort and filter by."""
    workbook = Workbook(write_only=True)
    warnings = list(_add_sheet(workbook, sheet, is_for_people=False))
    for other in sheet.for_people() if sheet.for_people else []:
        if isinstance(other, Tally):
            _add_tally(workbook, other)
        else:
            warnings += _add_sheet(workbook, other, is_for_people=True)
        workbook.active = 1
    workbook.save(path)
    return Extra(warnings)


def _add_sheet(workbook: Any, sheet: Sheet, *, is_for_people: bool) -> Iterator[str]:
    """Yields warnings. For people, a printed page is as wide as the sheet and repeats its header."""
    with spool(sheet.rows) as rows:
        if len(rows) >= _MAX_ROWS or len(sheet.header) > _MAX_COLUMNS:
            raise ClaimgraphError(
                f"the table has {len(rows) + 1:,} rows and {len(sheet.header):,} columns, and a workbook holds "
                f"{_MAX_ROWS:,} and {_MAX_COLUMNS:,}. Write .csv or .parquet."
            )
        page = workbook.create_sheet(sheet.title)
        page.sheet_view.tabSelected = not sheet.for_people and len(workbook.sheetnames) < 3  # the active one
        page.freeze_panes = "B2"
        page.auto_filter.ref = f"A1:{get_column_letter(len(sheet.header))}{len(rows) + 1}"
        for number, name in enumerate(sheet.header, 1):
            width = sheet.widths.get(name, min(max(len(name) + 4, 20), 40))
            page.column_dimensions[get_column_letter(number)].width = width
        if is_for_people:
            _fit_to_paper(page, is_upright=sheet.is_upright)
            page.print_title_rows = "1:1"
        for number, row in enumerate(chain([sheet.header], rows), 1):
            cells = [_workbook_cell(page, value) for value in row]
            if any(str(getattr(cell, "value", "")).endswith(_CUT) for cell in cells):
                yield f"{sheet.title}, row {number} has a text that was cut to fit a cell. .csv and .parquet hold it."
            page.append(_styled(page, sheet, number, cells) if is_for_people else cells)
            page.row_dimensions.clear()  # the row is written, and memory stays flat


def _fit_to_paper(page: Any, *, is_upright: bool) -> None:
    page.page_setup.orientation, page.page_setup.fitToHeight = "portrait" if is_upright else "landscape", 0
    page.sheet_properties.pageSetUpPr.fitToPage = True


def _add_tally(workbook: Any, tally: Tally) -> None:
    """The counts, their chart, and below it a list of names for each bar. A count is a link to its list."""
    page, answers = workbook.create_sheet(tally.title), list(next(iter(tally.groups.values())))
    lists = {
        (question, own): names for question, found in tally.groups.items() for own, names in found.items() if names
    }
    letters = {key: get_column_letter(number) for number, key in enumerate(lists, 1)}
    for number in range(1, max(len(lists), 1 + len(answers)) + 1):
        page.column_dimensions[get_column_letter(number)].width = _LIST_WIDTH
    _fit_to_paper(page, is_upright=False)
    page.sheet_view.showGridLines = False
    page.add_chart(_chart(page, len(tally.groups), len(answers)), f"A{len(tally.groups) + 3}")

    def cell(value: Any, font: Font = _BOLD, link: str | None = None) -> Any:
        made = WriteOnlyCell(page, value)
        made.font, made.alignment = (
            _LINK if link else font,
            Alignment(horizontal="left", vertical="top", wrap_text=True),
        )
        made.hyperlink = link and Hyperlink("", location=f"'{tally.title}'!{link}{_LISTS_ROW}")
        return made

    page.append(list(map(cell, ["Essays", *answers])))
    for question, found in tally.groups.items():
        page.append([cell(question), *(cell(len(found[own]), _PLAIN, letters.get((question, own))) for own in answers)])
    for _ in range(len(tally.groups) + 2, _LISTS_ROW):
        page.append([])
    page.row_dimensions[_LISTS_ROW].height = 2 * _LINE_POINTS
    page.append([cell(f"{question}:\n{answer}") for question, answer in lists])
    for names in zip_longest(*lists.values()):
        page.append([_workbook_cell(page, name) for name in names])


def _chart(page: Any, questions: int, answers: int) -> BarChart:
    """Its colours differ in lightness, so that it prints in grey."""
    chart = BarChart(barDir="col", gapWidth=80)
    chart.add_data(Reference(page, 2, 1, 1 + answers, 1 + questions), titles_from_data=True)
    chart.set_categories(Reference(page, 1, 2, 1, 1 + questions))
    for series, colour in zip(chart.series, _BAR_COLOURS, strict=False):
        series.graphicalProperties.solidFill, series.graphicalProperties.line.solidFill = colour, "1D232B"
    hidden = dict.fromkeys(["showSerName", "showCatName", "showLegendKey", "showPercent"], False)
    chart.dataLabels = DataLabelList(showVal=True, **hidden)
    chart.x_axis.delete, chart.y_axis.delete, chart.y_axis.majorGridlines = False, True, None
    chart.y_axis.scaling.min, chart.width, chart.height = 0, 20, 7
    return chart


def _styled(page: Any, sheet: Sheet, number: int, values: list[Any]) -> list[Any]:
    """A row's cells. Those with a width of their own wrap, and since not every program fits a row to them, we do."""
    cells, lines = [value if isinstance(value, Cell) else WriteOnlyCell(page, value) for value in values], 1
    for cell, name in zip(cells, sheet.header, strict=True):
        cell.alignment = Alignment(horizontal="left", vertical="top", wrap_text=name in sheet.widths)
        if name in sheet.widths:
            lines = max(lines, len(wrap(str(cell.value), sheet.widths[name] - 2)))
        if number == 1:
            cell.font = _BOLD
    page.row_dimensions[number].height = min(_LINE_POINTS * lines, _MAX_ROW_POINTS)
    return cells


def _workbook_cell(page: Any, value: Any) -> Any:
    """What Excel would change is written as text: a number of many digits, or a time with its zone."""
    if value is None or value == "":
        return None
    if isinstance(value, int | float) and abs(value) < _MAX_EXACT:
        return value
    if isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None):
        return value
    text = _LIKE_AN_ESCAPE.sub("_x005F_", NOT_IN_XML.sub("\ufffd", cell_text(value).replace("\v", "\n")))
    if len(units := text.encode("utf-16-le")) > 2 * _MAX_CELL_UNITS:
        text = units[: 2 * (_MAX_CELL_UNITS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    cell = WriteOnlyCell(page, text)
    cell.data_type = "s"  # and never a formula, or an error such as #N/A
    if FORMULA.match(text):
        cell.quotePrefix = True  # nor after the cell is edited
    return cell

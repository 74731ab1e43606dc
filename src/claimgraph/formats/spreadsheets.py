"""Write a table as CSV, a workbook or Parquet, with text kept as text. `csv` has one row for each component."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from claimgraph.formats.base import Extra, Format, Graphs
from claimgraph.formats.labels import by_source
from claimgraph.formats.sheets import FORMULA, Sheet, cell_text
from claimgraph.model_code.graph import Graph
from claimgraph.spool import spool

EXCEL_ENCODING = "utf-8-sig"  # without a byte order mark, Excel reads a file in the system's encoding
_COLUMNS = ["document", "component", "type", "stance", "start", "end", "text", "score"]
_LINK_COLUMNS = {"parent": "target", "relation": "type", "relation_score": "score"}
_BATCH_ROWS = 10_000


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
    text = cell_text(value)
    return "'" * bool(FORMULA.match(text)) + text.replace("\0", "\ufffd")


def _write_workbook(sheet: Sheet, path: Path) -> Extra:
    from claimgraph.formats.workbook import write_workbook  # openpyxl is an extra

    return write_workbook(sheet, path)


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
    return cell_text(value).encode(errors="replace").decode()


# In place of CSV, by the output's suffix.
SHEET_WRITERS: dict[str, Callable[[Sheet, Path], Extra | None]] = {".xlsx": _write_workbook, ".parquet": write_parquet}
CSV = Format("csv", ".csv", sheet=component_sheet, loses=("the text between components", "an essay with none"))

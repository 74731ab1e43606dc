"""Read a table from CSV or TSV, whatever its separator. A bad quote or byte spoils only its own row."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.submission import Note
from claimgraph.inputs.tables import ESSAY_WORDS, SAMPLE_ROWS, BadRow, GridRow, Table, first_of, grid_table
from claimgraph.text import MAX_LINE_CHARACTERS, File, Overlong, decode_rest, overlong, read_lines

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_LINES = 1000


def read_delimited(file: File, options: ReadOptions) -> Iterator[Table]:
    yield delimited_table(read_lines(file, options.encoding), str(file), options.separator)


def delimited_table(lines: Iterator[str], name: str, separator: str | None = None) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_CHARACTERS))
    sample, notes = first_of(lines, _SAMPLE_LINES), list[Note]()
    hint = _EXCEL_HINT.fullmatch(sample[0]) if sample else None
    sample = sample[1:] if hint else sample
    separator = separator or (hint[1] if hint else _separator(sample, name))
    return grid_table(_grid(sample, lines, separator, name, notes), name, notes, is_delimited=True)


def _separator(sample: list[str], name: str) -> str:
    """The one that gives most rows the same width. `csv.Sniffer` is misled by the commas and quotes of prose."""

    def evenness(separator: str) -> tuple[float, int]:
        records = islice(_grid(sample, [], separator, name, []), SAMPLE_ROWS)
        rows = [[] if isinstance(row, Exception) else row[1] for row in records if isinstance(row, Exception) or row[1]]
        widths = Counter(map(len, rows))
        width = max(widths.keys() - {0, 1}, key=lambda width: (widths[width], -width), default=1)
        if width == 1:  # one column wins only if no separator cuts evenly
            return 0.3 * widths[1] / max(len(rows), 1), 1
        top = next(index for index, cells in enumerate(rows) if len(cells) == width)
        is_prose = all(cell.startswith(" ") for cell in rows[top][1:]) and len(" ".join(rows[top]).split()) > 2 * width
        return 0 if is_prose else widths[width] / (len(rows) - top) - top / 1000, width

    return max("\t,;|" if name.lower().endswith(".tsv") else ",;\t|", key=evenness)


def _grid(sample: list[str], rest: Iterable[str], separator: str, name: str, notes: list[Note]) -> Iterator[GridRow]:
    for number, (cells, fault) in enumerate(_records(sample, rest, separator, name, notes), 1):
        place = f"{name}, row {number}"
        decoded = []
        try:
            for cell in cells:
                decoded.append(decode_rest(cell, place))
        except ClaimgraphError as error:
            yield BadRow(str(error), number, decoded, error.option)
        else:
            yield BadRow(place + fault, number, decoded) if fault else (number, decoded)


def _records(
    sample: list[str], rest: Iterable[str], separator: str, name: str, notes: list[Note]
) -> Iterator[tuple[list[str], str]]:
    """Each row's cells, and its fault if it has one. Then the cells are those before the first quote."""
    used: list[str] = []
    size = 0

    def lines() -> Iterator[str]:
        nonlocal size
        for line in chain(sample, rest):
            size += 2 * MAX_LINE_CHARACTERS if isinstance(line, Overlong) else len(line.rstrip("\r\n")) + bool(used)
            if size > MAX_LINE_CHARACTERS and used:  # only where the row ends still matters
                yield '"' * (line.count('"') % 2)
            else:
                used.append(line)
                yield line

    first = sample[0] if sample else ""
    is_spaced = 0 < first.count(separator) == first.count(f"{separator} ") and len(first.split()) < ESSAY_WORDS
    reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=is_spaced)
    while True:
        used, size = [], 0
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        numbers = f"lines {reader.line_num - len(used) + 1} to {reader.line_num}"
        before_quotes = used[0].partition('"')[0].split(separator)[:-1]
        if size > MAX_LINE_CHARACTERS:
            yield before_quotes, overlong("")
        # Many programs write TSV with no quoting, and then an essay may well begin with a quotation mark.
        elif separator == "\t" and (cells is None if len(used) == 1 else _are_rows(used)):
            if cells:
                doubt = f"each of {numbers} has the cells of a row, so the quotes around them were read as text"
                notes.append(Note(f"{name}: {doubt}. If they are one essay, save the table as .xlsx or .csv."))
            yield from ((line.rstrip("\r\n").split("\t"), "") for line in used)
        elif cells is None:
            remedy = "Mend it, or save the table again from a spreadsheet."
            yield before_quotes, f" ({numbers}) has a quote that is not closed, or not doubled. {remedy}"
        else:
            yield cells, ""


def _are_rows(lines: list[str]) -> bool:
    """Whether all the lines have as many tabs. An essay's indented paragraphs do too, but each begins with one."""
    filled = [line for line in lines if line.strip()]
    tabs = {line.count("\t") for line in filled}
    return len(filled) > 1 and len(tabs) == 1 and tabs != {0} and not all(line[0] == "\t" for line in filled[1:])

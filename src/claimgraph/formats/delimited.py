"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.limits import MAX_LINE_CHARACTERS
from claimgraph.formats.options import ReadOptions
from claimgraph.formats.table import ESSAY_WORDS, SAMPLE_ROWS, GridRow, Table, grid_table
from claimgraph.formats.text import decode_rest, read_lines

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_LINES = 1000


def read_delimited(path: Path, options: ReadOptions) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    lines = read_lines(path, options.encoding)
    sample = list(islice(lines, _SAMPLE_LINES))
    hint = _EXCEL_HINT.fullmatch(sample[0]) if sample else None
    sample = sample[1:] if hint else sample
    separator = options.separator or (hint[1] if hint else _separator(sample, path))
    yield grid_table(_grid(sample, lines, separator, path), str(path), is_delimited=True)


def _separator(sample: list[str], path: Path) -> str:
    """The one that cuts the rows most evenly. `csv.Sniffer` is misled by the commas and quotes of prose."""

    def evenness(separator: str) -> tuple[float, int]:
        records = islice(_grid(sample, [], separator, path), SAMPLE_ROWS)
        rows = [[] if isinstance(row, Exception) else row[1] for row in records if isinstance(row, Exception) or row[1]]
        widths = Counter(map(len, rows))
        width = max(widths.keys() - {0, 1}, key=lambda width: (widths[width], -width), default=1)
        if width == 1:  # one column wins only if no separator cuts evenly
            return 0.3 * widths[1] / max(len(rows), 1), 1
        top = next(index for index, cells in enumerate(rows) if len(cells) == width)
        is_prose = all(cell.startswith(" ") for cell in rows[top][1:]) and len(" ".join(rows[top]).split()) > 2 * width
        return 0 if is_prose else widths[width] / (len(rows) - top) - top / 1000, width

    return max("\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|", key=evenness)


def _grid(sample: list[str], rest: Iterable[str], separator: str, path: Path) -> Iterator[GridRow]:
    used: list[str] = []

    def lines() -> Iterator[str]:
        for line in chain(sample, rest):
            used.append(line)
            yield line

    first = sample[0] if sample else ""
    is_spaced = 0 < first.count(separator) == first.count(f"{separator} ") and len(first.split()) < ESSAY_WORDS
    reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=is_spaced)
    for number in count(1):
        used.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if separator != "\t" or len(used) > 1:
                yield ClaimgraphError(
                    f"{path}, row {number} (lines {reader.line_num - len(used) + 1} to {reader.line_num}) has a quote "
                    "that is not closed, or not doubled. Mend it, or save the table again from a spreadsheet."
                )
                continue
            cells = used[0].rstrip("\r\n").split("\t")  # many programs write TSV with no quoting
        try:
            yield number, [decode_rest(cell, f"{path}, row {number}") for cell in cells]
        except ClaimgraphError as error:
            yield error

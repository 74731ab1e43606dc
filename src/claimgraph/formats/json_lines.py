"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.options import ReadOptions
from claimgraph.formats.table import SAMPLE_ROWS, Row, Table
from claimgraph.formats.text import decode_rest, read_lines


def read_json_table(path: Path, options: ReadOptions) -> Iterator[Table]:
    rows = read_objects(path, options.encoding)
    sample = list(islice(rows, SAMPLE_ROWS))
    columns = dict.fromkeys(name for row in sample if isinstance(row, Row) for name in row.cells)
    yield Table(list(columns), chain(sample, rows))


def read_objects(path: Path, encoding: str | None = None) -> Iterator[Row | ClaimgraphError]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line := line.lstrip("\ufeff").strip():  # files that were joined keep their byte order marks
            yield _row(line, number, f"{path}, line {number}")


def _row(line: str, number: int, name: str) -> Row | ClaimgraphError:
    try:
        value = json.loads(decode_rest(line, name), strict=False)
    except ClaimgraphError as error:
        return error
    except (ValueError, RecursionError) as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else "it is too large or too deep"
        return ClaimgraphError(f"{name} is not valid JSON ({cause}). Write one whole object on each line.")
    if not isinstance(value, dict):
        return ClaimgraphError(f'{name} is no JSON object. Write each line like {{"text": "…"}}.')
    return Row(number, value)

"""Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claimgraph.errors import reading
from claimgraph.formats.options import ReadOptions
from claimgraph.formats.table import SAMPLE_ROWS, Row, Table


def read_parquet(path: Path, options: ReadOptions) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile

    with reading(path, "Parquet"), path.open("rb") as stream:
        file = ParquetFile(stream)
        yield Table(file.schema_arrow.names, _rows(file, path))


def _rows(file: Any, path: Path) -> Iterator[Row]:
    with reading(path, "Parquet"):
        records = (record for batch in file.iter_batches(SAMPLE_ROWS) for record in batch.to_pylist())
        yield from (Row(number, record) for number, record in enumerate(records, 1))

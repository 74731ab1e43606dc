"""Parse a corpus with Dask, one partition at a time."""

import logging
import os
import pickle
from dataclasses import replace
from threading import Lock
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from claimgraph.errors import ClaimgraphError, UsageError, reading, require
from claimgraph.inference.essays import parse_essays
from claimgraph.inference.parser import Parser
from claimgraph.inputs.rows import cell_essay

_LOADING = Lock()  # or each of a worker's threads would load the model

logger = logging.getLogger(__name__)


def parse_dask(
    corpus: Any,
    output: str | os.PathLike,
    parser: Parser,
    *,
    text_column: str = "text",
    prompt_column: str | None = None,
    always_mark: bool = False,
    rows_per_task: int = 250,
) -> None:
    """Parse a corpus on the current Dask cluster, into a new folder of Parquet files.

    `corpus` is the path or URL of Parquet files, a `datasets.Dataset`, or a Dask DataFrame, which keeps its partitions.
    Each row keeps its plain columns, and gains `graph`, as in `graph_features()`. One that cannot be parsed has no
    graph, and the reason in `problem`. Each worker loads the model once, by the name that it has in `parser`.
    `always_mark` is as for a call of the parser. Raises ClaimgraphError if a column is missing, or `output` has files.

    >>> import dask, datasets, pandas
    >>> corpus = datasets.Dataset.from_dict({"text": ["Ban cars.", None]})
    >>> with dask.config.set(scheduler="sync"):  # on a cluster, make a `distributed.Client` instead
    ...     claimgraph.parse_dask(corpus, folder / "graphs", claimgraph.load())
    >>> pandas.read_parquet(folder / "graphs")["problem"][1]
    'The essay is blank.'
    """
    require("dask", "parse_dask")
    from datasets import Features  # slow to import, and no worker needs it
    from fsspec import url_to_fs

    from claimgraph.dataset_script.features import graph_features

    if not isinstance(parser, Parser):
        raise TypeError(f"expected a parser from claimgraph.load, not {type(parser).__name__}.")
    if rows_per_task < 1:
        raise UsageError(f"rows_per_task is {rows_per_task}. Give 1 or more.")
    files, folder = url_to_fs(os.fspath(output))
    if files.exists(folder) and files.ls(folder):
        raise ClaimgraphError(f"{output} exists and is not an empty folder. Choose another name, or delete it.")
    frame = _plain_columns(_frame(corpus, rows_per_task), [name for name in (text_column, prompt_column) if name])
    empty = frame._meta
    new = pa.schema({"graph": Features(graph_features()).type, "problem": pa.string()})
    shape = empty.assign(graph=pd.array([], object), problem=pd.array([], "string"))
    # As bytes, the parser is not opened by the scheduler, which unpickles every task.
    parsed = frame.map_partitions(
        _parse_partition, pickle.dumps(parser), text_column, prompt_column, always_mark, meta=shape
    )
    schema = pa.schema([*pa.Schema.from_pandas(empty, preserve_index=False), *new])
    files.makedirs(folder, exist_ok=True)
    parsed.map_partitions(_write_partition, files, folder, parsed.npartitions, schema, meta=(None, bool)).compute()


def _write_partition(
    rows: pd.DataFrame, files: Any, folder: str, count: int, schema: pa.Schema, partition_info: Any = None
) -> pd.Series:
    """Dask's own files may name types that pandas cannot read, or hold an empty row group, which datasets cannot."""
    name = f"part-{partition_info['number']:0{len(str(count))}}.parquet"  # so that any reader has the rows in order
    with files.open(f"{folder}/{name}", "wb") as stream, parquet.ParquetWriter(stream, schema) as writer:
        if len(rows):
            writer.write_table(pa.Table.from_pandas(rows, schema, preserve_index=False))
    return pd.Series([], dtype=bool)


def _frame(corpus: Any, rows_per_task: int) -> Any:
    import dask.dataframe as dd
    from datasets import Dataset

    if isinstance(corpus, dd.DataFrame):
        return corpus.reset_index() if corpus.index.name else corpus  # no index is written
    if isinstance(corpus, Dataset):  # its own pickle would hold a path in this machine's cache
        rows = corpus.with_format("arrow")[:].to_pandas(types_mapper=pd.ArrowDtype)
        return dd.from_pandas(rows, chunksize=rows_per_task)
    if not isinstance(corpus, str | os.PathLike):
        raise TypeError(f"expected a path, a Dask DataFrame or one split of a data set, not {type(corpus).__name__}.")
    with reading(corpus, "Parquet"):
        frame = dd.read_parquet(os.fspath(corpus), dtype_backend="pyarrow", index=False)
        return frame.repartition(npartitions=max(frame.npartitions, len(frame) // rows_per_task))


def _plain_columns(frame: Any, needed: list[str]) -> Any:
    """The frame without its columns of lists and records, whose types a Dask DataFrame may not know."""
    if missing := [name for name in needed if name not in frame.columns]:
        raise UsageError(f'the corpus has no column "{missing[0]}". Choose from: {", ".join(map(str, frame.columns))}.')
    if taken := {"graph", "problem"} & set(frame.columns):
        raise UsageError(f'the corpus already has a column "{min(taken)}". Rename or drop it.')
    if nested := [name for name, dtype in frame.dtypes.items() if _is_nested(dtype)]:
        if wrong := set(needed) & set(nested):
            raise UsageError(f'the column "{min(wrong)}" holds no plain text. Store it as strings.')
        logger.warning(f"These columns hold lists or records, and are not copied to the output: {', '.join(nested)}.")
    return frame.drop(columns=nested)


def _is_nested(dtype: Any) -> bool:
    if isinstance(dtype, pd.ArrowDtype):
        return pa.types.is_nested(dtype.pyarrow_dtype)
    return pd.api.types.is_object_dtype(dtype)


def _parse_partition(
    rows: pd.DataFrame, pickled: bytes, text_column: str, prompt_column: str | None, always_mark: bool
) -> pd.DataFrame:
    with _LOADING:
        parser = pickle.loads(pickled)
    ids, texts, prompts = (_cells(rows, name) for name in ("id", text_column, prompt_column))
    essays = (
        replace(
            cell_essay("A row" if identifier is None else str(identifier), text, "The cell"),
            prompt=prompt and str(prompt),
        )
        for identifier, text, prompt in zip(ids, texts, prompts, strict=True)
    )
    graphs, problems = [], []
    for graph, identifier in zip(parse_essays(parser, essays, always_mark=always_mark), ids, strict=True):
        problems.append(graph.problem or (None if graph.components else graph.summary()["problem"]))
        graphs.append(None if problems[-1] else graph.to_dict() | {"id": None if identifier is None else graph.id})
    return rows.assign(graph=pd.array(graphs, object), problem=pd.array(problems, "string"))


def _cells(rows: pd.DataFrame, column: str | None) -> list[Any]:
    """The column's values, with None where one is missing, or where the column is."""
    if column not in rows:
        return [None] * len(rows)
    return rows[column].astype(object).where(rows[column].notna(), None).tolist()

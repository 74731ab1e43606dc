"""Add the summary's columns to a pandas DataFrame of essays."""

import logging
from collections.abc import Callable, Iterable
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.columns import id_column
from claimgraph.inputs.options import KEYWORDS, ReadOptions
from claimgraph.inputs.rows import table_essays
from claimgraph.inputs.tables import Row, Table, distinct_names
from claimgraph.model_code.graph import Graph

_FRAME = "the DataFrame"
logger = logging.getLogger(__name__)


def with_summary(parse: Callable[[Iterable[str]], Iterable[Graph]], frame: Any, text_column: object) -> Any:
    """What `Parser.table` returns."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a pandas DataFrame, but got {type(frame).__name__}. Pass pandas.DataFrame(...).")
    columns = distinct_names(list(map(str, frame.columns)))
    values = frame.astype(object).where(frame.notna(), None).to_numpy()
    rows = (Row(number, dict(zip(columns, cells, strict=True))) for number, cells in enumerate(values, 1))
    options = ReadOptions(None if text_column is None else str(text_column), names=KEYWORDS)
    try:
        essays = list(table_essays(Table(columns, rows, []), options, _FRAME, "row"))
    except ClaimgraphError as error:
        raise ClaimgraphError(options.explain(error)) from None
    for note in (note for essay in essays for note in essay.notes):
        note.log()
    graphs = (essay.with_graph(graph) for essay, graph in zip(essays, parse(e.text for e in essays), strict=True))
    summary = pd.DataFrame([graph.summary() for graph in graphs], columns=list(Graph(text="").summary()))
    if not id_column(columns, None, _FRAME):
        labels = list(map(str, frame.index))
        summary["name"] = summary["name"].mask(summary["name"] == summary["id"], labels)
        summary["id"] = labels
    added = {}
    for name, column in summary.convert_dtypes().items():
        if name in columns and name not in ("id", "name"):
            logger.warning(f'{_FRAME} has a column "{name}", so that of the summary is "claimgraph_{name}".')
            added[f"claimgraph_{name}"] = column.array
        elif name not in columns:
            added[name] = column.array
    return frame.assign(**added)

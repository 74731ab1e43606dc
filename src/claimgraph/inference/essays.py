"""Parse what the readers found, or a DataFrame, so that each graph keeps its essay's id, file and row."""

import logging
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import TYPE_CHECKING, Any

from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.columns import id_column
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.rows import table_essays
from claimgraph.inputs.submission import Essay
from claimgraph.inputs.tables import Row, Table, distinct_names
from claimgraph.model_code.graph import Graph

if TYPE_CHECKING:
    from claimgraph.inference.parser import Parser

_FRAME = "the DataFrame"
logger = logging.getLogger(__name__)


def parse_essays(
    parser: "Parser", essays: Iterable[Essay], prompt: str | None = None, always_mark: bool = False
) -> Iterator[Graph]:
    """A graph for every essay, in order. That of one that was not read is empty, and has `origin.problem`.

    `prompt` is for the essays with none of their own. `Output.save` takes the graphs as they are.
    """
    for_names, for_texts, for_prompts, for_warnings = tee(essays, 4)
    texts, prompts = (essay.text for essay in for_texts), (essay.prompt or prompt for essay in for_prompts)
    graphs = parser._stream(texts, prompts, (essay.id for essay in for_warnings), always_mark)
    for graph, essay in zip(graphs, for_names, strict=True):
        yield essay.named(graph)


def with_summary(parser: "Parser", frame: Any, text_column: object) -> Any:
    """What `Parser.table` returns."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a pandas DataFrame, but got {type(frame).__name__}. Pass pandas.DataFrame(...).")
    columns = distinct_names(list(map(str, frame.columns)))
    values = frame.astype(object).where(frame.notna(), None).to_numpy()
    rows = (Row(number, dict(zip(columns, cells, strict=True))) for number, cells in enumerate(values, 1))
    advice = {"text_column": "Name the one that holds the essays with text_column=."}
    options = ReadOptions(None if text_column is None else str(text_column), advice=advice)
    try:
        essays = list(table_essays(Table(columns, rows, []), options, _FRAME, "row"))
    except ClaimgraphError as error:
        raise ClaimgraphError(options.explain(error)) from None
    for note in (note for essay in essays for note in essay.notes):
        note.log()
    graphs = parse_essays(parser, essays)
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

"""The summary, or gradebook: a row for each essay, with its facts, its file, its problem and its roster."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from claimgraph.formats.sheets import Sheet
from claimgraph.inputs.submission import BLANK, Essay, is_blank
from claimgraph.model_code.graph import ANSWER, ARGUMENT, COUNTER_ARGUMENT, ENGLISH, THESIS, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.report.facts import Facts, find_facts, summarise, withheld
from claimgraph.report.glance import sheets_for_people
from claimgraph.report.index import index_row
from claimgraph.report.students import student_name, with_students
from claimgraph.spool import spool

NOT_ENGLISH = "The text is not in English, the only language that the model reads."


def problem_of(graph: Graph) -> str | None:
    """Why an essay has no result, if it has none."""
    reason = BLANK if is_blank(graph.text) else NOT_ENGLISH if withheld(graph) == ENGLISH else None
    return Essay.of_graph(graph).problem or reason


def summary_row(graph: Graph, facts: Facts | None = None) -> dict[str, Any]:
    """An essay with a problem has no facts and no verdicts, so that none reads as a finding."""
    essay = Essay.of_graph(graph)
    facts = facts or find_facts(graph, Document.from_text(graph.text))
    row, verdicts = summarise(graph, facts), facts.verdicts
    if problem := problem_of(graph):
        words = row["words"] if essay.is_read else None
        row, verdicts = dict.fromkeys(row) | {"id": graph.id, "words": words}, {}
    return row | {
        "file": essay.file,
        "problem": problem,
        "name": student_name(graph),
        **{f"{question}_verdict": verdicts.get(question) for question in (ARGUMENT, THESIS, COUNTER_ARGUMENT, ANSWER)},
        "corrected": graph.corrected,
    }


def roster(graph: Graph) -> Mapping[str, Any]:
    """The other cells of the essay's row, by column, or only those that were kept in `meta`."""
    cells = Essay.of_graph(graph).columns
    return {column: cells.get(column, kept) for column, kept in graph.meta.items()} if graph.meta else cells


@contextmanager
def summary_sheet(graphs: Iterable[Graph]) -> Iterator[Sheet]:
    """The rows wait on disk until the columns of every table are known.

    A roster's column with the name of one of ours is called `input_words`, say. Its `id` is left out if it is ours,
    and its `name` is ours.
    """
    ours = list(summary_row(Graph(text="")))
    theirs: dict[str, None] = {}
    is_id_ours = True
    with spool() as rows:
        for graph in with_students(graphs):
            cells = roster(graph)
            theirs |= dict.fromkeys(cells)
            is_id_ours &= str(cells.get("id", graph.id)) == graph.id
            rows.append((summary_row(graph), cells))
        columns = [column for column in theirs if column != "name" and (column != "id" or not is_id_ours)]
        header = [*ours, *(_free_name(column, {*ours, *theirs}) if column in ours else column for column in columns)]
        yield Sheet(
            header,
            ([*row.values(), *map(cells.get, columns)] for row, cells in rows),
            for_people=lambda: sheets_for_people(lambda: (index_row(*pair) for pair in rows)),
        )


def _free_name(column: str, taken: set[str]) -> str:
    while column in taken:
        column = f"input_{column}"
    return column

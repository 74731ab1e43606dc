"""The class at a glance: which students have each part, and their theses. It counts the rows of the index."""

from collections.abc import Callable, Iterable

from claimgraph.formats.sheets import Sheet, Tally
from claimgraph.model_code.graph import ANSWER, COUNTER_ARGUMENT, NO, THESIS, UNSURE, YES
from claimgraph.report.index import HEADINGS, Row, class_sheet

ANSWERS = {YES: "Yes", NO: "No", UNSURE: "Unsure", None: "Not marked"}
_QUESTIONS = [THESIS, COUNTER_ARGUMENT, ANSWER]


def glance(rows: Iterable[Row]) -> dict[str, dict[str | None, list[str]]]:
    """The students' names, by question and verdict. A question that no essay has a verdict on is left out."""
    parts = {question: {verdict: list[str]() for verdict in ANSWERS} for question in _QUESTIONS}
    for row in rows:
        for question, students in parts.items():
            students[row.get(question)].append(row["name"])
    return {question: students for question, students in parts.items() if any(map(students.get, (YES, NO, UNSURE)))}


def sheets_for_people(rows: Callable[[], Iterable[Row]]) -> list[Sheet | Tally]:
    """The workbook's Class sheet, its chart and its theses. `rows` gives them anew each time."""
    if not (parts := glance(rows())):
        return [class_sheet(rows)]
    groups = {
        HEADINGS[question]: {ANSWERS[verdict]: names for verdict, names in students.items()}
        for question, students in parts.items()
    }
    keys = ["name", "quote", THESIS]
    header, theses = [HEADINGS[key] for key in keys], ([row.get(key) for key in keys] for row in rows())
    widths = dict(zip(header, [22, 76, 17], strict=True))
    return [class_sheet(rows), Tally("At a glance", groups), Sheet(header, theses, "Theses", widths, is_upright=True)]

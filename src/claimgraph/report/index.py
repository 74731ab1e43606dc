"""The class as a table for people. The report's index and the workbook's Class sheet are both this table."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from claimgraph.formats.sheets import Sheet
from claimgraph.model_code.graph import ANSWER, ARGUMENT, COUNTER_ARGUMENT, NO, THESIS, YES

NO_ARGUMENT, NO_POSITION = "No argument was found.", "No clear position."
HEADINGS = {
    "name": "Name",
    "detail": "Essay",
    "id": "Essay",
    ARGUMENT: "Makes an argument",
    "quote": "Thesis, or why there is none",
    THESIS: "Thesis found",
    COUNTER_ARGUMENT: "Counter-argument",
    ANSWER: "Answer to it",
    "claims": "Claims",
    "evidence": "Evidence",
    "premises": "Premises",
    "words": "Words",
    "corrected": "Corrected",
}
_FACTS = ["quote", THESIS, COUNTER_ARGUMENT, ANSWER, "claims", "evidence", "premises", "words", "corrected"]
_ONLY_IF_FILLED = {"evidence", "premises", "corrected"}
_ROSTER = "roster:"  # begins the key of a roster's column
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,11})(\.\d{1,3})?")
_WIDTHS = {
    heading: {"name": 24, "detail": 24, "id": 24, "quote": 60}.get(key, len(heading) + 5)
    for key, heading in HEADINGS.items()
}

Row = dict[str, Any]


def index_row(summary: Mapping[str, Any], roster: Mapping[str, Any]) -> Row:
    """What people see of a row of the summary: verdicts in place of guesses, and one count of claims.

    `detail` tells an essay from the student's others, and `id` from a namesake's too.
    """
    name, file, problem = summary["name"], summary["file"], summary["problem"]
    detail = summary["id"] if summary["id"] != name and not (file and str(summary["id"]) in file) else file
    if detail and name and name in detail:
        detail = detail.partition(name)[2].partition("/")[2] or detail  # without the student's folder
    row = {
        "id": summary["id"],
        "name": name,
        "detail": None if detail and detail.rpartition(".")[0] == name else detail,
        "problem": problem,
        "words": summary["words"],
        "corrected": YES if summary["corrected"] else None,
        **{_ROSTER + column: cell for column, cell in roster.items()},
    }
    if problem or summary["argument_verdict"] == NO:
        return row | {"quote": f"No result. {problem}" if problem else NO_ARGUMENT}
    row |= {question: summary[f"{question}_verdict"] for question in (THESIS, COUNTER_ARGUMENT, ANSWER)}
    row["quote"] = NO_POSITION if row[THESIS] == NO else summary["thesis"]
    if summary["claim_elements"] is None:
        return row | {"claims": summary["claims"], "premises": summary["premises"]}
    return row | {"claims": summary["claim_elements"], "evidence": summary["evidence_elements"]}


def index_columns(rows: Iterable[Row], always: Iterable[str] = ()) -> dict[str, str]:
    """Each column's key and heading: the name, the roster's columns that do not repeat it, and the facts."""
    essays, filled, theirs = Counter[tuple[str, str]](), set(always), dict[str, bool]()
    for row in rows:
        essays[row["name"], row["detail"]] += 1
        filled.update(key for key, cell in row.items() if cell is not None)
        for key in filter(lambda key: key.startswith(_ROSTER), row):
            theirs[key] = theirs.get(key, False) or _text(row[key]) not in ("", row["name"])
    ours = {key: HEADINGS[key] for key in _FACTS if key in filled or key not in _ONLY_IF_FILLED}
    has_namesakes = essays.total() > len({name for name, _ in essays})
    telling = "id" if essays.total() > len(essays) else "detail"
    first = {key: HEADINGS[key] for key in ["name", *[telling] * has_namesakes]}
    roster = {key: key.removeprefix(_ROSTER) for key, adds_something in theirs.items() if adds_something}
    taken = {*first.values(), *ours.values()}
    return (
        first | {key: f"{heading} (yours)" if heading in taken else heading for key, heading in roster.items()} | ours
    )


def class_sheet(rows: Callable[[], Iterable[Row]]) -> Sheet:
    """`rows` gives them anew each time. A roster's column of numbers holds numbers, even if CSV gave it as text."""
    columns = index_columns(rows())
    numeric = {key for key in columns if key.startswith(_ROSTER)}
    for row in rows():
        numeric = {key for key in numeric if _NUMBER.fullmatch(_text(row.get(key)) or "0")}

    def cell(row: Row, key: str) -> Any:
        return float(text) if key in numeric and (text := _text(row.get(key))) else row.get(key)

    return Sheet(list(columns.values()), ([cell(row, key) for key in columns] for row in rows()), "Class", _WIDTHS)


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()

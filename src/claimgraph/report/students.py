"""Whose essay it is, as far as its row or its folder says."""

import re
from pathlib import PurePosixPath

from claimgraph.inputs.tables import name_key
from claimgraph.model_code.graph import Graph
from claimgraph.report.summary import roster

# Headings of a roster, as `name_key` gives them. The first pattern that finds a filled cell wins.
_HEADINGS = [
    "(whatis|enter|type)?(your|students?|pupils?|learner|recipient)?(first|last|sur|fore|given|family|full)?name"
    "(firstandlast|ofstudent)?",
    "student|pupil|learner|author|writer",
    "(student)?(username|email(address)?)",
]
_MOODLE_FOLDER = re.compile(r"(.+)_\d+_assignsubmission_\w*")


def student_name(graph: Graph) -> str | None:
    cells = {column: str(value).strip() for column, value in roster(graph).items() if value is not None}
    for pattern in _HEADINGS:
        if names := [cell for column, cell in cells.items() if cell and re.fullmatch(pattern, name_key(column))]:
            return " ".join(dict.fromkeys(names))
    folders = map(_MOODLE_FOLDER.match, PurePosixPath(graph.origin.file or "").parts)
    return next((folder[1] for folder in folders if folder), None)


def heading(graph: Graph) -> dict[str, str | None]:
    """What the report calls an essay, and a second line that tells it from the student's others."""
    name, file = student_name(graph), PurePosixPath(graph.origin.file or "")
    if name:
        detail = graph.id if roster(graph) else file.name
    else:
        detail = str(file) if len(file.parts) > 1 and not roster(graph) and "/" not in (graph.id or "") else None
    return {"name": name or graph.id, "detail": None if detail == name else detail}

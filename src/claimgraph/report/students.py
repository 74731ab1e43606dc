"""Whose essay it is, as far as its row, its file, its folder or its heading says."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import filterfalse, islice, pairwise, takewhile
from pathlib import PurePosixPath
from statistics import median_low
from typing import Any

import regex

from claimgraph.ids import text_digest
from claimgraph.inputs.submission import Essay
from claimgraph.inputs.tables import name_key
from claimgraph.model_code.graph import Graph
from claimgraph.spool import spool

# Headings of a roster, as `name_key` gives them.
_WHOSE = "(?:whatis|enter|type)?(?:your|students?|pupils?|learners?|recipient)?"
_FIRST_NAME, _LAST_NAME = f"{_WHOSE}(first|fore|given)name", f"{_WHOSE}(last|sur|family)name"
_WHOLE_NAME = f"{_WHOSE}(full|firstandlast)?name(firstandlast|ofstudent)?|student|pupil|learner|author|writer"
_ACCOUNT = "(student)?(username|email(address)?)"
_ID = "(student|pupil|learner|candidate|user|sis(user)?)(id|number|no)"
# What a platform calls a student's folder or file.
_PLATFORMS = [
    r"(.+?)_\d+_assignsubmission_.*",  # Moodle
    r".+_([^_]+)_attempt_\d{4}(?:-\d\d){5}.*",  # Blackboard
    r"\d+-\d+ - (.+?) - .+",  # Brightspace
    r"([^\W\d_][^\s_]*)_(?:LATE_)?\d+_(?:\d+_.+|text\.html|link\.html)",  # Canvas
]
_GROUP_FOLDER = re.compile(
    r".*(?<![a-z])(period|class|block|section|group|year|grade|term|week|unit|draft|version|final|late|essay|"
    r"assignment|submission|train|validation|test)s?(?![a-z]).*|\d{1,2}[a-z]|p\d",
    re.IGNORECASE,
)
_MAX_FILES_OF_STUDENT = 2  # in the usual folder: with more, the folders are classes
_PARTICLE = "(?:de|del|la|da|di|van|von|der|den|bin|al)"
_NAME = rf"(?<name>\p{{Lu}}[\p{{L}}\p{{M}}'’.-]*(?: (?:{_PARTICLE} )*\p{{Lu}}[\p{{L}}\p{{M}}'’.-]*){{0,3}})"
_BYLINE = regex.compile(
    rf"(?i:(?:(?:student(?:'s)? )?name|student|from) ?: ?|(?<credit>author ?: ?|(?:written )?by:? )){_NAME}(?: <.*>)?"
)
_COURSE = re.compile(  # or the assignment
    r"(?:(?:ap|ib|honou?rs|advanced|american|british|world|english|language|arts|literature|composition|writing|"
    r"history|social|studies|science|civics|government|persuasive|argument(?:ative)?|opinion|research|first|second|"
    r"rough|final|essay|paper|draft|assignment|i+|iv|\d+)(?: |$))+",
    re.IGNORECASE,
)
_TEACHER_OR_CLASS = regex.compile(
    r"(?:Mrs?|Ms|Mx|Miss|Dr|Prof|Professor)\b\.? \p{Lu}\S*(?: \S+)?|.{0,30}\bPeriod \d\w*"
)
_MENTION = regex.compile(
    r"\b(?=\p{Lu})(?<!(?:name is|I am|I['’]m)(?: \p{Lu}\S*){0,3} )(\w[\w-]{1,30})(?:['’]s)? \p{Ll}"
)
_HEADING_LINES, _HEADING_CHARACTERS, _MAX_LINE = 6, 1000, 80


def student_name(graph: Graph) -> str | None:
    """From the first of: the roster's names, the platform or folder, the roster's ids, the heading, and the id."""
    essay = Essay.of_graph(graph)
    cells = {**(essay.meta or {}), **essay.columns}
    ids = graph.id, re.sub(r" \(\d+\)$", "", graph.id or "")  # a repeated one has gained a number
    row_id = next((own for cell in cells.values() if (own := _text(cell)) and own in ids), "")
    return (
        _roster_name(cells)
        or essay.student
        or _on_platform(essay.file or essay_id(graph))
        or (_cell(cells, _ID) if row_id.isdigit() or not row_id else None)  # a form only numbers its rows
        or row_id
        or _in_heading(graph.text)
        or essay_id(graph)
    )


def essay_id(graph: Graph) -> str | None:
    """The id, without the digests that a saved correction adds to it."""
    return graph.id and re.sub(rf"(-[\da-f]{{4}})?-{text_digest(graph.text)}$", "", graph.id)


def name_with_id(name: str, graph: Graph) -> str:
    """Tells namesakes apart, and a student's essays."""
    identifier = essay_id(graph) or name
    return identifier if name in identifier else f"{name[:30]} ({identifier})"


def student_id(graph: Graph) -> str:
    """The roster's number or account of the student, which tells namesakes apart. It is empty if there is none."""
    cells = {**(graph.meta or {}), **Essay.of_graph(graph).columns}
    return _cell(cells, _ID) or _cell(cells, _ACCOUNT)


def _on_platform(file: str | None) -> str | None:
    parts = PurePosixPath(file or "").parts
    return next((found[1] for part in parts for pattern in _PLATFORMS if (found := re.fullmatch(pattern, part))), None)


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def _cell(cells: Mapping[str, Any], heading: str) -> str:
    """The first filled cell under such a heading."""
    return next(filter(None, (_text(cells[name]) for name in cells if re.fullmatch(heading, name_key(name)))), "")


def _roster_name(cells: Mapping[str, Any]) -> str:
    """A column that is called `name` serves as it is, since it is also the summary's."""
    whole, first, last = (_cell(cells, heading) for heading in (_WHOLE_NAME, _FIRST_NAME, _LAST_NAME))
    parts = [whole] if whole and last in whole else [first or whole, last]
    return _text(cells.get("name")) or " ".join(filter(None, parts)) or _cell(cells, _ACCOUNT)


def _in_heading(text: str) -> str | None:
    """A byline among the short lines at the top, or a name directly above the teacher's or the class's.

    A course, a title and the author of the book that the essay is about may stand in the same places.
    """
    lines = filter(None, (" ".join(line.split()) for line in text[:_HEADING_CHARACTERS].splitlines()))
    top = islice(takewhile(lambda line: len(line) <= _MAX_LINE, lines), _HEADING_LINES)
    for line, below in pairwise([*filterfalse(_COURSE.fullmatch, top), ""]):
        if byline := _BYLINE.fullmatch(line):
            if not (byline["credit"] and _is_written_about(byline["name"], text)):
                return byline["name"]
        elif _TEACHER_OR_CLASS.fullmatch(below) and not _TEACHER_OR_CLASS.fullmatch(line) and _is_name(line, text):
            return line
    return None


def _is_written_about(name: str, text: str) -> bool:
    """As in "Lee shows" or "Lee's novel", and not in a signature or "My name is Ann Lee and"."""
    return any(found[1] == name.split()[-1] for found in _MENTION.finditer(text))


def _is_name(line: str, text: str) -> bool:
    """The essay itself has most of a title's words, in small letters."""
    if " " not in line or not regex.fullmatch(_NAME, line):
        return False
    words, used = line.lower().split(), set(re.findall(r"\w\w+", text))
    return 2 * sum(word in used for word in words) <= len(words)


def with_students(graphs: Iterable[Graph]) -> Iterator[Essay]:
    """The graphs, with the student's folder as `student`. They wait on disk until every folder is known.

    Students' folders are those at the first depth that has several, most of them with only a file or two.
    """
    files: dict[int, Counter[tuple[str, ...]]] = defaultdict(Counter)  # in each folder, by its depth
    with spool() as kept:
        for essay in map(Essay.of_graph, graphs):
            kept.append(essay)
            for depth, folder in enumerate(folders := _folders(essay), 1):
                if not _GROUP_FOLDER.fullmatch(folder):
                    files[depth][folders[:depth]] += 1
        levels = (files[depth] for depth in sorted(files) if len(files[depth]) > 1)
        students = next((own for own in levels if median_low(own.values()) <= _MAX_FILES_OF_STUDENT), Counter())
        depth = len(next(iter(students), ()))
        for essay in kept:
            folders = _folders(essay)[:depth]
            is_named = essay.student or _on_platform(essay.file) or folders not in students
            yield essay if is_named else replace(essay, student=folders[-1].removesuffix(".zip"))


def _folders(essay: Essay) -> tuple[str, ...]:
    return PurePosixPath(essay.file or "").parts[:-1]

"""An essay's text, cut into rows and into the pieces that are highlighted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from claimgraph.formats.labels import opposes, type_name
from claimgraph.model_code.graph import Component, Element
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import SCHOOL_ELEMENTS

_STYLES = {"MajorClaim": "thesis", "Claim": "claim", "Premise": "premise"}
_OTHER_STYLES = ["other-1", "other-2", "other-3", "other-4"]
# For each of a school essay's elements: its tag's letters, the name that teachers use, and its style.
_ELEMENTS = dict(
    zip(
        SCHOOL_ELEMENTS,
        [
            ("Le", "Lead", "other-4"),
            ("Th", "Thesis", "thesis"),
            ("Cl", "Claim", "claim"),
            ("Co", "Counterclaim", "against"),
            ("Re", "Rebuttal", "other-1"),
            ("Ev", "Evidence", "premise"),
            ("En", "Conclusion", "other-2"),
        ],
        strict=True,
    )
)


class Mark(NamedTuple):
    """A component or an element as it is shown. All that has the same `key` lights up together."""

    component: Any
    key: int
    tag: str
    name: str
    style: str


class Piece(NamedTuple):
    """`marks` cover it, the innermost last. `opened` are those that begin with it."""

    text: str
    marks: list[Mark]
    opened: list[Mark]


def make_mark(component: Component, key: int, number: int, types: Sequence[str]) -> Mark:
    """`types` are all that the essay has, so that those outside the essay scheme get different styles."""
    others = [kind for kind in types if kind not in _STYLES]
    style = _STYLES.get(component.type) or _OTHER_STYLES[others.index(component.type) % len(_OTHER_STYLES)]
    name = "Thesis" if component.type == "MajorClaim" else type_name(component)
    name += f" {component.stance.lower()}" if component.stance else ""
    return Mark(
        component, key, f"{initial(component)}{number}", name, "against" if opposes(component.stance) else style
    )


def element_marks(elements: Sequence[Element], first_key: int) -> list[Mark]:
    types, counts, marks = sorted({element.type for element in elements}), Counter[str](), []
    for key, element in enumerate(elements, first_key):
        other = element.type[:2], element.type, _OTHER_STYLES[types.index(element.type) % len(_OTHER_STYLES)]
        letters, name, style = _ELEMENTS.get(element.type, other)
        counts[letters] += 1
        marks.append(Mark(element, key, f"{letters}{counts[letters]}", name, style))
    return marks


def initial(component: Component) -> str:
    return "T" if component.type == "MajorClaim" else component.type[:1].upper()


def legend(marks: Iterable[Mark]) -> list[Mark]:
    order = ["thesis", "claim", "against", "premise", *_OTHER_STYLES]
    return sorted({mark.name: mark for mark in marks}.values(), key=lambda mark: order.index(mark.style))


def row_bounds(document: Document, components: Sequence[Component]) -> list[tuple[int, int]]:
    """They cover the text: first all above the body, which may be nothing, and then a row for each paragraph.

    Paragraphs that a component reaches across share a row.
    """
    inside = {
        number
        for component in components
        if (words := document.touched(component.start, component.end))
        for number in range(document.paragraph_of(words[0]) + 1, document.paragraph_of(words[-1]) + 1)
    }
    cuts = [
        _line_start(document, span.start) for number, span in enumerate(document.paragraphs) if number not in inside
    ]
    return list(pairwise([0, *([0] if 0 in inside else []), *cuts, len(document.text)]))


def pieces(text: str, start: int, end: int, marks: Sequence[Mark]) -> list[Piece]:
    """`marks` are those that have text between the two offsets, in text order. White space at the end is left out."""
    end = start + len(text[start:end].rstrip())
    cuts = {
        start,
        end,
        *(min(max(at, start), end) for mark in marks for at in (mark.component.start, mark.component.end)),
    }
    result, active, waiting = [], list[Mark](), list(reversed(marks))
    for left, right in pairwise(sorted(cuts)):
        opened = []
        while waiting and waiting[-1].component.start <= left:
            opened.append(waiting.pop())
        active = [mark for mark in [*active, *opened] if mark.component.end > left]
        result.append(Piece(text[left:right], active, opened))
    return result


def by_row(marks: Iterable[Mark], bounds: Sequence[tuple[int, int]]) -> list[list[Mark]]:
    rows: list[list[Mark]] = [[] for _ in bounds]
    row = 0
    for mark in sorted(marks, key=lambda mark: mark.component.start):
        while row + 1 < len(bounds) and mark.component.start >= bounds[row][1]:
            row += 1
        rows[row].append(mark)
    return rows


def _line_start(document: Document, word: int) -> int:
    """Before any marks that the word's line begins with, such as Markdown's."""
    floor, start = document.words[word - 1].end if word else 0, document.words[word].start
    return max(floor, *(document.text.rfind(end, floor, start) + 1 for end in "\r\n"))

"""An essay's text, cut into rows and into the pieces that are highlighted."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle, pairwise
from typing import Any, NamedTuple

from claimgraph.formats.labels import type_name
from claimgraph.model_code import elements as school
from claimgraph.model_code.graph import Component, Element, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Roles, Scheme
from claimgraph.report.facts import has_elements

ELEMENTS, GRAPH = "elements", "graph"  # the two grains of an argument
_OTHER_STYLES = ["other-1", "other-2", "other-3", "other-4"]
# For each of a school essay's elements: its tag's letters, the name that teachers use, and its style.
_ELEMENTS = {
    school.LEAD: ("Le", "Lead", "other-4"),
    school.POSITION: ("Th", "Thesis", "thesis"),
    school.CLAIM: ("Cl", "Claim", "claim"),
    school.COUNTERCLAIM: ("Co", "Counterclaim", "against"),
    school.REBUTTAL: ("Re", "Rebuttal", "other-1"),
    school.EVIDENCE: ("Ev", "Evidence", "premise"),
    school.CONCLUSION: ("En", "Conclusion", "other-2"),
}


class Mark(NamedTuple):
    """A component or an element as it is shown. All that has the same `key` lights up together."""

    component: Any
    key: int
    tag: str
    name: str
    style: str


class Label(NamedTuple):
    """What a passage can be marked as."""

    type: str
    stance: str | None


class Look(NamedTuple):
    """How a label is shown: the letters of its tags, its name, and its colour and underline."""

    letters: str
    name: str
    style: str


class Piece(NamedTuple):
    """A stretch of text with the `marks` that cover it, the innermost last. `opened` are those that begin here."""

    text: str
    marks: list[Mark]
    opened: list[Mark]
    is_stressed: bool = False


def component_name(label: Label, roles: Roles, *, beside_elements: bool = False) -> str:
    """Beside elements, "claim" is an element's name, so the graph's claims are called points."""
    name = "Point" if beside_elements and label.type == school.CLAIM else type_name(label.type, roles)
    return name + (f" {label.stance.lower()}" if label.stance else "")


def component_looks(found: Iterable[Label], roles: Roles, *, beside_elements: bool = False) -> dict[Label, Look]:
    """Each label has letters of its own, and those with no role get different styles."""
    names = {label: component_name(label, roles, beside_elements=beside_elements) for label in found}
    styles = {roles.premise: "premise", roles.claim: "claim", roles.thesis: "thesis"}
    styles |= zip(sorted({label.type for label in names} - set(styles)), cycle(_OTHER_STYLES))
    letters = _letters(names.values())
    return {
        label: Look(letters[name], name, "against" if label.stance in roles.opposes else styles[label.type])
        for label, name in names.items()
    }


def element_looks(types: Iterable[str]) -> dict[Label, Look]:
    letters = _letters(types)
    styles = dict(zip(sorted(letters), cycle(_OTHER_STYLES)))
    return {Label(name, None): Look(*_ELEMENTS.get(name, (letters[name], name, styles[name]))) for name in letters}


def _letters(names: Iterable[str]) -> dict[str, str]:
    """Each name's initials or, where names share those, as much of its start as tells it from them."""
    initials = {name: "".join(word[0] for word in name.split()).upper() for name in names}
    letters = {}
    for name, own in initials.items():
        rivals = [other for other in initials if other != name and initials[other] == own]
        starts = (name[:size] for size in range(1, len(name)))
        free = (start for start in starts if not any(other.startswith(start) for other in rivals))
        letters[name] = next(free, name) if rivals else own
    return letters


def component_marks(graph: Graph) -> dict[int, Mark]:
    """By component id."""
    found = [Label(component.type, component.stance) for component in graph.components]
    looks = component_looks(found, Roles.of(graph), beside_elements=has_elements(graph))
    return {mark.component.id: mark for mark in _numbered(graph.components, [looks[label] for label in found], 0)}


def element_marks(
    elements: Sequence[Element], first_key: int, doubts: Callable[[Element], bool] = lambda element: False
) -> list[Mark]:
    """The tag of one that is in doubt ends in a question mark."""
    looks = element_looks(element.type for element in elements)
    marks = _numbered(elements, [looks[Label(element.type, None)] for element in elements], first_key)
    return [mark._replace(tag=mark.tag + "?" * doubts(mark.component)) for mark in marks]


def _numbered(passages: Sequence[Component | Element], looks: Sequence[Look], first_key: int) -> list[Mark]:
    """Tags are numbered for each label: Th1, Cl1, Cl2 and so on."""
    counts, marks = Counter[str](), []
    for key, (passage, (letters, name, style)) in enumerate(zip(passages, looks, strict=True), first_key):
        counts[letters] += 1
        marks.append(Mark(passage, key, f"{letters}{counts[letters]}", name, style))
    return marks


def labels(scheme: Scheme) -> dict[str, Mapping[Label, Look]]:
    """A scheme's labels in each grain, and how they are shown."""
    stances: dict[str, Sequence[str | None]] = dict.fromkeys(scheme.stance_types, scheme.stances)
    found = [Label(name, stance) for name in scheme.component_types for stance in stances.get(name, [None])]
    return {
        ELEMENTS: element_looks(scheme.element_types),
        GRAPH: component_looks(found, scheme.get_roles(), beside_elements=bool(scheme.element_types)),
    }


def legend(marks: Iterable[Mark]) -> list[Mark]:
    order = ["thesis", "claim", "against", "premise", *_OTHER_STYLES]
    return sorted({mark.name: mark for mark in marks}.values(), key=lambda mark: order.index(mark.style))


def row_bounds(document: Document, components: Sequence[Component]) -> list[tuple[int, int]]:
    """The offsets of the rows that cover the text: first the title and all above it, then each paragraph.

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


def pieces(text: str, start: int, end: int, marks: Sequence[Mark], stressed: Sequence[range] = ()) -> list[Piece]:
    """Cut a row wherever one of its `marks`, which are in text order, starts or ends. Trailing space is left out.

    `stressed` are ranges of offsets that stand out.
    """
    end = start + len(text[start:end].rstrip())
    spans = [*stressed, *(range(mark.component.start, mark.component.end) for mark in marks)]
    cuts = {start, end, *(min(max(at, start), end) for span in spans for at in (span.start, span.stop))}
    inside = {at for span in stressed for at in span}
    result, active, waiting = [], list[Mark](), list(reversed(marks))
    for left, right in pairwise(sorted(cuts)):
        opened = []
        while waiting and waiting[-1].component.start <= left:
            opened.append(waiting.pop())
        active = [mark for mark in [*active, *opened] if mark.component.end > left]
        result.append(Piece(text[left:right], active, opened, left in inside))
    return result


def element_pieces(
    text: str, start: int, end: int, marks: Sequence[Mark], stressed: Sequence[range] = ()
) -> list[Piece]:
    """One paragraph's pieces, from all the essay's marks. An element that crosses a break is marked on each side."""
    first = bisect_right(marks, start, key=lambda mark: mark.component.end)
    return pieces(
        text, start, end, marks[first : bisect_left(marks, end, key=lambda mark: mark.component.start)], stressed
    )


def by_row(marks: Iterable[Mark], bounds: Sequence[tuple[int, int]]) -> list[list[Mark]]:
    rows: list[list[Mark]] = [[] for _ in bounds]
    row = 0
    for mark in sorted(marks, key=lambda mark: mark.component.start):
        while row + 1 < len(bounds) and mark.component.start >= bounds[row][1]:
            row += 1
        rows[row].append(mark)
    return rows


def _line_start(document: Document, word: int) -> int:
    """The offset at which the word's line starts, before any signs such as Markdown's `#`."""
    floor, start = document.words[word - 1].end if word else 0, document.words[word].start
    return max(floor, *(document.text.rfind(end, floor, start) + 1 for end in "\r\n"))

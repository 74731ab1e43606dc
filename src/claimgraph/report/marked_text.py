"""An essay's text, cut into rows and into the pieces that are highlighted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle, pairwise
from typing import Any, NamedTuple

from claimgraph.model_code import scheme
from claimgraph.model_code.graph import Component, Element, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Roles, Scheme

ELEMENTS, GRAPH = "elements", "graph"  # the two readings of an essay
_OTHER_STYLES = ["other-1", "other-2", "other-3", "other-4"]
# For each of a school essay's elements: its tag's letters, the name that teachers use, and its style.
_ELEMENTS = {
    scheme.LEAD: ("Le", "Lead", "other-4"),
    scheme.POSITION: ("Th", "Thesis", "thesis"),
    scheme.CLAIM: ("Cl", "Claim", "claim"),
    scheme.COUNTERCLAIM: ("Co", "Counterclaim", "against"),
    scheme.REBUTTAL: ("Re", "Rebuttal", "other-1"),
    scheme.EVIDENCE: ("Ev", "Evidence", "premise"),
    scheme.CONCLUSION: ("En", "Conclusion", "other-2"),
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


class Piece(NamedTuple):
    """A stretch of text with the `marks` that cover it, the innermost last. `opened` are those that begin here."""

    text: str
    marks: list[Mark]
    opened: list[Mark]


def make_mark(component: Component, key: int, number: int, roles: Roles, types: Iterable[str]) -> Mark:
    """`types` are all that the essay has, so that those with no role get different styles."""
    styles = {roles.premise: "premise", roles.claim: "claim", roles.thesis: "thesis"}
    styles |= zip(sorted(set(types) - set(styles)), cycle(_OTHER_STYLES))
    style = "against" if component.stance in roles.opposes else styles[component.type]
    name = _name(component, roles) + (f" {component.stance.lower()}" if component.stance else "")
    return Mark(component, key, f"{name[:1].upper()}{number}", name, style)


def component_marks(graph: Graph) -> dict[int, Mark]:
    """By component id. Tags are numbered for each initial: T1, C1, C2 and so on."""
    roles, types = Roles.of(graph), {component.type for component in graph.components}
    marks, counts = {}, Counter[str]()
    for key, component in enumerate(graph.components):
        initial = _name(component, roles)[:1].upper()
        counts[initial] += 1
        marks[component.id] = make_mark(component, key, counts[initial], roles, types)
    return marks


def element_marks(elements: Sequence[Element], first_key: int) -> list[Mark]:
    types, counts, marks = sorted({element.type for element in elements}), Counter[str](), []
    for key, element in enumerate(elements, first_key):
        other = element.type[:2], element.type, _OTHER_STYLES[types.index(element.type) % len(_OTHER_STYLES)]
        letters, name, style = _ELEMENTS.get(element.type, other)
        counts[letters] += 1
        marks.append(Mark(element, key, f"{letters}{counts[letters]}", name, style))
    return marks


def labels(own: Scheme) -> dict[str, list[Label]]:
    """A scheme's labels in each reading."""
    stances: dict[str, Sequence[str | None]] = dict.fromkeys(own.stance_types, own.stances)
    return {
        ELEMENTS: [Label(name, None) for name in own.element_types],
        GRAPH: [Label(name, stance) for name in own.component_types for stance in stances.get(name, [None])],
    }


def label_marks(own: Scheme) -> dict[str, list[Mark]]:
    """How each label is shown in each reading, as the mark of an empty passage."""
    found, roles = labels(own), own.get_roles()
    blank: dict[str, Any] = {"start": 0, "end": 0, "text": ""}
    components = [Component(id=0, type=name, stance=stance, **blank) for name, stance in found[GRAPH]]
    return {
        ELEMENTS: element_marks([Element(type=name, **blank) for name, _ in found[ELEMENTS]], 0),
        GRAPH: [make_mark(component, 0, 1, roles, own.component_types) for component in components],
    }


def _name(component: Component, roles: Roles) -> str:
    return "Thesis" if component.type == roles.thesis else component.type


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


def pieces(text: str, start: int, end: int, marks: Sequence[Mark]) -> list[Piece]:
    """Cut a row wherever one of its `marks`, which are in text order, starts or ends. Trailing space is left out."""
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
    """The offset at which the word's line starts, before any signs such as Markdown's `#`."""
    floor, start = document.words[word - 1].end if word else 0, document.words[word].start
    return max(floor, *(document.text.rfind(end, floor, start) + 1 for end in "\r\n"))

"""What `claimgraph learn` gains from 30 essays: of a teacher with a scripted habit, and with PERSUADE's own labels.

CLAIMGRAPH_DATA=... python benchmarks/learning.py [MODEL [report|tuning [ESSAYS]]]

A habit is a rule that rewrites the raters' labels. Settings are chosen on the `tuning` essays, and figures come from
the `report` essays. Both are from the validation split, and they share none. Each draw learns from some of them, and
is scored on the rest.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import claimgraph
from claimgraph.model_code.account import marked
from claimgraph.model_code.elements import CLAIM, CONCLUSION, COUNTERCLAIM, POSITION
from claimgraph.model_code.graph import Element, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_words import split_sentences

POOL = 240  # essays for tuning, and as many for the report
_CONCESSION = re.compile(
    r"(although|even though|though|even if|while|despite|admittedly|granted|of course|sure|yes|it is true)\b"
    r"|.*\b(some|many|other) (people |students )?(may|might|would|could|will) (say|argue|think|believe)\b",
    re.IGNORECASE | re.DOTALL,
)

Habit = Callable[[Document, list[Element]], list[Element]]


def concessions(document: Document, elements: list[Element]) -> list[Element]:
    """Every sentence that concedes is a Counterclaim, unless it touches one already, or the Position."""
    for sentence in _sentences(document):
        new = Element(type=COUNTERCLAIM, **document.place(sentence))
        touched = {own.type for own in elements if own.start < new.end and new.start < own.end}
        if _CONCESSION.match(new.text) and touched.isdisjoint({COUNTERCLAIM, POSITION}):
            elements = marked(document, elements, sentence, new)
    return elements


def restated_thesis(document: Document, elements: list[Element]) -> list[Element]:
    """The conclusion's sentence that has most of the Position's longer words, and at least a quarter, has no mark."""
    thesis = _longer_words(" ".join(own.text for own in elements if own.type == POSITION))
    closing = {word for own in elements if own.type == CONCLUSION for word in document.touched(own.start, own.end)}
    shared = {
        sentence: len(thesis & _longer_words(document.place(sentence)["text"]))
        for sentence in _sentences(document)
        if 2 * len(closing.intersection(sentence)) > len(sentence)
    }
    best = max(shared, key=shared.__getitem__, default=None)
    return marked(document, elements, best, None) if best and 4 * shared[best] >= len(thesis) > 0 else elements


def listed_reasons(document: Document, elements: list[Element]) -> list[Element]:
    """The Claims that directly follow the Position, in the first paragraph, are part of it."""
    index = next((index for index, own in enumerate(elements) if own.type == POSITION), len(elements))
    stop = document.words[document.paragraphs[0][-1]].end
    last = index
    while last + 1 < len(elements) and elements[last + 1].type == CLAIM and elements[last + 1].end <= stop:
        last += 1
    if last == index:
        return elements
    words = document.touched(elements[index].start, elements[last].end)
    return marked(document, elements, words, Element(type=POSITION, **document.place(words)))


# Each with the classes that it concerns.
HABITS: dict[str, tuple[Habit, list[str]]] = {
    "Every concession is a Counterclaim": (concessions, [COUNTERCLAIM]),
    "The restated thesis is no Conclusion": (restated_thesis, [CONCLUSION]),
    "Reasons listed after the thesis are part of it": (listed_reasons, [POSITION, CLAIM]),
}


def _sentences(document: Document) -> Iterator[range]:
    return (own for paragraph in document.paragraphs for own in split_sentences(document.words, paragraph))


def _longer_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def with_habit(gold: Graph, habit: Habit) -> Graph:
    elements = habit(Document.from_text(gold.text), list(gold.elements))
    return replace(gold, elements=tuple(replace(own, target=None) for own in elements))


def pool(part: str) -> list[Graph]:
    rows = claimgraph.load_corpus("persuade", split="validation")
    return [Graph.from_dict(rows[2 * index + (part == "report")]) for index in range(POOL)]

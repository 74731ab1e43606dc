"""Which comments an essay gets. They rest on sure verdicts and on a person's marks, and on nothing else."""

from collections.abc import Iterator
from typing import NamedTuple

from claimgraph.model_code import elements as school
from claimgraph.model_code.graph import ANSWER, ARGUMENT, COUNTER_ARGUMENT, NO, THESIS, YES, Component, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_words import split_sentences
from claimgraph.model_code.scheme import Roles
from claimgraph.report.facts import Facts, Passage, find_facts, has_elements, surest
from claimgraph.report.handback.wording import FROM_MARKS, FROM_PROGRAM, TEACHER, Wording

PROGRAM, NOTE = "claimgraph (a program)", "note"
# The names of comments in the wording.
KINDS = {THESIS: "thesis", COUNTER_ARGUMENT: "counter-argument", ANSWER: "answer", ARGUMENT: "argument"}
_OTHER_ELEMENTS = {
    school.LEAD: "lead",
    school.CLAIM: "claim",
    school.EVIDENCE: "evidence",
    school.CONCLUSION: "conclusion",
}


class Comment(NamedTuple):
    """On the text between two offsets. `kind` is its name in the wording, and `signature` says where it came from."""

    start: int
    end: int
    kind: str
    words: str
    signature: str = ""
    author: str = PROGRAM


class _Finding(NamedTuple):
    kind: str
    start: int
    end: int
    is_marked: bool  # by a person


def comments_on(graph: Graph, document: Document, wording: Wording) -> list[Comment]:
    """In text order, with the teacher's notes. On one passage, its name comes before a question."""
    facts = find_facts(graph, document)
    findings = [*_parts(graph, facts), *_questions(graph, document, facts)] if document.words else []
    comments = [
        Comment(start, end, kind, wording[kind], wording[FROM_MARKS if is_marked and graph.corrected else FROM_PROGRAM])
        for kind, start, end, is_marked in findings
        if wording[kind]
    ]
    notes = [Comment(own.start, own.end, NOTE, own.note, "", wording[TEACHER]) for own in graph.teacher_notes or ()]
    return sorted([*comments, *notes], key=lambda comment: comment.start)


def _parts(graph: Graph, facts: Facts) -> Iterator[_Finding]:
    """Every part that a person marked. Of the model's, only the one that a "yes" rests on."""
    for question, passages in facts.found.items():
        if facts.verdicts.get(question) == YES and (best := surest(passages)):
            marked = [passage for passage in passages if passage.score is None]
            for passage in marked if marked and question != THESIS else [best]:
                if question == ANSWER and isinstance(passage, Component):
                    passage = _answer_to(graph, passage)
                yield _Finding(KINDS[question], passage.start, passage.end, passage.score is None)
    others: list[tuple[str | None, Passage]] = [(_OTHER_ELEMENTS.get(own.type), own) for own in graph.elements]
    if not has_elements(graph):
        roles, named = Roles.of(graph), {passage for passages in facts.found.values() for passage in passages}
        named |= {_answer_to(graph, own) for own in facts.answers or () if isinstance(own, Component)}
        kinds = {roles.claim: "claim", roles.premise: "evidence"}
        others = [(kinds.get(own.type), own) for own in graph.components if own not in named]
    yield from (_Finding(kind, own.start, own.end, True) for kind, own in others if kind and own.score is None)


def _answer_to(graph: Graph, objection: Component) -> Component:
    """The first component that attacks an objection, or else what backs it. The facts say that there is one."""
    opposes, backing = Roles.of(graph).opposes, {objection.id}
    while True:
        links = [link for link in graph.relations if link.target in backing and link.source not in backing]
        if not links:
            return objection
        if attackers := {link.source for link in links if link.type in opposes}:
            return next(component for component in graph.components if component.id in attackers)
        backing |= {link.source for link in links}


def _questions(graph: Graph, document: Document, facts: Facts) -> Iterator[_Finding]:
    """One for each "no": where a thesis or a counter-argument would go, and on the view that has no answer."""
    marks = graph.elements if facts.from_elements else graph.components
    is_checked = bool(marks) and all(mark.score is None for mark in marks)
    paragraphs = document.prose or [range(len(document.words))]
    opening = document.offsets(split_sentences(document.words, paragraphs[0])[0])
    closing = document.offsets(split_sentences(document.words, paragraphs[-1])[-1])
    places = {ARGUMENT: opening}
    if facts.verdicts.get(ARGUMENT) != NO:
        places = {THESIS: opening, COUNTER_ARGUMENT: closing}
        if facts.verdicts.get(COUNTER_ARGUMENT) == YES and (view := surest(facts.counter_arguments or ())):
            places[ANSWER] = view.start, view.end
    for question, place in places.items():
        # An essay with no thesis marked has the verdict "no" even from a model that was never fitted to say so.
        if facts.verdicts.get(question) == NO and (is_checked or (graph.verdicts or {}).get(question) == NO):
            yield _Finding(f"no {KINDS[question]}", *place, is_checked)

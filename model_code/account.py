"""The rules that make an essay's elements and its graph one account. The decoder and corrections both follow them.

1. A component opposes the writer only if the essay has a Counterclaim, and a claim in a Position or a Claim never does.
2. A Rebuttal comes after a Counterclaim. An opposing component is attacked only if the essay has a Rebuttal.
3. There is a major claim if and only if there is a Position.
4. A span holds any frame that denies it: see decoding_denials.py.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .elements import CLAIM, CONCLUSION, COUNTERCLAIM, POSITION, REBUTTAL, TARGET_TYPES
from .graph import ANSWER, COUNTER_ARGUMENT, NO, THESIS, YES, Element, Graph
from .processing_document import Document
from .processing_parser import IMPOSSIBLE, element_owners
from .processing_words import split_sentences
from .scheme import Roles

EVIDENCE_OF = {THESIS: POSITION, COUNTER_ARGUMENT: COUNTERCLAIM, ANSWER: REBUTTAL}  # the element behind each verdict


def marked(document: Document, elements: Sequence[Element], words: range, new: Element | None) -> list[Element]:
    """The elements with these words given to a new one, or to none. Targets are not renewed.

    An element of the same type that the words touch is replaced, as is any other Position. One of another type keeps
    its other words.
    """
    kept, name = [new] if new else [], new.type if new else None
    for element in elements:
        own = document.touched(element.start, element.end)
        if own.stop <= words.start or words.stop <= own.start:
            kept += [] if element.type == name == POSITION else [element]
        elif element.type != name:
            rests = (_trimmed(document, rest) for rest in (range(own.start, words.start), range(words.stop, own.stop)))
            kept += [replace(element, **document.place(rest)) for rest in rests if rest]
    return sorted(kept, key=lambda element: element.start)


def _trimmed(document: Document, words: range) -> range:
    """Without the punctuation that it would begin with."""
    return range(next((word for word in words if document.words[word].form[0].isalnum()), words.stop), words.stop)


def without_early_rebuttals(elements: Sequence[Element]) -> list[Element]:
    """The elements, but for any Rebuttal that no Counterclaim comes before. Targets are not renewed."""
    first = next((index for index, element in enumerate(elements) if element.type == COUNTERCLAIM), len(elements))
    return [element for index, element in enumerate(elements) if element.type != REBUTTAL or index > first]


@dataclass(frozen=True)
class Agreement:
    """What an essay's elements allow its components, which are given as ranges of words."""

    document: Document
    elements: Sequence[Element]

    @cached_property
    def _owners(self) -> list[int]:
        return element_owners(self.document, self.elements).tolist()

    def owner(self, span: range) -> int:
        """The index of the element that holds more than half of the span's words, or -1."""
        owners = self._owners[span.start : span.stop]
        middle = owners[len(span) // 2]
        return middle if 2 * owners.count(middle) > len(span) else -1

    def type_of(self, span: range) -> str:
        return self.elements[owner].type if (owner := self.owner(span)) >= 0 else ""

    def with_thesis_spans(self, spans: Sequence[range]) -> list[range]:
        """A Position that holds no span gets its longest sentence as one, in place of those that this overlaps."""
        while empty := set(self._positions) - set(map(self.owner, spans)):
            theses = [self._longest_sentence(index) for index in empty]
            taken = {word for thesis in theses for word in thesis}
            spans = [*theses, *(span for span in spans if taken.isdisjoint(span))]
        return sorted(spans, key=lambda span: span.start)

    def type_scores(self, spans: Sequence[range], scores: np.ndarray, thesis: int) -> np.ndarray:
        """`scores` [spans, types], with those ruled out that would contradict the elements on the thesis.

        Each Position holds a major claim. Any other lies in a conclusion, and only if there is a Position.
        """
        owners, scores = np.array([self.owner(span) for span in spans]), scores.copy()
        holders = (POSITION, CONCLUSION) if self._positions else ()
        scores[[self.type_of(span) not in holders for span in spans], thesis] = IMPOSSIBLE
        for index in self._positions:
            if len(inside := np.flatnonzero(owners == index)):
                scores[inside[scores[inside, thesis].argmax()], np.arange(scores.shape[1]) != thesis] = IMPOSSIBLE
        return scores

    def oppositions(
        self, spans: Sequence[range], heads: Mapping[int, int], guesses: Sequence[bool | None]
    ) -> list[bool]:
        """Whether each span of a forest opposes its head or, if it has none, the writer.

        `guesses` stand where the elements allow them; None is for a root that takes no side. A span in a Counterclaim
        opposes the writer. One in a Rebuttal, a Claim or a Position that a person marked is on the writer's side.
        """
        present = {element.type for element in self.elements}
        opposes, against = [False] * len(spans), [False] * len(spans)
        for index in _from_the_roots(len(spans), heads):
            head_is_against = against[heads[index]] if index in heads else False
            side = self._side(spans[index], is_root=index not in heads)
            is_against = head_is_against != bool(guesses[index]) if side is None else side
            if guesses[index] is None or COUNTERCLAIM not in present:
                is_against = False
            against[index] = is_against or (head_is_against and REBUTTAL not in present)
            opposes[index] = against[index] != head_is_against
        return opposes

    def _side(self, span: range, is_root: bool) -> bool | None:
        """Whether the elements put the span against the writer, or None if they leave that open."""
        if (name := self.type_of(span)) == COUNTERCLAIM:
            return True
        if name in (POSITION, CLAIM, REBUTTAL) and self.elements[self.owner(span)].score is None:
            return False
        return False if is_root and self.touches_own_point(span) else None

    def touches_own_point(self, span: range) -> bool:
        """Whether a word of the span lies in a Position or a Claim."""
        touched = set(self._owners[span.start : span.stop]) - {-1}
        return any(self.elements[index].type in (POSITION, CLAIM) for index in touched)

    @cached_property
    def _positions(self) -> list[int]:
        """The indices of the Positions that have a word of a paragraph. A gold one may lie in the title."""
        positions = [index for index, element in enumerate(self.elements) if element.type == POSITION]
        return [index for index in positions if self._parts(index)]

    def _parts(self, index: int) -> list[range]:
        """An element's words, by paragraph."""
        own = self.document.touched(self.elements[index].start, self.elements[index].end)
        parts = (range(max(p.start, own.start), min(p.stop, own.stop)) for p in self.document.prose)
        return [part for part in parts if part]

    def _longest_sentence(self, index: int) -> range:
        """An element's longest sentence, without its closing punctuation, which no component has."""
        words = self.document.words
        longest = max((sentence for part in self._parts(index) for sentence in split_sentences(words, part)), key=len)
        while len(longest) > 1 and not words[longest[-1]].form[0].isalnum():
            longest = longest[:-1]
        return longest


def _from_the_roots(size: int, heads: Mapping[int, int]) -> Iterator[int]:
    """The nodes of a forest, each after its head."""
    children = defaultdict(list)
    for source, target in heads.items():
        children[target].append(source)
    waiting = [index for index in range(size) if index not in heads]
    while waiting:
        yield (index := waiting.pop())
        waiting += children[index]


def opposing_roles(graph: Graph) -> list[str]:
    """For each component of a forest, the element that its links make it: Counterclaim, Rebuttal or "".

    A Counterclaim turns against the writer, and a Rebuttal turns back.
    """
    heads, opposes = _forest_of(graph, Roles.of(graph))
    against = [False] * len(graph.components)
    for index in _from_the_roots(len(against), heads):
        against[index] = (index in heads and against[heads[index]]) != bool(opposes[index])
    return [(COUNTERCLAIM if own else REBUTTAL) if turns else "" for own, turns in zip(against, opposes, strict=True)]


def _forest_of(graph: Graph, roles: Roles) -> tuple[dict[int, int], list[bool | None]]:
    heads = {relation.source: relation.target for relation in graph.relations}
    labels = {c.id: c.stance for c in graph.components} | {r.source: r.type for r in graph.relations}
    return heads, [None if label is None else label in roles.opposes for label in labels.values()]


def with_agreeing_sides(graph: Graph, document: Document, stances: Sequence[str], links: Sequence[str]) -> Graph:
    """The graph with the stances and relation types that its elements allow.

    `stances` and `links` each have the label that supports, and then the one that opposes.
    """
    spans = [document.touched(component.start, component.end) for component in graph.components]
    opposes = Agreement(document, graph.elements).oppositions(spans, *_forest_of(graph, Roles.of(graph)))
    return replace(
        graph,
        components=tuple(replace(c, stance=c.stance and stances[opposes[c.id]]) for c in graph.components),
        relations=tuple(replace(link, type=links[opposes[link.source]]) for link in graph.relations),
    )


def contradictions(graph: Graph) -> Iterator[str]:
    """Each way in which a graph, its elements, their targets and its verdicts fail to give one account."""
    roles, document, types = Roles.of(graph), Document.from_text(graph.text), [e.type for e in graph.elements]
    agreement, turns = Agreement(document, graph.elements), opposing_roles(graph)
    if COUNTERCLAIM in turns and COUNTERCLAIM not in types:
        yield "a component opposes the writer, and there is no Counterclaim"
    for component in graph.components:
        holder = agreement.type_of(document.touched(component.start, component.end))
        if component.stance in roles.opposes and holder in (POSITION, CLAIM):
            yield f"component {component.id} is against the writer, and lies in a {holder}"
    if len(without_early_rebuttals(graph.elements)) < len(types):
        yield "a Rebuttal has no Counterclaim before it"
    if REBUTTAL in turns and REBUTTAL not in types:
        yield "an opposing component is attacked, and there is no Rebuttal"
    if any(component.type == roles.thesis for component in graph.components) != (POSITION in types):
        yield "there is a major claim or a Position, and not both"
    for element in graph.elements:
        if element.target is not None and types[element.target] not in TARGET_TYPES.get(element.type, ()):
            yield f"a {element.type} points at a {types[element.target]}"
        if element.target is None and POSITION in {*TARGET_TYPES.get(element.type, ())} & {*types}:
            yield f"a {element.type} points at nothing"
    for question, name in EVIDENCE_OF.items():
        if (graph.verdicts or {}).get(question) == (NO if name in types else YES):
            yield f"the verdict on the {question} opposes the elements"

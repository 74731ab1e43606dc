"""The elements of a new draft: the old draft's where its words remain, and its own where they are new.

Each word gets an owner: an index that counts through the old graph's elements and then the new one's, or -1 for none.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from claimgraph.drafts.revision import KEPT_WORDS, Revision, runs
from claimgraph.model_code.account import without_early_rebuttals
from claimgraph.model_code.elements import CONCLUSION, COUNTERCLAIM, EVIDENCE, LEAD, POSITION, REBUTTAL
from claimgraph.model_code.graph import Element, Graph, with_targets
from claimgraph.model_code.processing_parser import element_owners

SINGLE = LEAD, POSITION, CONCLUSION  # an essay has one of each, as a rule


def carried_elements(old: Graph, new: Graph, revision: Revision) -> tuple[Element, ...]:
    owners = _Owners(old, new, revision)
    owners.fill_insertions()
    owners.take_what_is_new()
    owners.keep_marked_thesis_alone()
    owners.join_neighbours()
    owners.attach_scraps()
    owners.take_what_the_rules_need()
    return owners.elements()


class _Owners:
    """`fresh` has each word's owner in the new draft's own graph, and `inherited` that of its source in the old one."""

    def __init__(self, old: Graph, new: Graph, revision: Revision) -> None:
        self.old, self.new, self.revision, self.draft = old, new, revision, revision.new
        self.both, self.first = [*old.elements, *new.elements], len(old.elements)
        fresh = element_owners(self.draft.document, new.elements)
        self.fresh = np.where(fresh < 0, -1, fresh + self.first)
        self.inherited = revision.inherited(old.elements)
        self.owners = self.inherited.copy()
        self.starts = {len(fresh), *(sentence.start for sentence in self.draft.sentences)}  # and the end of the text

    def fill_insertions(self) -> None:
        """A new sentence is as the new graph has it. Words put into an old one go with those beside them."""
        is_inserted = self.revision.source < 0
        for sentence in self.draft.sentences:
            for run in (run for inserted, run in runs(is_inserted, sentence) if inserted):
                if run == sentence:
                    self.owners[run] = self.fresh[run]
                    continue
                goes_on = run.stop < sentence.stop and self.fresh[run.start] == self.fresh[run.stop]
                self.owners[run] = self.owners[run.stop if goes_on or run.start == sentence.start else run.start - 1]

    def take_what_is_new(self) -> None:
        """A new clause or a rewritten sentence is as the new graph has it too, and so is what a person marked there."""
        is_persons = self._is_persons() & (self.revision.source >= 0)
        is_open, is_kept = (self.fresh < 0) & ~is_persons & self.new.corrected, self.revision.is_untouched | is_persons
        for element in filter(self.revision.stands_alone, self.new.elements):
            words = self.draft.words(element)
            is_open[words] = ~is_kept[words] | (element.score is None)
        self.owners[is_open] = self.fresh[is_open]

    def keep_marked_thesis_alone(self) -> None:
        """A thesis that a person marked has no rival of the model's, nor one from the earlier draft."""
        theses = {owner for owner in np.unique(self.owners).tolist() if self._type(owner) == POSITION}
        if marked := {owner for owner in theses if self.both[owner].score is None}:
            latest = {owner for owner in marked if owner >= self.first}
            is_rival = np.isin(self.owners, list(theses - (latest or marked)))
            self.owners[is_rival] = self.fresh[is_rival] if latest else -1

    def join_neighbours(self) -> None:
        """New words join an old element that they lie in or go on with, unless they make a point of their own."""
        stretches = runs(self.owners)
        for index, (owner, words) in enumerate(stretches):
            if owner < self.first or (element := self.both[owner]).score is None:
                continue
            beside = [other for other, _ in stretches[max(0, index - 1) : index + 2] if 0 <= other < self.first]
            alike = next((other for other in beside if self._type(other) == element.type), None)
            is_part, is_inside = not self.revision.stands_alone(element), len(beside) == 2 and beside[0] == beside[1]
            is_clause = words.start not in self.starts or words.stop not in self.starts
            if is_inside and (is_part or (is_clause and alike is not None)):
                self.owners[words] = beside[0]
            elif alike is not None:
                is_reworded = 2 * (self.inherited[words] == alike).sum() > len(words)
                if is_reworded or element.type in SINGLE or (is_part and (is_clause or element.type != EVIDENCE)):
                    self.owners[words] = alike

    def attach_scraps(self) -> None:
        """What an edit leaves of an element, if only a stop or a few words, goes with the rest of its sentence."""
        source, starts = self.revision.source, self.starts
        is_changed = self.revision.is_changed[1]
        for word in (np.flatnonzero((np.diff(source) != 1) | is_changed[1:] | is_changed[:-1]) + 1).tolist():
            if self.draft.forms[word] in ".,;:!?" and word not in starts:
                self.owners[word] = self.owners[word - 1]
        for owner, words in runs(self.owners):
            size = len(self.draft.wording(words))
            if owner < 0 or size >= KEPT_WORDS or self.revision.is_untouched[words].all():
                continue
            beside = [
                at for at, edge in [(words.start - 1, words.start), (words.stop, words.stop)] if edge not in starts
            ]
            if 2 * size <= len(self.both[owner].text.split()) and beside:
                self.owners[words] = self.owners[beside[0]]

    def take_what_the_rules_need(self) -> None:
        """A Rebuttal needs a Counterclaim before it, and a thesis that is gone leaves its place to a restatement.

        The new graph's element then takes words that the student did not touch, unless they are a person's.
        """
        elements, is_persons, needed = [element for element, _ in self._placed()], self._is_persons(), []
        if early := set(elements) - set(without_early_rebuttals(elements)):
            stop = min(self.draft.words(element).start for element in early)
            found = [self.draft.words(own) for own in self.new.elements if own.type == COUNTERCLAIM]
            needed += [range(words.start, min(words.stop, stop)) for words in found if words.start < stop][-1:]
        if POSITION in {own.type for own in self.old.elements} - {own.type for own in elements}:
            needed += [self.draft.words(own) for own in self.new.elements if own.type == POSITION]
        for words in needed:
            if not is_persons[words].any():
                self.owners[words] = self.fresh[words]

    def elements(self) -> tuple[Element, ...]:
        placed = dict(self._placed())
        elements = without_early_rebuttals(list(placed))
        return self._with_targets(elements, [placed[element] for element in elements])

    def _type(self, owner: int) -> str:
        return self.both[owner].type if owner >= 0 else ""

    def _is_persons(self) -> np.ndarray:
        """The words that a person marked, or may have unmarked."""
        return np.array([*(element.score is None for element in self.both), self.old.corrected])[self.owners]

    def _placed(self) -> Iterator[tuple[Element, int]]:
        """An element for each stretch of words with one owner, and that owner."""
        for owner, words in runs(self.owners):
            if owner >= 0 and (
                self.draft.wording(words) or self.both[owner].text == self.draft.document.place(words)["text"]
            ):
                yield replace(self.both[owner], **self.draft.document.place(words)), owner

    def _with_targets(self, elements: Sequence[Element], owners: Sequence[int]) -> tuple[Element, ...]:
        """An element that stayed in its place keeps its target. Any other gets the one that its place gives it."""
        places = {owner: index for index, owner in reversed(list(enumerate(owners)))}
        result = list(with_targets(elements, self.draft.layout.paragraph_starts))
        for index, (element, owner) in enumerate(zip(elements, owners, strict=True)):
            is_old = owner < self.first
            holds = not self.revision.is_moved[self.draft.words(element)].all() if is_old else element.score is None
            target = None if element.target is None else places.get(element.target + (0 if is_old else self.first))
            if target is None or not holds or (element.type == REBUTTAL and target > index):
                continue
            by_place = result[index].target
            if by_place is None or not elements[target].type == elements[by_place].type == POSITION:
                result[index] = replace(element, target=target)
        return tuple(result)

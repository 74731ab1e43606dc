"""What a student did to the text: its passages, and where each word of the new draft came from."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby
from typing import Any, Literal

import numpy as np

from claimgraph.drafts.alignment import Group, align
from claimgraph.drafts.draft import Draft, Span
from claimgraph.model_code.processing_parser import element_owners

Change = Literal["same", "edited", "added", "removed"]
Offsets = tuple[tuple[int, int], ...]

_MOVED_WORDS = 6  # so many in a row are no coincidence
KEPT_WORDS = 5  # nor are these, within one sentence
FEWEST_WORDS = 3  # that make a passage of their own


@dataclass(frozen=True)
class Passage:
    """Sentences of each draft, as offsets. One that `is_moved` stands elsewhere among the others than it did."""

    change: Change
    old: Offsets
    new: Offsets
    is_moved: bool = False


class Revision:
    """`source` has, for each new word, the old one that it is or that it replaced, or -1 if it was inserted.

    `is_changed` marks the old words that are gone, and then the new words that were not there.
    """

    def __init__(self, old: Draft, new: Draft) -> None:
        self.old, self.new = old, new
        if old.forms == new.forms:  # another layout may end a sentence elsewhere
            new.sentences = old.sentences
        self.source = np.full(len(new.forms), -1)
        self.is_changed = np.ones(len(old.forms), bool), np.ones(len(new.forms), bool)
        self.is_moved = np.zeros(len(new.forms), bool)
        groups = align(old, new)
        in_order = _longest_in_order([group for group in groups if group.old and group.new])
        self.passages = [self._traced(group, group not in in_order) for group in groups]
        self._trace_moved_words()

    def is_new(self, words: range) -> bool:
        """Whether most of these words of the new draft were not in the old one."""
        return _is_most(self.is_changed[1], self.new, words)

    def is_gone(self, words: range) -> bool:
        """Whether most of these words of the old draft are not in the new one."""
        return _is_most(self.is_changed[0], self.old, words)

    def stands_alone(self, span: Span) -> bool:
        """Whether a span of the new draft's own graph counts as it is: a person marked it, or it is mostly new."""
        words = self.new.words(span)
        return span.score is None or (self.is_changed[1][words].sum() >= FEWEST_WORDS and self.is_new(words))

    def inherited(self, spans: Sequence[Any]) -> np.ndarray:
        """For each new word, the index of that span of the old draft which held its source, or -1."""
        return np.append(element_owners(self.old.document, spans), -1)[self.source]

    @cached_property
    def is_untouched(self) -> np.ndarray:
        """The new words that stand as they stood: in a whole sentence, or in a long stretch of one."""
        flags = np.zeros(len(self.source), bool)
        for sentence in self.new.sentences:
            for is_changed, run in runs(self.is_changed[1], sentence):
                flags[run] = not is_changed and len(run) >= min(KEPT_WORDS, len(sentence))
        return flags

    def changed_offsets(self, side: int) -> list[range]:
        """Each run of changed words, in the old draft (0) or the new one (1)."""
        document = (self.old, self.new)[side].document
        return [range(*document.offsets(run)) for is_changed, run in runs(self.is_changed[side]) if is_changed]

    def _traced(self, group: Group, is_out_of_order: bool) -> Passage:
        drafts = self.old, self.new
        sentences = [draft.sentences[own.start : own.stop] for draft, own in zip(drafts, group, strict=True)]
        offsets = [tuple(map(draft.document.offsets, own)) for draft, own in zip(drafts, sentences, strict=True)]
        if not all(sentences):
            return Passage("added" if group.new else "removed", offsets[0], offsets[1])
        old, new = (range(own[0].start, own[-1].stop) for own in sentences)
        self.is_moved[new.start : new.stop] = is_out_of_order
        before, after = self.old.spelling(old), self.new.spelling(new)
        if before == after:
            self._keep(old, new)
            return Passage("same", offsets[0], offsets[1], is_out_of_order)
        one, other = ([form.casefold() for form in own] for own in (before, after))
        matcher = SequenceMatcher(None, one, other, autojunk=False)
        for kind, start, stop, new_start, new_stop in matcher.get_opcodes():
            if kind == "equal":
                self._keep(old[start:stop], new[new_start:new_stop])
            elif kind == "replace":
                steps = np.arange(size := new_stop - new_start) * (stop - start) // size
                self.source[new[new_start:new_stop]] = old[start] + steps
        return Passage("edited", offsets[0], offsets[1], is_out_of_order)

    def _keep(self, old: range, new: range) -> None:
        self.source[new.start : new.stop] = old
        self.is_changed[0][old.start : old.stop] = self.is_changed[1][new.start : new.stop] = False

    def _trace_moved_words(self) -> None:
        """A clause that left one sentence for another is not new."""
        gone, added = self.is_changed
        starts = {
            self.old.spelling(range(word, word + _MOVED_WORDS)): word
            for is_gone, run in runs(gone)
            for word in (run[: 1 - _MOVED_WORDS] if is_gone else [])
            if self.old.forms[word][0].isalnum()
        }
        for word in np.flatnonzero(added).tolist():
            start, size = starts.get(self.new.spelling(range(word, word + _MOVED_WORDS)), len(gone)), 0
            while (
                start + size < len(gone)
                and word + size < len(added)
                and gone[start + size]
                and added[word + size]
                and self.old.forms[start + size] == self.new.forms[word + size]
            ):
                size += 1
            if size >= _MOVED_WORDS:
                self._keep(range(start, start + size), range(word, word + size))
                self.is_moved[word : word + size] = True


def runs(values: np.ndarray, within: range | None = None) -> list[tuple[int, range]]:
    """Each value, with the indices over which it repeats."""
    within = range(len(values)) if within is None else within
    found, start = [], within.start
    for value, own in groupby(values[within.start : within.stop].tolist()):
        found.append((value, range(start, start := start + len(list(own)))))
    return found


def _is_most(is_changed: np.ndarray, draft: Draft, words: range) -> bool:
    flags = [bool(is_changed[word]) for word in words if draft.forms[word][0].isalnum()]
    return 2 * sum(flags) > len(flags)


def _longest_in_order(groups: Sequence[Group]) -> set[Group]:
    """The most groups that stand in the same order in both drafts. The others were moved."""
    ends: list[Group] = []  # of the best chain of each length
    before = {}
    for group in groups:
        length = bisect_left(ends, group.old.start, key=lambda end: end.old.start)
        before[group] = ends[length - 1] if length else None
        ends[length : length + 1] = [group]
    chain, last = set(), ends[-1] if ends else None
    while last:
        chain.add(last)
        last = before[last]
    return chain

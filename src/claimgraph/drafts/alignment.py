"""Find which sentences of one draft became which of the other, though they were edited, split, joined or moved.

Pairs are taken best first. A pair scores by the words that it shares, rare ones most, and by its place beside the pairs
that were taken before. The constants were chosen on two thirds of ArgRewrite's writers: see benchmarks/drafts.py.
"""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import log, sqrt
from typing import NamedTuple

from claimgraph.drafts.draft import Draft

_STEM = 5  # letters
_ENOUGH = 0.58  # the least score of a pair
_PLACE = 0.2  # what a pair gains for directly following another, and again for directly preceding one
_REACH = 4  # sentences, over which that gain fades
_JOINED = 0.6  # the share of a sentence that must be left over in a neighbour's partner, for it to join them
_IDENTICAL = 2.0
_RARE_TERMS, _NEAREST = 8, 6  # a sentence meets only so many others, so that time grows linearly
_MAX_GROUP = 8  # sentences

Term = tuple[str, int]  # a word's stem, and how often it came before in the passage


class Group(NamedTuple):
    """Neighbouring sentences of each draft, by number. One side is empty for a sentence that was added or removed."""

    old: range
    new: range


def align(old: Draft, new: Draft) -> list[Group]:
    """Groups that hold every sentence once, in the new draft's order. A removed one follows what it followed."""
    aligner = _Aligner(old, new)
    aligner.run()
    old_groups, new_groups = aligner.groups
    removed, last = defaultdict(list), None
    for number in range(len(old.sentences)):
        last = old_groups.get(number, last)
        if number not in old_groups:
            removed[last].append(Group(range(number, number + 1), range(0)))
    kept = (new_groups.get(n) or Group(range(0), range(n, n + 1)) for n in range(len(new.sentences)))
    return [*removed[None], *(own for group in dict.fromkeys(kept) for own in [group, *removed[group]])]


class _Aligner:
    """Pairs of things hold the old draft's and then the new one's. `groups` has each aligned sentence's group."""

    def __init__(self, *drafts: Draft) -> None:
        self.spellings = [list(map(draft.spelling, draft.sentences)) for draft in drafts]
        self.stems = [[[word[:_STEM] for word in draft.wording(own)] for own in draft.sentences] for draft in drafts]
        self.terms = [list(map(_terms, own)) for own in self.stems]
        self.sizes = [len(draft.sentences) for draft in drafts]
        counts = Counter(stem for side in self.stems for stems in side for stem in set(stems))
        self.weights = {stem: log(1 + sum(self.sizes) / count) for stem, count in counts.items()}
        self.totals = [list(map(self._weight, own)) for own in self.terms]
        self.groups: tuple[dict[int, Group], dict[int, Group]] = {}, {}

    def run(self) -> None:
        old, new = ([[spelling] for spelling in side] for side in self.spellings)
        self._take_best(self._candidates(old, new), _IDENTICAL)
        stems = [[sorted(set(own), key=lambda s: (-self.weights[s], s)) for own in side] for side in self.stems]
        beside = [pair for group in self.groups[0].values() for pair in self._around(group)]
        ends = [pair for at in ((-1, -1), self.sizes) for pair in self._around(Group(*map(_one, at)))]
        self._take_best([*self._candidates(*stems), *beside, *ends], _ENOUGH)

    def _candidates(self, old: Sequence[Sequence[object]], new: Sequence[Sequence[object]]) -> list[tuple[int, int]]:
        """Free sentences that share a key. Each has its rarest keys first, and meets those nearest to its own place."""
        holders, pairs = defaultdict(list), []
        for number, keys in enumerate(old):
            for key in keys if number not in self.groups[0] else []:
                holders[key].append(number)
        for number, keys in enumerate(new):
            for key in [key for key in keys if key in holders and number not in self.groups[1]][:_RARE_TERMS]:
                first = max(0, bisect_left(holders[key], number * len(old) / len(new)) - _NEAREST // 2)
                pairs += [(other, number) for other in holders[key][first : first + _NEAREST]]
        return pairs

    def _take_best(self, pairs: Iterable[tuple[int, int]], least: float) -> None:
        """Of pairs with one score, that comes first whose sentences stand most nearly at the same place."""
        heap: list[tuple[float, int, int, int]] = []

        def offer(pairs: Iterable[tuple[int, int]]) -> None:
            for old, new in set(pairs):
                if (score := self._score(old, new)) >= least:
                    heapq.heappush(heap, (-score, abs(old * self.sizes[1] - new * self.sizes[0]), old, new))

        offer(pairs)
        while heap:
            score, _, old, new = heapq.heappop(heap)
            if self._score(old, new) < -score:
                offer([(old, new)])
                continue
            group = Group(_one(old), _one(new))
            while -score < _IDENTICAL and (larger := self._grown(group)):
                group = larger
            for groups, numbers in zip(self.groups, group, strict=True):
                groups.update(dict.fromkeys(numbers, group))
            offer(self._around(group))

    def _score(self, old: int, new: int) -> float:
        if old in self.groups[0] or new in self.groups[1]:
            return 0
        return self._likeness(old, new) + self._place(old, new, -1) + self._place(old, new, 1)

    def _likeness(self, old: int, new: int) -> float:
        if self.spellings[0][old] == self.spellings[1][new]:
            return _IDENTICAL
        shared = self._weight(self.terms[0][old] & self.terms[1][new])
        return shared and shared / sqrt(self.totals[0][old] * self.totals[1][new])

    def _place(self, old: int, new: int, step: int) -> float:
        """What a pair gains if the next aligned sentences in one direction belong together, or the drafts end there."""
        (old_gap, one), (new_gap, other) = self._next(0, old, step), self._next(1, new, step)
        return _PLACE / sqrt(old_gap * new_gap) if one == other and max(old_gap, new_gap) <= _REACH else 0

    def _next(self, side: int, number: int, step: int) -> tuple[int, Group | None]:
        for gap in range(1, _REACH + 1):
            if (at := number + gap * step) in self.groups[side] or not 0 <= at < self.sizes[side]:
                return gap, self.groups[side].get(at)
        return _REACH + 1, None

    def _is_free(self, side: int, number: int) -> bool:
        return 0 <= number < self.sizes[side] and number not in self.groups[side]

    def _around(self, group: Group) -> Iterator[tuple[int, int]]:
        before = [range(own.start - _REACH, own.start) for own in group]
        after = [range(own.stop, own.stop + _REACH) for own in group]
        for sides in before, after:
            old, new = ([number for number in sides[side] if self._is_free(side, number)] for side in (0, 1))
            yield from product(old, new)

    def _grown(self, group: Group) -> Group | None:
        """The group with a neighbour that was split from it or joined to it, if there is one."""
        terms = [_terms([stem for number in group[side] for stem in self.stems[side][number]]) for side in (0, 1)]
        options = []
        for side, step in product((0, 1), (-1, 1)):
            own, other = group[side], group[1 - side]
            number, rival = (span.start - 1 if step < 0 else span.stop for span in (own, other))
            if not self._is_free(side, number) or len(own) == _MAX_GROUP or not self.totals[side][number]:
                continue
            left_over = _terms([stem for stem, _ in terms[1 - side] - terms[side]])
            share = self._weight(self.terms[side][number] & left_over) / self.totals[side][number]
            pair = (rival, number) if side else (number, rival)
            if share >= _JOINED and not (self._is_free(1 - side, rival) and self._likeness(*pair) > share):
                larger = range(min(own.start, number), max(own.stop, number + 1))
                options.append((share, Group(other, larger) if side else Group(larger, other)))
        return max(options, key=lambda option: option[0])[1] if options else None

    def _weight(self, terms: Iterable[Term]) -> float:
        return round(sum(self.weights[stem] for stem, _ in terms), 6)  # the same, in whatever order a set gives them


def _one(number: int) -> range:
    return range(number, number + 1)


def _terms(stems: Sequence[str]) -> set[Term]:
    return {(stem, before) for stem, count in Counter(stems).items() for before in range(count)}

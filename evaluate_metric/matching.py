"""Count true and false positives and false negatives, for spans at level α and for aligned labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from operator import and_
from typing import Any, NamedTuple

import networkx

from .annotation import Span

ClassCounts = dict[str, tuple[int, int, int]]  # tp, fp, fn
Partners = dict[int, int]  # for the index of each predicted item that is matched, that of the gold one


class Item(NamedTuple):
    """A thing to find: a component has one span, a relation two."""

    label: str
    spans: tuple[Span, ...]


def spans_match(a: Span, b: Span, alpha: Fraction) -> bool:
    shared = min(a.stop, b.stop) - max(a.start, b.start)
    if shared <= 0:
        return False
    return a == b or shared > alpha * max(a.stop - a.start, b.stop - b.start)


def count_items(predicted: Sequence[Item], gold: Sequence[Item], alpha: Fraction) -> ClassCounts:
    return _count(predicted, gold, partial(largest_matching, alpha=alpha))


def count_by_halves(predicted: Sequence[Item], gold: Sequence[Item]) -> ClassCounts:
    return _count(predicted, gold, _matching_by_halves)


def _count(predicted: Sequence[Item], gold: Sequence[Item], match: Callable[..., Partners]) -> ClassCounts:
    counts = {}
    for label in sorted({item.label for item in [*predicted, *gold]}):
        ours, theirs = ([item for item in side if item.label == label] for side in (predicted, gold))
        tp = len(match(ours, theirs))
        counts[label] = (tp, len(ours) - tp, len(theirs) - tp)
    return counts


def largest_matching(ours: Sequence[Item], theirs: Sequence[Item], alpha: Fraction) -> Partners:
    """As many pairs as can be, whatever the items' order and labels. Each item is used once."""
    pairs = networkx.from_edgelist(
        (i, len(ours) + j)
        for (i, own), (j, other) in product(enumerate(ours), enumerate(theirs))
        if all(spans_match(a, b, alpha) for a, b in zip(own.spans, other.spans, strict=True))
    )
    both_ways = networkx.bipartite.maximum_matching(pairs, [node for node in pairs if node < len(ours)])
    return {i: j - len(ours) for i, j in both_ways.items() if i < j}


def _matching_by_halves(ours: Sequence[Item], theirs: Sequence[Item]) -> Partners:
    """Two spans match if they share at least half of each. Each is used once, the greatest overlap first."""
    overlaps = {
        (i, j): _overlap(own.spans[0], other.spans[0])
        for (i, own), (j, other) in product(enumerate(ours), enumerate(theirs))
        if share_halves(*own.spans[0], *other.spans[0])
    }
    partners: Partners = {}
    for i, j in sorted(overlaps, key=overlaps.__getitem__, reverse=True):
        if i not in partners and j not in partners.values():
            partners[i] = j
    return partners


def share_halves(start: Any, stop: Any, other_start: int, other_stop: int) -> Any:
    """Whether two spans share at least half of each one's words. The first may be given as arrays of bounds."""
    # Each of these is at least the shared length, and one of them is that length.
    lengths = stop - other_start, other_stop - start, stop - start, other_stop - other_start
    checks = [(2 * own >= stop - start) & (2 * own >= other_stop - other_start) & (own > 0) for own in lengths]
    return reduce(and_, checks)


def _overlap(a: Span, b: Span) -> list[float]:
    """The shares of the two spans' words that they have in common, the greater first."""
    shared = min(a.stop, b.stop) - max(a.start, b.start)
    return sorted((shared / (span.stop - span.start) for span in (a, b)), reverse=True)


def with_partners(items: Sequence[Item], others: Sequence[Item], alpha: Fraction) -> list[Item]:
    """The items, of one span each, whose span matches one of the others', whatever its label."""
    return [item for item in items if any(spans_match(item.spans[0], other.spans[0], alpha) for other in others)]


def count_labels(predicted: Iterable[str], gold: Iterable[str]) -> ClassCounts:
    """Compare two aligned sequences. An empty label is no prediction, or in the gold a place to skip."""
    tp: Counter[str] = Counter()
    fp: Counter[str] = Counter()
    fn: Counter[str] = Counter()
    for ours, theirs in zip(predicted, gold, strict=True):
        if theirs:
            (tp if ours == theirs else fn)[theirs] += 1
            if ours and ours != theirs:
                fp[ours] += 1
    return {label: (tp[label], fp[label], fn[label]) for label in sorted({*tp, *fp, *fn})}

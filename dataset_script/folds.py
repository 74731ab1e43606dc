"""Cross-validation folds that keep copies of an essay on one side of every split."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import networkx

from claimgraph.errors import UsageError

Row = dict[str, Any]

_PHRASE_WORDS = 5
_DUPLICATE_SHARE = 0.5  # of the shorter essay's phrases
_EARLY_STOPPING_PARTS = 10


class Fold(NamedTuple):
    train: list[Row]
    early_stopping: list[Row]
    held_out: list[Row]


def make_folds(rows: Sequence[Row], count: int) -> list[Fold]:
    """The same for every seed and setting. A tenth of each training part is set aside for early stopping."""
    parts = _deal(_shuffled_groups(rows, 2 * count), count)
    folds = []
    for index, held_out in enumerate(parts):
        rest = [group for part in parts[index + 1 :] + parts[:index] for group in part]
        folds.append(_fold(rest, _rows(held_out)))
    return folds


def single_fold(rows: Sequence[Row], held_out: list[Row]) -> Fold:
    """For essays that may not choose the epoch, since they are to be scored."""
    return _fold(_shuffled_groups(rows, 2), held_out)


def _fold(groups: list[list[Row]], held_out: list[Row]) -> Fold:
    early_stopping, *train = _deal(groups, _EARLY_STOPPING_PARTS)
    return Fold(_rows(*train), _rows(early_stopping), held_out)


def _shuffled_groups(rows: Sequence[Row], at_least: int) -> list[list[Row]]:
    groups = duplicate_groups(sorted(rows, key=lambda row: row["id"]))
    if len(groups) < at_least:
        raise UsageError(f"{len(groups)} distinct essays are too few to split so. Use more essays or fewer folds.")
    random.Random(0).shuffle(groups)
    return groups


def duplicate_groups(rows: Sequence[Row]) -> list[list[Row]]:
    """Essays that share at least half of their five-word phrases, directly or through a third."""
    seen, links = _Seen(), networkx.empty_graph(len(rows))
    for index, row in enumerate(rows):
        links.add_edges_from((index, other) for other in seen.copies_of(row["text"]))
        seen.add(row["text"])
    return [[rows[index] for index in sorted(group)] for group in sorted(networkx.connected_components(links), key=min)]


def without_copies(rows: Sequence[Row], texts: Iterable[str]) -> list[Row]:
    """The rows that are no duplicate of any of the texts, by the rule of `duplicate_groups`."""
    seen = _Seen(texts)
    return [row for row in rows if not seen.copies_of(row["text"])]


class _Seen:
    """Texts, numbered from 0, to be found by their phrases."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._sizes: list[int] = []
        self._holders: defaultdict[int, list[int]] = defaultdict(list)
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        for phrase in (own := _phrases(text)):
            self._holders[phrase].append(len(self._sizes))
        self._sizes.append(len(own))

    def copies_of(self, text: str) -> list[int]:
        own = _phrases(text)
        shared = Counter(other for phrase in own for other in self._holders.get(phrase, ()))
        return [n for n, count in shared.items() if count >= _DUPLICATE_SHARE * min(len(own), self._sizes[n])]


def _phrases(text: str) -> set[int]:
    """As hashes, which take a fraction of the room."""
    words = re.findall(r"\w+", text.lower())
    return {hash(tuple(words[i : i + _PHRASE_WORDS])) for i in range(max(1, len(words) - _PHRASE_WORDS + 1))}


def _deal(groups: list[list[Row]], count: int) -> list[list[list[Row]]]:
    """Each group goes to the part that has the fewest essays so far."""
    parts: list[list[list[Row]]] = [[] for _ in range(count)]
    for group in groups:
        min(parts, key=lambda part: sum(map(len, part))).append(group)
    return parts


def _rows(*parts: list[list[Row]]) -> list[Row]:
    return sorted((row for part in parts for group in part for row in group), key=lambda row: row["id"])

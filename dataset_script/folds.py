"""Cross-validation folds that keep copies of an essay on one side of every split."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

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
    phrases = [_phrases(row["text"]) for row in rows]
    seen_in: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    group_of = list(range(len(rows)))
    for index, own in enumerate(phrases):
        for other, shared in Counter(other for phrase in own for other in seen_in[phrase]).items():
            if shared >= _DUPLICATE_SHARE * min(len(own), len(phrases[other])):
                keep, merge = sorted((group_of[other], group_of[index]))
                group_of = [keep if group == merge else group for group in group_of]
        for phrase in own:
            seen_in[phrase].append(index)
    groups = defaultdict(list)
    for row, group in zip(rows, group_of, strict=True):
        groups[group].append(row)
    return list(groups.values())


def without_copies(rows: Sequence[Row], texts: Iterable[str]) -> list[Row]:
    """The rows that are no duplicate of any of the texts, by the rule of `duplicate_groups`."""
    sizes: list[int] = []
    seen_in = defaultdict(list)
    for own in map(_phrases, texts):
        for phrase in own:
            seen_in[hash(phrase)].append(len(sizes))  # a fraction of the phrase's own size
        sizes.append(len(own))

    def is_copy(own: set[tuple[str, ...]]) -> bool:
        shared = Counter(other for phrase in own for other in seen_in.get(hash(phrase), ()))
        return any(count >= _DUPLICATE_SHARE * min(len(own), sizes[other]) for other, count in shared.items())

    return [row for row in rows if not is_copy(_phrases(row["text"]))]


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[i : i + _PHRASE_WORDS]) for i in range(max(1, len(words) - _PHRASE_WORDS + 1))}


def _deal(groups: list[list[Row]], count: int) -> list[list[list[Row]]]:
    """Each group goes to the part that has the fewest essays so far."""
    parts: list[list[list[Row]]] = [[] for _ in range(count)]
    for group in groups:
        min(parts, key=lambda part: sum(map(len, part))).append(group)
    return parts


def _rows(*parts: list[list[Row]]) -> list[Row]:
    return sorted((row for part in parts for group in part for row in group), key=lambda row: row["id"])

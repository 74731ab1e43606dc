"""Pair each student's two drafts, by roster id, name or file name. Where that would take a guess, say so instead."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from claimgraph.inputs.readers import TABLES
from claimgraph.inputs.submission import Essay
from claimgraph.report.students import student_id, student_name

# What tells one draft's file from another's, in a name that has been cut into words.
_VERSION = re.compile(
    r"\b(?:(?:first|second|third|rough|final|\d (?:st|nd|rd)) )?(?:draft|version|revision)(?: (?:\d|one|two|three))?\b"
    r"|\b(?:v|d|rev) \d\b|\b(?:final|revised|rewrite|edited)\b"
)
_ONLY = "There is only the old draft.", "There is only the new draft."
_NAMELESS = "Its row has no name or id to pair it by. Name the column that holds them."


class Pair(NamedTuple):
    """With a `problem`, there is only one draft. `is_unclear` says that its partner may be there, but is in doubt."""

    old: Essay | None
    new: Essay | None
    problem: str | None = None
    is_unclear: bool = False


@dataclass(frozen=True, eq=False)
class _Entry:
    """The last three are in plain form, and empty if unknown. A `name` that is only the essay's id is unknown."""

    side: int
    essay: Essay
    roster_id: str
    name: str
    id: str

    def alone(self, problem: str, is_unclear: bool = False) -> Pair:
        old, new = (None, self.essay) if self.side else (self.essay, None)
        return Pair(old, new, problem, is_unclear)

    def may_be(self, other: "_Entry") -> bool:
        """Whether nothing shows them to be two students."""
        if self.roster_id and other.roster_id:
            return self.roster_id == other.roster_id
        words, others = set(self.name.split()), set(other.name.split())
        return words <= others or others <= words


# In the order that they are tried, each with whether essays that it cannot tell apart go on to the next.
_KEYS: list[tuple[Callable[[_Entry], str], bool]] = [
    (lambda entry: entry.roster_id, False),
    (lambda entry: entry.id and f"{entry.name}/{entry.id}", True),
    (lambda entry: entry.name or entry.id, False),
    (lambda entry: entry.id, False),
    (lambda entry: " ".join(_VERSION.sub("", entry.name or entry.id).split()), False),
]


def paired(old: Sequence[Essay], new: Sequence[Essay]) -> list[Pair]:
    """Every essay once: in the order of the new drafts, and then the old drafts that have none."""
    entries = [*_entries(new, 1), *_entries(old, 0)]
    done: dict[_Entry, Pair | None] = {}
    for key_of, goes_on in _KEYS:
        groups = defaultdict(list)
        for entry in entries:
            if entry not in done and (key := key_of(entry)):
                groups[key].append(entry)
        for group in groups.values():
            olds, news = (_usable([entry for entry in group if entry.side == side]) for side in (0, 1))
            if len(olds) == len(news) == 1 and olds[0].may_be(news[0]):
                done |= {olds[0]: None, news[0]: Pair(olds[0].essay, news[0].essay)}
            elif olds and news and len(olds) + len(news) > 2 and not goes_on:
                done |= {entry: entry.alone(_ambiguity(olds, news), True) for entry in [*olds, *news]}
    pairs = (done[entry] if entry in done else _unpaired(entry) for entry in entries)
    return [pair for pair in pairs if pair]


def _usable(entries: list[_Entry]) -> list[_Entry]:
    """A picture or an empty file beside a student's essay is no rival to it."""
    return [entry for entry in entries if not entry.essay.problem] or entries[:1]


def _unpaired(entry: _Entry) -> Pair:
    if entry.essay.problem or entry.roster_id or entry.name or entry.id:
        return entry.alone(entry.essay.problem or _ONLY[entry.side])
    return entry.alone(_NAMELESS, True)


def _ambiguity(olds: Sequence[_Entry], news: Sequence[_Entry]) -> str:
    listed = [", ".join(str(entry.essay.id) for entry in own[:3]) + ", …" * (len(own) > 3) for own in (olds, news)]
    return (
        f"It is not clear which drafts belong together (old: {listed[0]}; new: {listed[1]}). "
        "Keep one of each, or give each pair a name of its own."
    )


def _entries(essays: Sequence[Essay], side: int) -> Iterator[_Entry]:
    ids = {essay.id for essay in essays}
    for essay in essays:
        given, name = essay.id or "", student_name(essay) or ""
        repeated = re.sub(r" \(\d+\)$", "", given)  # the readers number an id that comes again
        identifier = repeated if repeated in ids else given
        is_named = name not in (given, identifier) or name in map(str, essay.columns.values())
        identifier = "" if _is_row_number(essay) else re.sub(r"\.[a-z]{2,4}$", "", identifier)
        yield _Entry(side, essay, student_id(essay).casefold(), _plain(name) if is_named else "", _plain(identifier))


def _is_row_number(essay: Essay) -> bool:
    """Whether the id is only the essay's place in its table, which the next draft's table need not keep."""
    file, cells = PurePosixPath(essay.file or ""), set(map(str, essay.columns.values()))
    is_made_up = re.search(rf"{re.escape(file.stem)}(\.\w+)?(-.+)?-\d+$", essay.id or "") and essay.id not in cells
    return file.suffix.lower() in TABLES and bool(is_made_up)


def _plain(name: str) -> str:
    """Its words and numbers in lower case, with a first name that stands after a comma put first."""
    last, _, first = unicodedata.normalize("NFKC", name).casefold().partition(",")
    return " ".join(re.findall(r"\d+|[^\s\d_.,/()'’-]+", f"{first} {last}"))

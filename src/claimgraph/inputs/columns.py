"""Choose a table's column of essays by what it holds, and find the columns that the user names."""

from collections.abc import Sequence
from textwrap import shorten
from typing import NamedTuple

from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.submission import is_blank
from claimgraph.inputs.tables import ESSAY_WORDS, SAMPLE_CHARACTERS, Row, find_column, name_key

_SENTENCE_WORDS = 8
_RIVAL_WORDS = 50  # a column this long, and twice as long as the one named like `text`, casts doubt on the name
_MAX_COLUMNS = 200  # to compare in pairs, or to list in a message
_SHOWN_CHARACTERS = 60  # of a heading, in a message
_TEXT_NAMES = {"text", "essay", "essays", "fulltext", "essaytext", "body", "content"}
_ID_NAMES = ["id", "essayid", "essayidcomp", "textid", "documentid", "docid", "responseid"]


class MissingColumn(ClaimgraphError):
    """No column has the name that the user gave, or looks like essays."""


class _Profile(NamedTuple):
    """What a column holds in the sampled rows. `words` is the average over its `filled` cells."""

    name: str
    rows: int
    filled: int
    distinct: int
    words: float

    @property
    def is_constant(self) -> bool:
        return self.distinct == 1 and self.filled > 1

    @property
    def is_repetitive(self) -> bool:
        return 2 * self.distinct <= self.rows

    @property
    def is_named(self) -> bool:
        return name_key(self.name) in _TEXT_NAMES

    def is_prompt_for(self, other: "_Profile") -> bool:
        """A prompt is the same in every row. Where there are a few, they are shorter than the essays."""
        if self.is_constant:
            return not other.is_constant and (other.words >= ESSAY_WORDS or other.is_named or self.words < ESSAY_WORDS)
        return self.is_repetitive and other.distinct > self.distinct and other.words > self.words


def essay_candidates(columns: list[str], sample: Sequence[Row]) -> list[str]:
    """The columns that may hold the essays: those of prose that are no prompt. A name like `text` settles a tie."""
    profiles = [_profile(column, sample) for column in columns]
    worded = [column for column in profiles if column.words >= _SENTENCE_WORDS]
    if len(worded) > _MAX_COLUMNS:  # such as one JSON object with a key for each essay
        return [column.name for column in worded]
    if not any(column.words >= ESSAY_WORDS for column in worded):
        worded += [column for column in profiles if column.is_named and column not in worded]
    prompts = [column for column in worded if any(map(column.is_prompt_for, worded))]
    others = [column for column in worded if column not in prompts]
    prose = [column for column in others if column.words >= ESSAY_WORDS]
    if (prompts and not prose) or (prose and all(column.is_constant for column in prose)):
        prose = [column for column in others if column in prose or not column.is_constant]  # the answers may be short
    named = [column for column in others if column.is_named]
    if len(named) != 1:
        return [column.name for column in prose]
    long = max(_RIVAL_WORDS, 2 * named[0].words)
    return [
        column.name
        for column in others
        if column in named
        or (column in prose and named[0].is_constant and not column.is_constant)
        or (column.words >= long and (named[0].is_repetitive or not column.is_repetitive))
    ]


def _profile(column: str, sample: Sequence[Row]) -> _Profile:
    cells = [cell[:SAMPLE_CHARACTERS] for row in sample if isinstance(cell := row.cells.get(column), str)]
    texts = [cell.split() for cell in cells if not is_blank(cell)]
    distinct = len(set(map(tuple, texts)))
    return _Profile(column, len(sample), len(texts), distinct, sum(map(len, texts)) / max(len(texts), 1))


def is_constant(column: str, sample: Sequence[Row]) -> bool:
    return _profile(column, sample).is_constant


def text_column(columns: list[str], sample: Sequence[Row], wanted: str | None, name: str) -> str:
    """The one that the user named, or else the only candidate."""
    if wanted is not None:
        return named_column(columns, wanted, name, "text_column")
    candidates = essay_candidates(columns, sample)
    if len(candidates) > 1:
        cause = f"has several columns that may hold the essays: {_listed(candidates)}"
        raise ClaimgraphError(f"{name} {cause}.", "text_column")
    if not candidates:
        cause = f"has no column that plainly holds essays. Its columns are: {_listed(columns)}"
        raise MissingColumn(f"{name} {cause}.", "text_column")
    return candidates[0]


def id_column(columns: list[str], wanted: str | None, name: str) -> str | None:
    if wanted is None:
        return next(filter(None, (find_column(usual, columns) for usual in _ID_NAMES)), None)
    return named_column(columns, wanted, name, "id_column")


def named_column(columns: list[str], wanted: str, name: str, option: str) -> str:
    """A heading that is too long to show may be named by its start."""
    key = name_key(wanted)
    begun = [column for column in columns if len(column) > _SHOWN_CHARACTERS and name_key(column).startswith(key)]
    if found := find_column(wanted, columns) or (begun[0] if key and len(begun) == 1 else None):
        return found
    raise MissingColumn(f'{name} has no column "{wanted}". Its columns are: {_listed(columns)}.', option)


def shown(column: str) -> str:
    return column if len(column) <= _SHOWN_CHARACTERS else shorten(column, _SHOWN_CHARACTERS, placeholder="…")


def _listed(columns: list[str]) -> str:
    first, more = columns[:_MAX_COLUMNS], len(columns) - _MAX_COLUMNS
    short = list(map(shown, first))
    return ", ".join(short if len(set(short)) == len(short) else first) + f" and {more:,} more" * (more > 0)

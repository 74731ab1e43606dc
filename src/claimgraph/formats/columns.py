"""Choose the columns of a table that hold its essays and their ids."""

import re
from collections.abc import Sequence

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.table import ESSAY_WORDS, Row

_SENTENCE_WORDS = 8
_TEXT_NAMES = {"text", "essay", "essays", "fulltext", "essaytext", "body", "content"}
_ID_NAMES = ["id", "essayid", "essayidcomp", "textid", "documentid", "docid"]


class NoEssayColumn(ClaimgraphError):
    """Nothing in the table looks like essays, or has the name that the user gave."""


def text_column(columns: list[str], sample: Sequence[Row], wanted: str | None, name: str) -> str:
    """The one named like `text` or `essay`, or else the one column of prose. A repeated prompt is no essay."""
    remedy = "Name the one that holds the essays with --text-column."
    if wanted is not None:
        if found := _find(wanted, columns):
            return found
        raise NoEssayColumn(f'{name} has no column "{wanted}". {_listed(columns)}\n{remedy}')
    texts = {column: _texts(column, sample) for column in columns}
    prose = [column for column in columns if _has_words(texts[column], ESSAY_WORDS)]
    varied = [column for column in prose if len(set(texts[column])) > 1]
    worded = [
        column for column in columns if not prose or _has_words(texts[column], _SENTENCE_WORDS)
    ]  # not ids or titles
    named = [column for column in worded if _key(column) in _TEXT_NAMES]
    for candidates in (named, varied, prose):
        if len(candidates) == 1:
            return candidates[0]
    if prose:
        raise ClaimgraphError(f"{name} has several columns that may hold the essays: {', '.join(prose)}.\n{remedy}")
    raise NoEssayColumn(f"{name} has no column that plainly holds essays. {_listed(columns)}\n{remedy}")


def id_column(columns: list[str], wanted: str | None, name: str) -> str | None:
    if wanted is None:
        return next(filter(None, (_find(usual, columns) for usual in _ID_NAMES)), None)
    if found := _find(wanted, columns):
        return found
    raise ClaimgraphError(
        f'{name} has no column "{wanted}". {_listed(columns)}\nName the one that holds the ids with --id-column.'
    )


def _find(wanted: str, columns: list[str]) -> str | None:
    """By its exact name, or else by one that differs only in case, spaces and punctuation."""
    alike = [column for column in columns if _key(column) == _key(wanted)]
    return wanted if wanted in columns else alike[0] if len(alike) == 1 else None


def _key(column: str) -> str:
    return re.sub(r"[\W_]", "", column).casefold()


def _texts(column: str, sample: Sequence[Row]) -> list[str]:
    return [cell for row in sample if isinstance(cell := row.cells.get(column), str) and cell.strip()]


def _has_words(texts: list[str], average: int) -> bool:
    return bool(texts) and sum(len(text.split()) for text in texts) >= average * len(texts)


def _listed(columns: list[str]) -> str:
    return f"Its columns are: {', '.join(columns)}."

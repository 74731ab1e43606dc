"""Find where in an essay a quote stands, although the quoter may have changed it a little."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

_WORD = re.compile(r"[\w\u0300-\u036f]+|[^\w\s]")  # with combining accents, so that NFC and NFD split alike
_MAX_CHANGED_SHARE = 0.25
_CLOSING_PUNCTUATION = ".,;:!?… \n"
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")


def place_quotes(quotes: Sequence[str], text: str) -> list[tuple[int, int] | None]:
    """Each quote's offsets in the text, or None where more than a quarter of its words would have to change.

    A passage that occurs twice goes to a place that is still free, and to the first line, usually a title, last.
    """
    words = list(_WORD.finditer(text))
    forms = np.array([_plain(word[0]) for word in words], dtype=object)
    first_line = len(_WORD.findall(text.strip().partition("\n")[0]))
    taken = np.zeros(len(words), dtype=bool)
    places: list[tuple[int, int] | None] = [None] * len(quotes)
    # Longest first, so that a short quote inside a long one moves on, whichever is listed first.
    for index in sorted(range(len(quotes)), key=lambda i: (-len(quotes[i]), quotes[i])):
        if options := _closest(_quoted_words(quotes[index]), forms):
            start, stop = min(options, key=lambda span: (taken[slice(*span)].any(), span[0] < first_line))
            taken[start:stop] = True
            places[index] = words[start].start(), words[stop - 1].end()
    return places


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_PLAIN).casefold()


def _quoted_words(quote: str) -> list[str]:
    """Without quotation marks around it or closing punctuation, which components exclude."""
    plain = _plain(quote).strip().rstrip(_CLOSING_PUNCTUATION)
    if enclosed := re.fullmatch(r'"([^"]*)"', plain):
        plain = enclosed[1].rstrip(_CLOSING_PUNCTUATION)
    return _WORD.findall(plain)


def _closest(quote: list[str], forms: np.ndarray) -> list[tuple[int, int]]:
    """The runs of words at the least edit distance from the quote, and of those the nearest in length."""
    if not quote or not len(forms):
        return []
    distances = _distances_by_end(quote, forms, free_start=True)
    if (least := distances.min()) > _MAX_CHANGED_SHARE * len(quote):
        return []
    spans: list[tuple[int, int]] = []
    for stop in np.flatnonzero(distances == least).tolist():
        backwards = _distances_by_end(quote[::-1], forms[:stop][::-1][: 2 * len(quote)], free_start=False)
        spans += [(stop - length, stop) for length in np.flatnonzero(backwards == least).tolist()]
    misfit = min(abs(stop - start - len(quote)) for start, stop in spans)
    return [(start, stop) for start, stop in spans if abs(stop - start - len(quote)) == misfit]


def _distances_by_end(quote: list[str], forms: np.ndarray, *, free_start: bool) -> np.ndarray:
    """For each j, the edit distance from the quote to `forms[:j]`, or to its best suffix if `free_start`."""
    steps = np.arange(len(forms) + 1)
    row = np.zeros_like(steps) if free_start else steps
    for word in quote:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (forms != word)))
        row = np.minimum.accumulate(row - steps) + steps
    return row

"""Split text into words, each with its raw offsets and the normalised form that a model sees."""

import unicodedata
from typing import NamedTuple

import regex

from .markup import hide_markup

# Zero-width characters, soft hyphens (both Cf) and control characters (Cc) never make a word. Inside one, Cf
# characters do not end it. Combining marks stay with their base, so NFC and NFD split alike.
_WORD = regex.compile(
    r"[\p{L}\p{N}_](?:\p{Cf}*[\p{L}\p{N}\p{M}_])*"
    r"|[^\s\p{Cf}\p{Cc}\p{L}\p{N}_]\p{M}*"
)
_INVISIBLE = regex.compile(r"\p{Cf}")
_SURROGATE = regex.compile(r"\p{Cs}")  # JSON allows a lone one; tokenizers reject it
_WRAPPED_AT_HYPHEN = regex.compile(r"(?<=[\p{L}\p{M}\p{N}]\p{Cf}*-)[\s\p{Cf}]*?[\r\n][\s\p{Cf}]*(?=\p{Ll})")
_STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")


class Word(NamedTuple):
    form: str
    start: int
    end: int
    spaced: bool  # whether white space, or the start of the text, comes before it


def split_words(text: str) -> list[Word]:
    """Markdown's marks are no words, and a line that ends at a hyphen parts no compound."""
    text = hide_markup(text)
    words: list[Word] = []
    previous_end = 0
    for match in _WORD.finditer(text):
        start, end = match.span()
        gap = text[previous_end:start]
        spaced = (
            not words or gap == " " or (any(map(str.isspace, gap)) and not _WRAPPED_AT_HYPHEN.match(text, previous_end))
        )
        words.append(Word(_normalise(match[0]), start, end, spaced))
        previous_end = end
    return words


def _normalise(raw: str) -> str:
    if raw.isascii():
        return raw
    visible = _SURROGATE.sub("\ufffd", _INVISIBLE.sub("", raw))
    return unicodedata.normalize("NFC", visible).translate(_STRAIGHT_QUOTES)

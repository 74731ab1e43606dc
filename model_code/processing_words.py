"""Split text into words and sentences. Each word has its raw offsets, and the normalised form that a model reads."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import regex

_HIDDEN = "\u200b"  # never part of a word's form, and ends no word
# A colour or cursor code, or a NUL, as text that was captured from a terminal or padded to a fixed width has.
TERMINAL_CODE = regex.compile(r"\x1b\[[0-?]{0,40}[ -/]?[@-~]|\x1b\(B|\x00")
_MAY_HAVE_MARKS = regex.compile(r"[*_#>`=\x00\x1b]|\]\(|---")
_LINE_START, _LINE_END = r"(?<![^\r\n])", r"(?![^\r\n])"
_EMPHASIS = (
    r"(?<![\w*\\])(?<mark>(?<open>\*{1,3}+|_{1,3}+|`))(?=[^\s*_`])"
    r"(?:(?!(?<![\w*])\g<open>[^\s*_`]).){1,2000}?(?<=[^\s*_`])(?<mark>\g<open>)(?![\w*])"
)
# Each pattern's groups named `mark` are hidden. Lengths are bounded, so that a mark that is never closed costs little.
_PATTERNS = [
    regex.compile(pattern, regex.DOTALL)
    for pattern in [
        rf"(?<mark>{TERMINAL_CODE.pattern})",
        rf"\A(?<mark>---\r?\n\w+:.{{0,2000}}?\n---){_LINE_END}",  # front matter
        rf"{_LINE_START}\h{{0,3}}(?<mark>-{{3,}}|={{3,}}|\*{{3,}}|_{{3,}})\h*{_LINE_END}",  # a rule or an underline
        rf"{_LINE_START}\h{{0,3}}(?:(?<mark>>)\h?)+",  # a quotation
        rf"{_LINE_START}\h{{0,3}}(?<mark>#{{1,6}}\h)(?:[^\r\n]{{0,300}}?\h(?<mark>#+)\h*{_LINE_END})?",  # a heading
        r"(?<mark>!?\[)[^\[\]]{0,500}(?<mark>\]\((?:[^\s()]|\([^\s()]{0,200}\)){1,2000}\))",  # a link or an image
        _EMPHASIS,
        _EMPHASIS,  # again, for one inside another
    ]
]
_VISIBLE = regex.compile(r"[^\r\n]")
# Zero-width characters, soft hyphens (both Cf) and control characters (Cc) never make a word. Inside one, Cf
# characters do not end it. Combining marks stay with their base, so NFC and NFD split alike.
_GAP = r"\s\p{Cf}\p{Cc}"
_WORD = regex.compile(rf"\G([{_GAP}]*+)([\p{{L}}\p{{N}}_](?:\p{{Cf}}*[\p{{L}}\p{{N}}\p{{M}}_]++)*|[^{_GAP}]\p{{M}}*)")
_INVISIBLE = regex.compile(r"\p{Cf}")
_SURROGATE = regex.compile(r"\p{Cs}")  # JSON allows a lone one; tokenizers reject it
_WRAPPED_AT_HYPHEN = regex.compile(r"(?<=[\p{L}\p{M}\p{N}]\p{Cf}*-)[\s\p{Cf}]*?[\r\n][\s\p{Cf}]*(?=\p{Ll})")
_STRAIGHT_QUOTES = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")
_TERMINALS = {".", "!", "?", "…"}
_CLOSERS = _TERMINALS | {'"', "'", ")", "]"}
_ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "prof", "st", "vs", "cf", "qtd", "pp", "vol", "approx"}


def hide_markup(text: str) -> str:
    """A text of the same length, with a zero-width space for each character of a mark."""
    if not _MAY_HAVE_MARKS.search(text):
        return text
    for pattern in _PATTERNS:
        pieces, done = [], 0
        for match in pattern.finditer(text):
            for start, end in match.spans("mark"):
                pieces += [text[done:start], _VISIBLE.sub(_HIDDEN, text[start:end])]
                done = end
        text = "".join([*pieces, text[done:]])
    return text


class Word(NamedTuple):
    form: str
    start: int
    end: int
    spaced: bool  # whether white space, or the start of the text, comes before it


def split_words(text: str) -> list[Word]:
    """Split a text into words and punctuation. Markdown's marks and terminal codes are skipped."""
    text = hide_markup(text)
    words: list[Word] = []
    end = 0
    for gap, raw in _WORD.findall(text):
        spaced = gap == " " or not end or (any(map(str.isspace, gap)) and not _WRAPPED_AT_HYPHEN.match(text, end))
        start = end + len(gap)
        end = start + len(raw)
        words.append(Word(raw if raw.isascii() else _normalise(raw), start, end, spaced))
    return words


def _normalise(raw: str) -> str:
    visible = _SURROGATE.sub("\ufffd", _INVISIBLE.sub("", raw))
    return unicodedata.normalize("NFC", visible).translate(_STRAIGHT_QUOTES)


def split_sentences(words: Sequence[Word], paragraph: range) -> list[range]:
    """A sentence ends at terminal punctuation and any closing marks, if a capital or a number follows."""
    starts = [paragraph.start]
    ended = False
    for index in paragraph[1:]:
        word = words[index]
        if ended and _may_begin(word, words[index - 1], words[index - 2]):
            starts.append(index)
        if word.form in _TERMINALS:
            ended = not (word.form == "." and is_abbreviation(words, index - 1))
        else:
            ended = ended and word.form in _CLOSERS and not word.spaced
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], paragraph.stop], strict=True)]


def _may_begin(word: Word, mark: Word, before_mark: Word) -> bool:
    if word.spaced:
        return not word.form[0].islower() and word.form not in {*_TERMINALS, ",", ";", ":", ")"}
    # A forgotten space, as in "at home.Then".
    return word.form.istitle() and mark.form in _TERMINALS and before_mark.form.islower()


def is_abbreviation(words: Sequence[Word], index: int) -> bool:
    """A known one, or a letter of a dotted one such as e.g. or U.S."""
    word = words[index]
    dotted = len(word.form) == 1 and word.form.isalpha() and not word.spaced and words[index - 1].form == "."
    return dotted or word.form.lower() in _ABBREVIATIONS

"""Hide Markdown's marks from the word splitter, without moving any offset."""

import regex

_HIDDEN = "\u200b"  # never part of a word's form, and ends no word
_MAY_HAVE_MARKS = regex.compile(r"[*_#>`=]|\]\(|---")
_LINE_START, _LINE_END = r"(?<![^\r\n])", r"(?![^\r\n])"
_EMPHASIS = (
    r"(?<![\w*\\])(?<mark>(?<open>\*{1,3}+|_{1,3}+|`))(?=[^\s*_`])"
    r"(?:(?!(?<![\w*])\g<open>[^\s*_`]).){1,2000}?(?<=[^\s*_`])(?<mark>\g<open>)(?![\w*])"
)
# Each pattern's groups named `mark` are hidden. Lengths are bounded, so that a mark that is never closed costs little.
_PATTERNS = [
    regex.compile(pattern, regex.DOTALL)
    for pattern in [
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

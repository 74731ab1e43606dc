"""Split a paragraph into sentences, by rule."""

from collections.abc import Sequence

from .words import Word

_TERMINALS = {".", "!", "?", "…"}
_CLOSERS = _TERMINALS | {'"', "'", ")", "]"}
_ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "prof", "st", "vs", "cf"}


def split_sentences(words: Sequence[Word], paragraph: range) -> list[range]:
    """A sentence ends at terminal punctuation and any closing marks, if a capital or a number follows."""
    starts = [paragraph.start]
    ended = False
    for index in paragraph[1:]:
        word = words[index]
        if ended and _may_begin(word, words[index - 1], words[index - 2]):
            starts.append(index)
        if word.form in _TERMINALS:
            ended = not (word.form == "." and _is_abbreviation(words, index - 1))
        else:
            ended = ended and word.form in _CLOSERS and not word.spaced
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], paragraph.stop], strict=True)]


def _may_begin(word: Word, mark: Word, before_mark: Word) -> bool:
    if word.spaced:
        return not word.form[0].islower() and word.form not in {*_TERMINALS, ",", ";", ":", ")"}
    # A forgotten space, as in "at home.Then".
    return word.form.istitle() and mark.form in _TERMINALS and before_mark.form.islower()


def _is_abbreviation(words: Sequence[Word], index: int) -> bool:
    """A known one, or a letter of a dotted one such as e.g. or U.S."""
    word = words[index]
    dotted = len(word.form) == 1 and word.form.isalpha() and not word.spaced and words[index - 1].form == "."
    return dotted or word.form.lower() in _ABBREVIATIONS

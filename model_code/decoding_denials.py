"""Keep a denial with what it denies: "I don't think that cars are safe" must not be cut down to "cars are safe".

A frame is the words of a clause that stand before a span, or after it. It denies the span if it has an odd number of
negations: "there is no doubt that" has two.
"""

from collections.abc import Sequence
from functools import lru_cache

import regex

from .processing_words import Word

_NEGATION = regex.compile(
    r"no|not|nto|nt|never|nor|neither|none|nobody|noone|nothing|hardly|scarcely|barely|without|can+ot|donot"
    r"|(?:do|dose|does|did|d|is|are|was|were|ai|ca|wo|[cw]ou?l?d|shou?l?d|must|has|have|had|need)nt"
)
# With one slip of spelling, in the words that are long enough to bear it.
_REJECTION = regex.compile(
    r"(?=[dimosu])(?:disagree[sd]?|disagreeing|disbelieve|disapprove[sd]?|impossible|incorrect|ridiculous|nonsense"
    r"|misconception|unconvinced|doubtful|skeptical|unrealistic|unreasonable){e<=1}"
    r"|dou?bts?|dought|den(?:y|ies|ied|ying)|reject(?:s|ed)?|refus(?:e|es|ed)|refute[sd]?|dispute[sd]?|oppose[sd]?"
    r"|against|object|false(?:ly)?|untrue|unlikely|wrong(?:ly)?|mistaken?|mistakenly|myth|lie|fallacy|absurd|silly"
    r"|foolish|naive|unfair|unwise"
)
# These undo a negation beside them, as in "not only" and "no wonder".
_EMPHASIS = regex.compile(
    r"only|least|wonder|surpris\w+|secret|mention|question|forget|forgotten|ignored?|overlook(?:ed)?|neglect(?:ed)?"
    r"|exaggeration|coincidence|matter|whether|saying|underestimated?"
)
_DIFFICULT = {"hard", "difficult", "fail"}  # as in "hard to believe", which denies, and "not hard to see"
_THINKING = {"believe", "accept", "agree", "see", "imagine", "say", "argue", "understand"}
_STOPS = {".", "!", "?", "…", ";"}
# What follows one of these is asserted, whatever came before.
_NEW_CLAUSE = {",", ":", "(", ")", "but", "and", "so", "because", "cause", "since", "as", "due", "yet", "while"}
_COMPLEMENTISERS = {"that", "tht", "taht"}
_COPULAS = {"is", "isn", "isnt", "was", "wasn", "wasnt", "seems", "does", "doesn", "doesnt", "makes"}
_APOSTROPHES = {"'", "`", "´", '"', ";"}
_REACH = 16  # words


@lru_cache(maxsize=20_000)
def _kind(form: str) -> str:
    lower = form.lower()
    patterns = {"negation": _NEGATION, "rejection": _REJECTION, "emphasis": _EMPHASIS}
    return next((kind for kind, pattern in patterns.items() if pattern.fullmatch(lower)), "")


def _denies(frame: Sequence[Word]) -> bool:
    kinds, forms = [_kind(word.form) for word in frame], [word.form.lower() for word in frame]
    contracted = sum(
        form == "t" and (forms[at - 1] in _APOSTROPHES or forms[at - 1].endswith("n"))
        for at, form in enumerate(forms)
        if at
    )
    is_hard = not _DIFFICULT.isdisjoint(forms) and not _THINKING.isdisjoint(forms)
    negations = min(1, contracted + kinds.count("negation"))  # "don't think nobody" is one, as people speak
    others = min(1, is_hard + kinds.count("rejection") + negations * kinds.count("emphasis"))
    return negations != others


def denial_before(words: Sequence[Word], index: int, first: int) -> int:
    """Where a frame begins that denies the words from `index` on, or else `index`. No frame begins before `first`."""
    if words[index].form.lower() in _NEW_CLAUSE:
        return index
    has_that = not _COMPLEMENTISERS.isdisjoint(word.form.lower() for word in words[max(first, index - 1) : index + 1])
    start, commas = index, 0
    while start > max(first, index - _REACH) and not _ends_sentence(words, start - 1):
        form = words[start - 1].form.lower()
        # An aside may stand before "that": I do not think, as some do, that ...
        opens_aside = form == "," and has_that and index - start <= 1
        if form in _NEW_CLAUSE and not (opens_aside or commas == 1):
            break
        start, commas = start - 1, commas + (form == ",")
    if not _denies(words[start:index]):
        return index
    while start > first and not words[start].spaced and words[start - 1].form not in _NEW_CLAUSE | _STOPS:
        start -= 1
    return start


def denial_after(words: Sequence[Word], index: int, last: int) -> int:
    """Where a frame such as "is a myth" ends that begins at `index`, or else `index`. It ends by `last`."""
    if index >= last or not (words[index].form.lower() in _COPULAS or _kind(words[index].form) == "negation"):
        return index
    stop = index + 1
    while stop < min(last, index + _REACH) and not (_ends_sentence(words, stop) or words[stop].form in _NEW_CLAUSE):
        stop += 1
    return stop if _denies(words[index:stop]) else index


def _ends_sentence(words: Sequence[Word], index: int) -> bool:
    """A semicolon may be a slip for an apostrophe."""
    return words[index].form in _STOPS and not (words[index].form == ";" and _form(words, index + 1) == "t")


def _form(words: Sequence[Word], index: int) -> str:
    return words[index].form if index < len(words) else ""


def with_denials(words: Sequence[Word], spans: Sequence[range], paragraph: range) -> list[range]:
    """A paragraph's spans, each widened to take in a frame that denies it. Those that then overlap become one."""
    widened: list[range] = []
    for span in spans:
        start = denial_before(words, span.start, paragraph.start)
        stop = denial_after(words, span.stop, paragraph.stop)
        while widened and start < widened[-1].stop:
            earlier = widened.pop()
            start, stop = min(start, earlier.start), max(stop, earlier.stop)
        widened.append(range(start, stop))
    return widened

"""Change an essay's elements as one teacher would, by the habits that `claimgraph learn` fitted.

The essay is cut into pieces at the ends of its sentences and its elements. A logistic regression on a piece's cues adds
to what the model believes of its type. With no weights, every piece stays as it is.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from .account import marked, without_early_rebuttals
from .decoding_elements import ElementScores
from .elements import POSITION
from .graph import Element
from .processing_document import Document
from .processing_parser import element_owners
from .processing_words import split_sentences

UNMARKED = "O"
_OWN_SHARE = 0.5  # of a piece's prior, for the type that it has; the rest follows its words' probabilities
_LEAST_PRIOR = 0.005
_LONGER = 4  # letters in a word that counts as repeating the thesis
_ECHOES = {"a quarter": 0.25, "half": 0.5}
# Thirty essays show each of these wordings once or twice, which is too seldom to learn them one by one.
_WORDINGS = {
    "concedes": r"^(although|though|even (though|if)|while|whereas|despite|admittedly|granted|of course|sure|yes)\b",
    "contrasts": r"^(but|however|yet|still|nevertheless|instead|on the (other hand|contrary))\b",
    "adds": r"^(also|another|first|second|third|next|last|final|furthermore|moreover|in addition|additional)(ly)?\b",
    "concludes": r"^(so|therefore|thus|overall|all in all|in (conclusion|summary|the end)|to (conclude|sum))\b",
    "gives an example": r"\b(for (example|instance)|such as)\b",
    "cites": r"\b(according to|(article|author|text|study|studies) (says?|states?|shows?))\b",
    "gives an opinion": r"\b(i (think|believe|feel|agree|disagree)|in my opinion)\b",
    "reports a view": r"\b(some|many|others?|critics|opponents|people) (\w+ ){0,2}(say|argue|claim|think|believe)\b",
    "asks": r"\?$",
}


class Piece(NamedTuple):
    """`belief` [1 + T] has its words' mean probabilities of no element and of each type, and `prior` its logits."""

    words: range
    type: str
    cues: list[str]
    belief: np.ndarray
    prior: np.ndarray


class Change(NamedTuple):
    piece: Piece
    type: str
    probability: float


def with_habits(found: ElementScores, elements: list[Element], rounds: Sequence[Mapping[str, Any]]) -> list[Element]:
    """Each round of learning changes what the one before it gives."""
    for habits in rounds:
        elements = changed(found.document, elements, allowed_changes(pieces(found, elements), found.names, habits))
    return elements


def allowed_changes(pieces: Sequence[Piece], types: Sequence[str], habits: Mapping[str, Any]) -> list[Change]:
    """`habits` have `weights`, by cue and type, and the `changes` from one type to another that they may make."""
    wanted = changes(pieces, [UNMARKED, *types], habits["weights"])
    return [change for change in wanted if [change.piece.type, change.type] in habits["changes"]]


def pieces(found: ElementScores, elements: Sequence[Element]) -> list[Piece]:
    document, names = found.document, [UNMARKED, *found.names]
    owners = element_owners(document, elements).tolist()
    types, result = [*(element.type for element in elements), UNMARKED], []
    thesis = _longer_words(document, [word for word in document.body if types[owners[word]] == POSITION])
    for number, paragraph in enumerate(document.prose):
        place = "first" if number == 0 else "last" if paragraph == document.prose[-1] else "middle"
        before = ["nothing"]
        for owner, run in groupby(_cut(document, paragraph, owners), key=lambda cut: owners[cut[0].start]):
            cuts, name = list(run), types[owner]
            shares = [len(thesis & _longer_words(document, words)) / max(len(thesis), 1) for words, _ in cuts]
            for index, (words, sentence) in enumerate(cuts):
                facts = {
                    "anywhere": True,
                    f"in a {place} paragraph": True,
                    f"after {before[-1]}": True,
                    f"after {before[-1]} in a {place} paragraph": True,
                    f"later than the thesis in a {place} paragraph": POSITION in before,
                    "in a first sentence": sentence.start == paragraph.start,
                    "in a last sentence": sentence.stop == paragraph.stop,
                }
                if name != POSITION and index == np.argmax(shares):
                    facts |= {f"repeats {share} of the thesis": shares[index] >= own for share, own in _ECHOES.items()}
                cues = [f"{name}, {fact}" for fact, holds in facts.items() if holds]
                cues += _wording(document, sentence)
                belief = found.word_types[words.start - document.body.start : words.stop - document.body.start].mean(0)
                prior = (1 - _OWN_SHARE) * belief + _OWN_SHARE * np.equal(names, name) + _LEAST_PRIOR
                result.append(Piece(words, name, cues, belief, np.log(prior)))
            before.append(name)
    return result


def _cut(document: Document, paragraph: range, owners: Sequence[int]) -> Iterator[tuple[range, range]]:
    """The words of each piece, and those of its sentence."""
    for sentence in split_sentences(document.words, paragraph):
        for _, run in groupby(sentence, key=owners.__getitem__):
            words = list(run)
            yield range(words[0], words[-1] + 1), sentence


def _wording(document: Document, sentence: range) -> list[str]:
    forms = [word.form.lower() for word in document.words[sentence.start : sentence.stop]]
    text = " ".join(forms)
    return [f"opens with {forms[0]}", *(name for name, pattern in _WORDINGS.items() if re.search(pattern, text))]


def _longer_words(document: Document, words: Sequence[int]) -> set[str]:
    return {form.lower() for word in words if len(form := document.words[word].form) >= _LONGER}


def changes(pieces: Sequence[Piece], names: Sequence[str], weights: Mapping[str, Mapping[str, float]]) -> list[Change]:
    """For each piece that more likely than not has another type."""
    result = []
    for piece in pieces:
        logits = piece.prior.copy()
        for cue in piece.cues:
            for name, weight in weights.get(cue, {}).items():
                logits[names.index(name)] += weight
        name, probability = names[int(logits.argmax())], float(1 / np.exp(logits - logits.max()).sum())
        if name != piece.type and probability >= 0.5:
            result.append(Change(piece, name, round(probability, 4)))
    return result


def changed(document: Document, elements: list[Element], changes: Sequence[Change]) -> list[Element]:
    """A changed piece joins an element of its new type that it adjoins in its paragraph. It is no second Position."""
    for piece, name, probability in sorted(changes, key=lambda change: change.piece.type != POSITION):
        words, scores = piece.words, [probability]
        rivals = [element for element in elements if element.type == name]
        for element in rivals:
            own = document.touched(element.start, element.end)
            joined = range(min(own.start, words.start), max(own.stop, words.stop))
            if len(joined) == len(own) + len(words) and document.in_one_paragraph(joined):
                words, scores = joined, [*scores, element.score or probability]
        if name != POSITION or not rivals or words != piece.words:
            new = Element(type=name, score=min(scores), **document.place(words))
            elements = marked(document, elements, words, None if name == UNMARKED else new)
    return without_early_rebuttals(elements)

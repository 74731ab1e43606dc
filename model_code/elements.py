"""The seven elements of a school essay, and which of them each one backs or answers."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import inf
from typing import Any

SCHOOL_ELEMENTS = ["Lead", "Position", "Claim", "Counterclaim", "Rebuttal", "Evidence", "Concluding Statement"]
LEAD, POSITION, CLAIM, COUNTERCLAIM, REBUTTAL, EVIDENCE, CONCLUSION = SCHOOL_ELEMENTS
_REASONS = (CLAIM, COUNTERCLAIM, REBUTTAL)
# The types that an element of each type may have as its target.
TARGET_TYPES = {
    CLAIM: (POSITION,),
    COUNTERCLAIM: (POSITION,),
    REBUTTAL: (COUNTERCLAIM,),
    EVIDENCE: (*_REASONS, POSITION),
}


def thesis_index(elements: Sequence[Any]) -> int | None:
    """The first Position that a person marked, or else the one that the model is surest of."""
    scores = {i: inf if own.score is None else own.score for i, own in enumerate(elements) if own.type == POSITION}
    return max(scores, key=scores.__getitem__, default=None)


def find_targets(elements: Sequence[Any], paragraphs: Sequence[int]) -> list[int | None]:
    """The target of each element, from its place alone. `paragraphs` has the offset at which each one begins.

    A Rebuttal answers the last Counterclaim before it. Evidence backs the nearest reason of its paragraph, an earlier
    one first; or else a reason that stands directly before it, outside the thesis's paragraph; or else the thesis.
    """
    thesis = thesis_index(elements)
    first = [bisect_right(paragraphs, element.start) for element in elements]
    last = [bisect_left(paragraphs, element.end) for element in elements]
    reasons = [index for index, element in enumerate(elements) if element.type in _REASONS]

    def backed_by(evidence: int) -> int | None:
        place = bisect_left(reasons, evidence)
        if place and last[reasons[place - 1]] == first[evidence]:
            return reasons[place - 1]
        if place < len(reasons) and first[reasons[place]] == last[evidence]:
            return reasons[place]
        follows = place and reasons[place - 1] == evidence - 1
        return evidence - 1 if follows and (thesis is None or last[thesis] != last[evidence - 1]) else thesis

    targets, counterclaim = [], None
    for index, element in enumerate(elements):
        counterclaim = index if element.type == COUNTERCLAIM else counterclaim
        fixed = {CLAIM: thesis, COUNTERCLAIM: thesis, REBUTTAL: counterclaim}
        targets.append(backed_by(index) if element.type == EVIDENCE else fixed.get(element.type))
    return targets

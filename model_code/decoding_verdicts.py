"""Answer yes, no or unsure to the questions about a whole essay.

Each question has a logistic regression on a few signs, and three thresholds. The calibration step fits them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .decoding_elements import ElementScores
from .decoding_scores import log_sigmoid, logit
from .elements import CLAIM, CONCLUSION, COUNTERCLAIM, LEAD, POSITION, REBUTTAL
from .graph import NO, UNSURE, YES, Element


@dataclass(frozen=True)
class Verdict:
    """What a question's `probability` means. It is "no" below `no` and "yes" from `yes`; `guess` lies between."""

    probability: float
    no: float
    guess: float
    yes: float

    @classmethod
    def of(cls, signs: np.ndarray, fitted: Mapping[str, Any]) -> "Verdict":
        return cls(float(np.exp(log_sigmoid(signs @ fitted["weights"]))), *fitted["thresholds"])

    @property
    def is_likely(self) -> bool:
        return self.probability >= self.guess

    @property
    def is_no(self) -> bool:
        return self.probability < self.no

    def word(self, is_marked: bool) -> str:
        """It never opposes the marks."""
        if is_marked:
            return YES if self.probability >= self.yes else UNSURE
        return NO if self.is_no else UNSURE


def argument_signs(vectors: np.ndarray, found: ElementScores) -> np.ndarray:
    """The essay's mean word vector, and how likely its likeliest words are to state a thesis and a claim."""
    return np.append(vectors.mean(axis=0), [logit(found.peak(POSITION)), logit(found.peak(CLAIM)), 1])


def graph_likeness(vectors: np.ndarray, weights: Sequence[float] | None) -> float:
    """The probability that an essay is of the kind that the graph learnt from, and not the elements.

    There the graph's oppositions are mostly right. In school essays they are mostly wrong.
    """
    return float(np.exp(log_sigmoid(np.append(vectors.mean(axis=0), 1) @ weights))) if weights else 0.0


def thesis_signs(found: ElementScores, thesis: Element, major_claim: float) -> np.ndarray:
    """`major_claim` is the span stage's probability that the thesis holds one."""
    words, position = found.rows(thesis), found.of_type(POSITION)
    own, total, rival = position[words], position.sum(), np.delete(position, words).max(initial=0)
    others = [found.of_type(name)[words].mean() for name in (LEAD, CLAIM, CONCLUSION)]
    shares = [thesis.score or 0, own.mean(), own.max(), own.sum() / total, rival, major_claim, *others]
    return np.array([*map(logit, shares), np.log(len(own)), 1])


def opposition_signs(found: ElementScores, opposition: np.ndarray, likeness: float) -> np.ndarray:
    """For the counter-argument and its answer. `opposition` is from `ComponentDecoder.opposition`."""
    names = COUNTERCLAIM, REBUTTAL
    peaks = [*(found.peak(name) for name in names), *(found.best_probability(name) for name in names)]
    words = [np.log1p(found.of_type(name).sum()) for name in names]
    graph = opposition.max(axis=0, initial=0).clip(min=0.01, max=0.99)
    return np.array(
        [*(logit(max(peak, 0.01)) for peak in peaks), *words, *map(logit, graph), *likeness * graph, likeness, 1]
    )

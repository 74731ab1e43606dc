"""Fit the verdicts on the thesis, the counter-argument and its answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from claimgraph.calibration.regression import logistic_weights
from claimgraph.model_code.account import EVIDENCE_OF, opposing_roles
from claimgraph.model_code.decoding_account import Account
from claimgraph.model_code.decoding_scores import log_sigmoid
from claimgraph.model_code.elements import POSITION
from claimgraph.model_code.graph import ANSWER, COUNTER_ARGUMENT, THESIS, Element, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Roles

# How often a "yes" must be right, and a "no". The thesis is "no" only where none is marked.
_AIMS = {THESIS: (0.85, 1.0), COUNTER_ARGUMENT: (0.80, 0.90), ANSWER: (0.73, 0.90)}
_MARGIN = 1.0  # standard errors by which the essays must beat an aim, since a threshold is chosen on them
_LEAST_ESSAYS = 20  # with each outcome, for a question to be fitted
_NEVER = 2.0  # a threshold that no probability reaches


def fit_verdicts(accounts: Sequence[Account], golds: Sequence[Graph]) -> dict[str, Any]:
    """A question is left out if too few essays have either outcome."""
    cases: dict[str, list[tuple[np.ndarray, bool]]] = {question: [] for question in _AIMS}
    for account, gold in zip(accounts, golds, strict=True):
        elements = account.elements()
        truths = true_verdicts(gold, account.found.document, elements)
        for question, signs in account.signs(elements).items():
            cases[question].append((signs, truths[question]))
    fitted = {}
    for question, own in cases.items():
        truth = np.array([outcome for _, outcome in own], dtype=bool)
        if min(truth.sum(), (~truth).sum()) >= _LEAST_ESSAYS:
            signs = np.array([signs for signs, _ in own])
            weights = logistic_weights(signs, truth, ridge=1)
            thresholds = _thresholds(np.exp(log_sigmoid(signs @ weights)), truth, *_AIMS[question])
            fitted[question] = {"weights": weights.tolist(), "thresholds": thresholds}
    return fitted


def fit_likeness(vectors: Sequence[np.ndarray], golds: Sequence[Graph]) -> list[float]:
    """The weights of `graph_likeness`; none unless enough essays have a gold graph and no elements."""
    is_graph = np.array([not gold.elements for gold in golds])
    if is_graph.sum() < _LEAST_ESSAYS:
        return []
    means = np.array([np.append(own.mean(axis=0), 1) for own in vectors])
    return logistic_weights(means, is_graph, ridge=0.05).tolist()


def true_verdicts(gold: Graph, document: Document, elements: Sequence[Element]) -> dict[str, bool]:
    """By the gold elements or, without any, the gold graph."""
    present = {own.type for own in gold.elements} if gold.elements else set(opposing_roles(gold))
    quoted = [document.touched(own.start, own.end) for own in elements if own.type == POSITION]
    truths = {question: name in present for question, name in EVIDENCE_OF.items()}
    return truths | {THESIS: any(is_the_thesis(words, gold, document) for words in quoted)}


def is_the_thesis(words: range, gold: Graph, document: Document) -> bool:
    """Whether half of the words lie in a gold Position or, without gold elements, hold half of a major claim."""
    if gold.elements:
        theses = [document.touched(own.start, own.end) for own in gold.elements if own.type == POSITION]
        return any(2 * len({*words} & {*thesis}) >= len(words) for thesis in theses)
    theses = [document.touched(own.start, own.end) for own in gold.components if own.type == Roles.of(gold).thesis]
    return any(2 * len({*words} & {*thesis}) >= len(thesis) for thesis in theses)


def _thresholds(probabilities: np.ndarray, truth: np.ndarray, yes_aim: float, no_aim: float) -> list[float]:
    """Those of a `Verdict`. The guess finds as many cases as there are, so it is as often right as it misses none."""
    guess = float(np.quantile(probabilities, 1 - truth.mean()))
    yes, no = _sure_from(probabilities, truth, yes_aim), 1 - _sure_from(1 - probabilities, ~truth, no_aim)
    return [round(value, 4) for value in (min(no, guess), guess, max(yes, guess))]


def _sure_from(probabilities: np.ndarray, truth: np.ndarray, aim: float) -> float:
    """The lowest probability from which the cases are true as often as the aim, with the margin."""
    order = np.argsort(-probabilities)
    counts = np.arange(1, len(order) + 1)
    is_enough = truth[order].cumsum() / counts >= aim + _MARGIN * np.sqrt(aim * (1 - aim) / counts)
    return float(probabilities[order][is_enough].min()) if aim < 1 and is_enough.any() else _NEVER

"""Score predicted graphs against gold ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from .annotation import Annotation, aligned, aligned_elements
from .checking import ScoringError
from .counts import (
    RESAMPLES,
    Tally,
    as_array,
    class_rates,
    classes_of,
    interval,
    overall_rates,
    paired_test,
    plain,
    resampled,
)
from .matching import count_by_halves, count_items, count_labels, with_partners
from .protocols import get_protocol, protocol_for, unknown_labels
from .views import as_graph, default_tags, with_names

LEVELS = ("essay", "paragraph")
_FLAT = ("precision", "recall", "f1", "macro_f1")


@dataclass(frozen=True)
class Scorer:
    """Scores graphs by a protocol, exactly and approximately at `alpha`. The protocol `auto` suits the gold."""

    protocol: str = "auto"
    alpha: float = 0.5
    level: str = "essay"

    def __post_init__(self) -> None:
        if not isinstance(self.alpha, int | float) or not 0 <= self.alpha <= 1:
            raise ScoringError(f"alpha is {self.alpha!r}. Give a share from 0 to 1, such as 0.5")
        if self.level not in LEVELS:
            raise ScoringError(f"there is no level {self.level!r}. Choose one of: {', '.join(LEVELS)}")
        if self.protocol != "auto" and get_protocol(self.protocol).always_by_paragraph:
            object.__setattr__(self, "level", "paragraph")

    def __call__(
        self,
        predictions: Iterable[Any],
        references: Iterable[Any],
        *,
        intervals: bool = False,
        baseline: Iterable[Any] | None = None,
        flat: bool = False,
    ) -> dict[str, Any]:
        """What `claimgraph score --json` prints. The lists are paired by position.

        With `flat`, only each measure's rates, as `component_100_f1`; 0 where there is nothing to score.
        """
        if flat and (intervals or baseline is not None):
            raise ScoringError("flat scores have no intervals and no paired test. Ask for those without flat")
        predictions = with_names(predictions)
        references = _checked_gold(references, predictions)
        suited = protocol_for(references)
        scorer = replace(self, protocol=suited) if self.protocol == "auto" else self
        scores = scorer._scores(predictions, references, suited, intervals, baseline)
        if flat:
            return {f"{name}_{rate}": scores[name][rate] or 0.0 for name in scorer.measures() for rate in _FLAT}
        return scores

    def _scores(
        self, predictions: list[Any], references: list[Any], suited: str, intervals: bool, baseline: Any
    ) -> dict[str, Any]:
        pairs = self._pairs(predictions, references)
        tallies = [self._tally(*pair) for pair in pairs]
        scores = self.summarise(tallies, intervals=intervals)
        if get_protocol(self.protocol).for_essays and suited not in ("eger", "edu-ap"):
            scores["suited_protocol"] = suited
        if quotes := sum(predicted.quotes for predicted, _ in pairs):
            scores["quotes"] = {"total": quotes, "unplaced": sum(ours.unplaced_quotes for ours, _ in pairs)}
        if misquoted := sum(side.misquoted for pair in pairs for side in pair):
            scores["misquoted_components"] = misquoted
        if not get_protocol(self.protocol).elements and (widened := _widened([gold for _, gold in pairs])):
            scores["widened_components"] = widened
        if unknown := unknown_labels(pairs):
            scores["unknown_labels"] = unknown
        if baseline is not None:
            try:
                others = [self._tally(*pair) for pair in self._pairs(with_names(baseline), references)]
            except ScoringError as error:
                raise ScoringError(f"in the baseline, {error}") from None
            for measure in tallies[0]:
                scores[measure]["versus_baseline"] = paired_test(tallies, others, measure)
        return scores

    def measures(self) -> list[str]:
        protocol = get_protocol(self.protocol)
        matched = [name + suffix for name in protocol.items for suffix in self._alphas()]
        return [*matched, *protocol.points, *protocol.labels, *protocol.elements]

    def tallies(self, predictions: Iterable[Any], references: Iterable[Any]) -> list[Tally]:
        """The counts of each document. They hold no text, and any score can be had from them."""
        predictions = with_names(predictions)
        return [self._tally(*pair) for pair in self._pairs(predictions, _checked_gold(references, predictions))]

    def summarise(self, tallies: Sequence[Tally], *, intervals: bool = False) -> dict[str, Any]:
        scores: dict[str, Any] = {"protocol": self.protocol, "level": self.level, "documents": len(tallies)}
        for measure in tallies[0]:
            classes = classes_of(tallies, measure)
            scores[measure] = _measure_scores(
                as_array(tallies, measure, classes),
                classes,
                with_accuracy=measure in get_protocol(self.protocol).labels,
                intervals=intervals,
            )
        return scores

    def _alphas(self) -> dict[str, Fraction]:
        """The two levels by their suffix. They are fractions, since in floating point 0.57 * 100 is below 57."""
        return {f"_{100 * alpha:g}": Fraction(alpha).limit_denominator(10**6) for alpha in (1, self.alpha)}

    def _pairs(self, predictions: list[Any], references: list[Any]) -> list[tuple[Annotation, Annotation]]:
        if not references or len(predictions) != len(references):
            raise ScoringError(
                f"there are {len(predictions)} predicted and {len(references)} gold documents. "
                "Give one prediction for each gold document, and at least one"
            )
        pairs, tags = [], default_tags(predictions)
        for number, (predicted, gold) in enumerate(zip(predictions, references, strict=True), 1):
            try:
                # Beside a graph, nothing says what the numbers of a bare list stand for.
                own_tags = tags if isinstance(predicted, Mapping) else None
                pairs.append(self._pair(as_graph(predicted, gold, own_tags), gold))
            except ScoringError as error:
                raise ScoringError(f"document {gold['id'] or number}: {error}") from None
        return pairs

    def _pair(self, predicted: dict[str, Any], gold: dict[str, Any]) -> tuple[Annotation, Annotation]:
        if get_protocol(self.protocol).elements:
            return aligned_elements(predicted, gold)
        needs_paragraphs = self.level == "paragraph" or get_protocol(self.protocol).needs_gold_spans
        if needs_paragraphs and gold["tokens"] and not gold["paragraphs"]:
            raise ScoringError(
                "this score needs paragraphs, and CoNLL does not mark them. Give the gold as brat or graph JSON; "
                "or, if each CoNLL document is one paragraph, score at essay level"
            )
        ours, theirs = aligned(predicted, gold)
        same_spans = [unit.span for unit in ours.units] == [unit.span for unit in theirs.units]
        if get_protocol(self.protocol).needs_gold_spans and not same_spans:
            raise ScoringError(
                f"the predicted spans are not the gold ones, as {self.protocol} needs. Use another protocol"
            )
        return ours, theirs

    def _tally(self, predicted: Annotation, gold: Annotation) -> Tally:
        protocol = get_protocol(self.protocol)
        by_paragraph = self.level == "paragraph"
        tally = {}
        for name, items in protocol.items.items():
            ours, theirs = items(predicted, by_paragraph), items(gold, by_paragraph)
            for suffix, alpha in self._alphas().items():
                sides = ours, theirs
                if name in protocol.among_matched:
                    sides = with_partners(ours, theirs, alpha), with_partners(theirs, ours, alpha)
                tally[name + suffix] = count_items(*sides, alpha)
        for name, items in protocol.points.items():
            tally[name] = count_items(items(predicted, by_paragraph), items(gold, by_paragraph), Fraction(1))
        for name, labels in protocol.labels.items():
            tally[name] = count_labels(labels(predicted), labels(gold))
        for name, items in protocol.elements.items():
            tally[name] = count_by_halves(items(predicted, by_paragraph), items(gold, by_paragraph))
        return tally


def _checked_gold(references: Iterable[Any], predictions: list[Any]) -> list[dict[str, Any]]:
    references = with_names(references)
    checked, tags = [], default_tags([*references, *predictions])
    for number, gold in enumerate(references, 1):
        try:
            checked.append(as_graph(gold, tags=tags))
        except ScoringError as error:
            raise ScoringError(f"gold document {number}: {error}") from None
    return checked


def _widened(gold: list[Annotation]) -> int:
    """How many gold spans begin or end inside a word. A large share is refused, as any guess nearby would match."""
    widened, total = sum(side.widened for side in gold), sum(len(side.units) for side in gold)
    if widened > max(2, 0.2 * total):
        raise ScoringError(
            f"{widened} of {total} gold components begin or end inside a word, and spans are matched by whole words. "
            'Put spaces between the words, or give the gold its "tokens"'
        )
    return widened


def _measure_scores(counts: np.ndarray, classes: list[str], *, with_accuracy: bool, intervals: bool) -> dict[str, Any]:
    total = counts.sum(0)
    by_class = class_rates(total, with_accuracy=with_accuracy)
    scores = _entry(total.sum(0), overall_rates(total))
    scores["per_class"] = {name: _entry(total[i], _column(by_class, i)) for i, name in enumerate(classes)}
    if intervals:
        samples = resampled(counts, RESAMPLES)
        by_class = class_rates(samples, with_accuracy=with_accuracy)
        scores["intervals"] = _intervals(overall_rates(samples))
        for i, name in enumerate(classes):
            scores["per_class"][name]["intervals"] = _intervals(_column(by_class, i))
    return scores


def _column(rates: dict[str, np.ndarray], index: int) -> dict[str, np.ndarray]:
    return {name: values[..., index] for name, values in rates.items()}


def _entry(counts: np.ndarray, rates: dict[str, np.ndarray]) -> dict[str, Any]:
    tp, fp, fn = counts.tolist()
    return {"tp": tp, "fp": fp, "fn": fn, **{name: plain(value) for name, value in rates.items()}}


def _intervals(rates: dict[str, np.ndarray]) -> dict[str, list[float] | None]:
    return {name: interval(values) for name, values in rates.items()}

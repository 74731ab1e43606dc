"""Why a parser misses the gold components of AAEC's validation essays, and the one link that `eger` gives each.

CLAIMGRAPH_DATA=... python benchmarks/error_kinds.py [MODEL...]

Each miss has one cause, the first that applies. Several models are read as one ensemble.
"""

import sys
from collections import Counter

import claimgraph
from claimgraph.evaluate_metric.annotation import Annotation, Span, Unit, aligned
from claimgraph.evaluate_metric.checking import checked_graph
from claimgraph.evaluate_metric.protocols import CLAIM, MAJOR_CLAIM
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.report.scores import score_of
from claimgraph.training.distillation import ensemble

RIGHT = "right"


def overlapping(span: Span, annotation: Annotation) -> list[Unit]:
    return [unit for unit in annotation.units if unit.span.start < span.stop and span.start < unit.span.stop]


def component_outcome(unit: Unit, predicted: Annotation, gold: Annotation) -> str:
    if not (found := overlapping(unit.span, predicted)):
        return "not found"
    if len(found) > 1 or len(overlapping(found[0].span, gold)) > 1:
        return "split, or merged with another"
    if found[0].span != unit.span:
        return "wrong first or last word"
    if found[0].type != unit.type:
        return "major claim or not" if MAJOR_CLAIM in (found[0].type, unit.type) else "claim or premise"
    return RIGHT


def link_of(span: Span, annotation: Annotation) -> tuple[Span | None, str]:
    """Its target and label."""
    [unit] = overlapping(span, annotation)
    if unit.type == CLAIM:
        return max((own.span for own in annotation.units if own.type == MAJOR_CLAIM), default=None), unit.stance
    return next(((link.target.span, link.type) for link in annotation.links if link.source == unit), (None, ""))


def link_outcome(unit: Unit, predicted: Annotation, gold: Annotation) -> str:
    if (outcome := component_outcome(unit, predicted, gold)) != RIGHT:
        return outcome
    (ours, our_label), (theirs, label) = link_of(unit.span, predicted), link_of(unit.span, gold)
    if ours == theirs:
        return RIGHT if our_label == label else "wrong stance or relation type"
    if unit.type == CLAIM:
        return "the last major claim is wrong"
    return (
        "its target's words are wrong"
        if ours in [own.span for own in overlapping(theirs, predicted)]
        else "wrong target"
    )


def aligned_pairs(graphs: list, rows: list[dict]) -> list[tuple[Annotation, Annotation]]:
    return [aligned(checked_graph(graph), checked_graph(row)) for graph, row in zip(graphs, rows, strict=True)]


def link_outcomes(pairs: list[tuple[Annotation, Annotation]]) -> list[str]:
    return [link_outcome(unit, predicted, gold) for predicted, gold in pairs for unit in gold.units]


def main(*models: str) -> None:
    rows = claimgraph.load_corpus("aaec")["validation"].to_list()
    parser = ensemble(models) if len(models) > 1 else claimgraph.load(*models or ["base"])
    graphs = parser([row["text"] for row in rows])
    pairs = aligned_pairs(graphs, rows)
    outcomes, labels = link_outcomes(pairs), [link_of(unit.span, gold)[1] for _, gold in pairs for unit in gold.units]
    opposing = Counter(own for own, label in zip(outcomes, labels, strict=True) if label in ("Against", "attacks"))
    spans = [[(component["start"], component["end"]) for component in row["components"]] for row in rows]
    given = link_outcomes(aligned_pairs(parser([row["text"] for row in rows], spans=spans), rows))
    right_if_given = Counter(own for own, other in zip(outcomes, given, strict=True) if other == RIGHT)
    print("| Outcome | Links | Of those, Against or attacks | Right if the gold spans are given |\n|---|---|---|---|")
    for outcome, count in Counter(outcomes).most_common():
        print(f"| {outcome} | {count} | {opposing[outcome]} | {right_if_given[outcome]} |")
    spurious = sum(not overlapping(unit.span, gold) for predicted, gold in pairs for unit in predicted.units)
    print(f"\nPredicted components that touch no gold one: {spurious}.")
    scores = Scorer()(graphs, rows, intervals=True)
    print(*(f"{name}: {score_of(scores[name], 'f1')}" for name in ("component_100", "relation_100")), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

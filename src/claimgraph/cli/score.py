"""`claimgraph score`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from claimgraph.cli.options import DataDir
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.formats.annotations import read_annotations, read_matching
from claimgraph.rendering.score_table import score_table

if TYPE_CHECKING:
    from claimgraph.evaluate_metric.scoring import Scorer

PROTOCOL_HELP = "eger, morio, shuffling, edu-ap, segmentation or gold-spans."
Alpha = Annotated[float, typer.Option(help="The approximate level, reported beside exact matching.")]
Level = Annotated[str, typer.Option(help="essay, or paragraph to score each paragraph on its own.")]
Intervals = Annotated[bool, typer.Option("--intervals", help="Add 95% bootstrap intervals over the essays.")]
Split = Annotated[str, typer.Option(help="The corpus's split: train, validation or test.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")]


def score(
    predicted: Annotated[Path, typer.Argument(help="Graph JSON, brat or CoNLL: a file or a folder.")],
    gold: Annotated[Path, typer.Argument(help="The same documents with their gold annotations, or a corpus's name.")],
    protocol: Annotated[str, typer.Option(help=PROTOCOL_HELP)] = "eger",
    alpha: Alpha = 0.5,
    level: Level = "essay",
    intervals: Intervals = False,
    baseline: Annotated[
        Path | None, typer.Option(help="Another system's predictions, for a paired test against them.")
    ] = None,
    data_dir: DataDir = None,
    split: Split = "test",
    as_json: AsJson = False,
) -> None:
    """Score predicted graphs against gold ones."""
    from claimgraph.evaluate_metric.checking import ScoringError

    scorer = make_scorer(protocol, alpha, level)
    references = _references(gold, split, data_dir)
    predictions = read_matching(predicted, references, gold)
    others = read_matching(baseline, references, gold) if baseline else None
    try:
        show_scores(scorer(predictions, references, intervals=intervals, baseline=others), as_json)
    except ScoringError as error:
        raise ClaimgraphError(f"{predicted} cannot be scored against {gold}: {error}.") from None


def _references(gold: Path, split: str, data_dir: Path | None) -> list[dict[str, Any]]:
    """With the paragraphs that a model sees, since to the scorer alone each line would be one."""
    from claimgraph.dataset_script.corpora import CORPORA
    from claimgraph.model_code.document import Document

    if str(gold) in CORPORA:
        from claimgraph.dataset_script.loading import load_split

        return load_split(str(gold), split, data_dir)
    graphs = read_annotations(gold)
    for graph in graphs:
        if isinstance(graph.get("text"), str) and not graph.get("tokens"):
            graph.setdefault("paragraphs", Document.from_text(graph["text"]).paragraph_offsets())
    return graphs


def make_scorer(protocol: str, alpha: float, level: str) -> "Scorer":
    from claimgraph.evaluate_metric.checking import ScoringError
    from claimgraph.evaluate_metric.scoring import Scorer

    try:
        return Scorer(protocol, alpha, level)
    except ScoringError as error:
        raise UsageError(f"{error}.") from None


def show_scores(scores: dict[str, Any], as_json: bool) -> None:
    print(json.dumps(scores, indent=2) if as_json else score_table(scores))

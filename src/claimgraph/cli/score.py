"""`claimgraph score`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from claimgraph.cli.options import DataDir
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.formats.annotations import files_of, read_annotations, read_matching
from claimgraph.formats.records import as_graph
from claimgraph.model_code.graph import Graph
from claimgraph.rendering.outputs import check_output_file, opened
from claimgraph.rendering.score_table import score_table

if TYPE_CHECKING:
    from claimgraph.evaluate_metric.scoring import Scorer

PROTOCOL_HELP = "eger, morio, shuffling, edu-ap, segmentation, gold-spans, or feedback-prize for elements."
Alpha = Annotated[float, typer.Option(help="The approximate level, reported beside exact matching.")]
Level = Annotated[str, typer.Option(help="essay, or paragraph to score each paragraph on its own.")]
Intervals = Annotated[bool, typer.Option("--intervals", help="Add 95% bootstrap intervals over the essays.")]
Split = Annotated[str, typer.Option(help="The corpus's split: train, validation or test.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")]


def score(
    predicted: Annotated[
        Path, typer.Argument(help="Graph JSON, brat, CoNLL, MRP or Label Studio: a file or a folder.")
    ],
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
    html: Annotated[Path | None, typer.Option(help="Also write a page of the differences to this file.")] = None,
) -> None:
    """Score predicted graphs against gold ones."""
    from claimgraph.evaluate_metric.checking import ScoringError

    scorer = make_scorer(protocol, alpha, level)
    if html:
        check_output_file(html, files_of(path for path in (predicted, gold, baseline) if path))
    references = _references(gold, split, data_dir)
    predictions = read_matching(predicted, references, gold)
    others = read_matching(baseline, references, gold) if baseline else None
    try:
        show_scores(scorer(predictions, references, intervals=intervals, baseline=others), as_json)
    except ScoringError as error:
        raise ClaimgraphError(f"{predicted} cannot be scored against {gold}: {error}.") from None
    if html:
        _write_page(predictions, references, protocol, alpha, html)


def _write_page(
    predictions: list[dict[str, Any]], references: list[dict[str, Any]], protocol: str, alpha: float, path: Path
) -> None:
    from claimgraph.rendering.differences import write_differences

    def pairs() -> Iterator[tuple[Graph, Graph]]:
        for number, (ours, gold) in enumerate(zip(predictions, references, strict=True), 1):
            name = next(str(name) for name in (gold.get("id"), ours.get("id"), number) if name is not None)
            if protocol == "feedback-prize":
                ours, gold = ({**side, "components": side["elements"], "relations": []} for side in (ours, gold))
            has_offsets = ours.get("text") and any(item.get("start") is not None for item in ours["components"])
            # Offsets are what is scored, so a wrong quotation beside them is no obstacle.
            components = [item if item.get("start") is None else {**item, "text": None} for item in ours["components"]]
            ours = {**ours, "components": components, "text": ours["text"] if has_offsets else gold["text"]}
            yield as_graph(ours, f"the prediction for {name}"), as_graph({**gold, "id": name}, f"the gold for {name}")

    with opened(path) as stream:
        write_differences(pairs(), alpha, stream, indexed=len(references) > 1)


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

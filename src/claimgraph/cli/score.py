"""`claimgraph score` and `claimgraph evaluate`."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from claimgraph.cli.parse import Model
from claimgraph.cli.progress import with_progress
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.formats.annotations import read_annotations, read_matching
from claimgraph.rendering.score_table import score_table

if TYPE_CHECKING:
    from claimgraph.evaluate_metric.scoring import Scorer

_PROTOCOL_HELP = "eger, morio, shuffling or gold-spans."
Alpha = Annotated[float, typer.Option(help="The approximate level, reported beside exact matching.")]
Level = Annotated[str, typer.Option(help="essay, or paragraph to score each paragraph on its own.")]
Intervals = Annotated[bool, typer.Option("--intervals", help="Add 95% bootstrap intervals over the essays.")]
DataDir = Annotated[
    Path | None,
    typer.Option("--data-dir", "--data_dir", help="The corpus's zip or folder. The default is CLAIMGRAPH_DATA."),
]
Split = Annotated[str, typer.Option(help="The corpus's split: train, validation or test.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")]


def score(
    predicted: Annotated[Path, typer.Argument(help="Graph JSON, brat or CoNLL: a file or a folder.")],
    gold: Annotated[Path, typer.Argument(help="The same documents with their gold annotations, or a corpus's name.")],
    protocol: Annotated[str, typer.Option(help=_PROTOCOL_HELP)] = "eger",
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

    scorer = _scorer(protocol, alpha, level)
    references = _references(gold, split, data_dir)
    predictions = read_matching(predicted, references, gold)
    others = read_matching(baseline, references, gold) if baseline else None
    try:
        _show(scorer(predictions, references, intervals=intervals, baseline=others), as_json)
    except ScoringError as error:
        raise ClaimgraphError(f"{predicted} cannot be scored against {gold}: {error}.") from None


def evaluate(
    model: Model = "small",
    corpus: Annotated[str, typer.Option(help="A corpus's name, or a folder of splits.")] = "aaec",
    data_dir: DataDir = None,
    split: Split = "test",
    protocol: Annotated[
        str | None, typer.Option(help=f"{_PROTOCOL_HELP} The default is eger, and shuffling for a tagger.")
    ] = None,
    alpha: Alpha = 0.5,
    level: Level = "essay",
    gold_spans: Annotated[
        bool, typer.Option("--gold-spans", help="Give the model the gold spans; score type, link and stance.")
    ] = False,
    intervals: Intervals = False,
    as_json: AsJson = False,
) -> None:
    """Parse a corpus's essays from raw text, and score the graphs."""
    _scorer(protocol or "eger", alpha, level)  # wrong usage fails before the slow imports

    from claimgraph.dataset_script.loading import load_split
    from claimgraph.inference.parser import load

    rows = load_split(corpus, split, data_dir)
    parser = load(model)
    scheme = parser._scheme
    gold_spans = gold_spans or protocol == "gold-spans"
    if gold_spans:
        stream = (parser(row["text"], spans=row["components"]) for row in rows)
        graphs = list(with_progress(stream, len(rows)))
    else:
        graphs = list(with_progress(parser.stream(row["text"] for row in rows), len(rows)))
    protocol = protocol or ("gold-spans" if gold_spans else "eger" if scheme.links else "shuffling")
    valid = sum(not scheme.problems(graph) for graph in graphs)
    scores = _scorer(protocol, alpha, level)(graphs, rows, intervals=intervals)
    if not scheme.links:  # a tagger
        scores = {name: value for name, value in scores.items() if not re.search("relation|link|stance", name)}
    about = {
        "model": model,
        "corpus": corpus,
        "split": split,
        "gold_spans": gold_spans,
        "valid_graphs": valid,
    }
    if not as_json:
        source = "given the gold spans" if gold_spans else "from raw text"
        print(f"Model {model} on {corpus}, {split} split, {source}; {valid} of {len(rows)} graphs are valid")
    _show(about | scores, as_json)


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


def _scorer(protocol: str, alpha: float, level: str) -> "Scorer":
    from claimgraph.evaluate_metric.checking import ScoringError
    from claimgraph.evaluate_metric.scoring import Scorer

    try:
        return Scorer(protocol, alpha, level)
    except ScoringError as error:
        raise UsageError(f"{error}.") from None


def _show(scores: dict[str, Any], as_json: bool) -> None:
    print(json.dumps(scores, indent=2) if as_json else score_table(scores))

"""`claimgraph score` and `claimgraph evaluate`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from claimgraph.cli.common import Backend, DataDir, Device, Model, Overwrite, with_progress
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.evaluate_metric.checking import ScoringError
from claimgraph.formats.reading import files_of, read_annotations, read_matching
from claimgraph.formats.records import as_graph
from claimgraph.model_code.graph import Graph
from claimgraph.overwriting import Guard
from claimgraph.report.scores import score_table

PROTOCOL_HELP = "eger, graph, morio, shuffling, edu-ap, segmentation, gold-spans, or feedback-prize for elements."
_AUTO_HELP = "auto is eger for gold in the essay scheme, feedback-prize for only elements, and else graph."
Alpha = Annotated[float, typer.Option(help="The approximate level, reported beside exact matching.")]
Level = Annotated[str, typer.Option(help="essay, or paragraph to score each paragraph on its own.")]
Intervals = Annotated[bool, typer.Option("--intervals", help="Add 95% bootstrap intervals over the essays.")]
Split = Annotated[str, typer.Option(help="The corpus's split: train, validation or test.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")]

if TYPE_CHECKING:
    from claimgraph.evaluate_metric.scoring import Scorer


def score(
    predicted: Annotated[
        Path, typer.Argument(help="Graph JSON, brat, CoNLL, MRP or Label Studio: a file or a folder.")
    ],
    gold: Annotated[Path, typer.Argument(help="The same documents with their gold annotations, or a corpus's name.")],
    protocol: Annotated[str, typer.Option(help=f"{PROTOCOL_HELP} {_AUTO_HELP}")] = "auto",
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
    overwrite: Overwrite = False,
) -> None:
    """Score predicted graphs against gold ones."""
    scorer = make_scorer(protocol, alpha, level)
    guard = Guard(files_of(path for path in (predicted, gold, baseline) if path and html), overwrite)
    if html:
        guard.check(html)
    references = _references(gold, split, data_dir)
    predictions = read_matching(predicted, references, gold)
    others = read_matching(baseline, references, gold) if baseline else None
    try:
        scores = scorer(predictions, references, intervals=intervals, baseline=others)
    except ScoringError as error:
        raise ClaimgraphError(f"{predicted} cannot be scored against {gold}: {error}.") from None
    show_scores(scores, as_json)
    if html:
        with guard.opened(html) as stream:
            _write_page(predictions, references, scores["protocol"], alpha, stream)


def _write_page(
    predictions: list[dict[str, Any]], references: list[dict[str, Any]], protocol: str, alpha: float, stream: TextIO
) -> None:
    from claimgraph.report.differences import write_differences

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

    write_differences(pairs(), alpha, stream, indexed=len(references) > 1)


def _references(gold: Path, split: str, data_dir: Path | None) -> list[dict[str, Any]]:
    """The gold graphs, with the paragraphs that a model sees. To the scorer alone, each line would be one."""
    from claimgraph.dataset_script.corpora import CORPORA
    from claimgraph.model_code.processing_document import Document

    if str(gold) in CORPORA:
        from claimgraph.dataset_script.dataset_script import load_split

        return load_split(str(gold), split, data_dir)
    graphs = read_annotations(gold)
    for graph in graphs:
        if isinstance(graph.get("text"), str) and not graph.get("tokens"):
            graph.setdefault("paragraphs", Document.from_text(graph["text"]).paragraph_offsets())
    return graphs


def make_scorer(protocol: str, alpha: float, level: str) -> "Scorer":
    from claimgraph.evaluate_metric.scoring import Scorer

    try:
        return Scorer(protocol, alpha, level)
    except ScoringError as error:
        raise UsageError(f"{error}.") from None


def show_scores(scores: dict[str, Any], as_json: bool) -> None:
    print(json.dumps(scores, indent=2) if as_json else score_table(scores))


def evaluate(
    model: Model = "small",
    corpus: Annotated[
        str, typer.Option(help="A corpus's name, a file or folder of annotations, or a Hub id.")
    ] = "aaec",
    data_dir: DataDir = None,
    split: Annotated[str | None, typer.Option(help="The default is test, or the corpus's only split.")] = None,
    protocol: Annotated[
        str | None, typer.Option(help=f"{PROTOCOL_HELP} The default suits the model: eger for an essay parser.")
    ] = None,
    alpha: Alpha = 0.5,
    level: Level = "essay",
    gold_spans: Annotated[
        bool, typer.Option("--gold-spans", help="Give the model the gold spans; score type, link and stance.")
    ] = False,
    decoding: Annotated[
        str | None, typer.Option(help="For EDU-AP: valid, or paper for the paper's own post-processing.")
    ] = None,
    backend: Backend = "auto",
    device: Device = None,
    intervals: Intervals = False,
    as_json: AsJson = False,
) -> None:
    """Parse a corpus's essays from raw text, and score the graphs."""
    make_scorer(protocol or "eger", alpha, level)  # wrong usage fails before the slow imports

    from claimgraph.dataset_script.dataset_script import load_corpus, rows_of
    from claimgraph.evaluate_metric.protocols import LINK_MEASURES, usual_protocol
    from claimgraph.inference.parser import load

    splits = load_corpus(corpus, data_dir=data_dir)
    split = split or (next(iter(splits)) if len(splits) == 1 else "test")
    rows = rows_of(splits, split, corpus)
    parser = load(model, backend=backend, device=device, decoding=decoding)
    scheme = parser._scheme
    if not any(row["components"] for row in rows) and any(row.get("elements") for row in rows):
        protocol = protocol or "feedback-prize"
    if protocol == "feedback-prize" and not scheme.element_types:
        raise UsageError(f"the model {model} finds no elements to score. Give --model one that does, such as small.")
    gold_spans = gold_spans or protocol == "gold-spans"
    stream: Iterable[Graph]
    if gold_spans:
        stream = (parser(row["text"], spans=row["components"], prompt=row["prompt"]) for row in rows)
    else:
        stream = parser.stream([row["text"] for row in rows], prompt=[row["prompt"] for row in rows])
    graphs = list(with_progress(stream, len(rows)))
    protocol = protocol or ("gold-spans" if gold_spans else usual_protocol(scheme.component_types, scheme.links))
    valid = sum(not scheme.problems(graph) for graph in graphs)
    try:
        scores = make_scorer(protocol, alpha, level)(graphs, rows, intervals=intervals)
    except ScoringError as error:
        raise ClaimgraphError(f"{model} cannot be scored on {corpus}: {error}.") from None
    if not scheme.links:
        scores = {name: value for name, value in scores.items() if not name.startswith(LINK_MEASURES)}
    about = {
        "model": model,
        "backend": parser._backend.name,
        "corpus": corpus,
        "split": split,
        "gold_spans": gold_spans,
        "valid_graphs": valid,
    }
    if not as_json:
        source = "given the gold spans" if gold_spans else "from raw text"
        print(f"Model {model} ({about['backend']}) on {corpus}, {split} split, {source}; ", end="")
        print(f"{valid} of {len(rows)} graphs are valid")
    show_scores(about | scores, as_json)

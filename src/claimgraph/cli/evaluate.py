"""`claimgraph evaluate`."""

from collections.abc import Iterable
from typing import Annotated

import typer

from claimgraph.cli.options import Backend, DataDir, Device, Model
from claimgraph.cli.progress import with_progress
from claimgraph.cli.score import PROTOCOL_HELP, Alpha, AsJson, Intervals, Level, make_scorer, show_scores
from claimgraph.errors import UsageError
from claimgraph.model_code.graph import Graph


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

    from claimgraph.dataset_script.loading import load_corpus, rows_of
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
    scores = make_scorer(protocol, alpha, level)(graphs, rows, intervals=intervals)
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

"""`claimgraph paper`: the two papers' figures that no experiment's report holds."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import DataDir, Device, Model, with_progress
from claimgraph.model_code.graph import Graph

Corpus = Annotated[str, typer.Option(help="A corpus's name, path or Hub id.")]
Split = Annotated[str, typer.Option(help="The corpus's split.")]

app = typer.Typer(help="Print a figure of the shuffling or the EDU-AP paper beside ours.", no_args_is_help=True)


@app.command()
def statistics(corpus: Corpus = "aaec", data_dir: DataDir = None) -> None:
    """The shuffling paper's corpus statistics, over all splits."""
    from claimgraph.dataset_script.dataset_script import load_corpus
    from claimgraph.experiments.papers import corpus_statistics

    print(corpus_statistics([Graph.from_dict(row) for row in load_corpus(corpus, split="all", data_dir=data_dir)]))


@app.command()
def positions(
    model: Model = "tagger",
    corpus: Corpus = "aaec",
    split: Split = "test",
    data_dir: DataDir = None,
    device: Device = None,
) -> None:
    """Misclassified sentences by their place in the essay, on which the shuffling paper remarks in its section 5."""
    from claimgraph.experiments.papers import errors_by_position

    print(errors_by_position(*_parsed(model, corpus, split, data_dir, device)))


@app.command()
def span_ratio(
    model: Model = "edu-ap",
    corpus: Corpus = "aaec",
    split: Split = "test",
    decoding: Annotated[str | None, typer.Option(help="For EDU-AP: valid or paper.")] = None,
    data_dir: DataDir = None,
    device: Device = None,
) -> None:
    """Predicted over gold components in a paragraph, as in the EDU-AP paper's section 4.5."""
    from claimgraph.experiments import papers

    print(papers.span_ratio(*_parsed(model, corpus, split, data_dir, device, decoding)))


@app.command("table-3")
def table_3(folders: Annotated[list[Path], typer.Argument(help="The output_dir of each experiment.")]) -> None:
    """The EDU-AP paper's table 3, from finished runs such as those of edu-ap-ablation.yaml."""
    from claimgraph.experiments import papers

    print(papers.table_3(folders))


def _parsed(
    model: str, corpus: str, split: str, data_dir: Path | None, device: str | None, decoding: str | None = None
) -> tuple[list[Graph], list[Graph]]:
    """The model's graphs, from raw text, and the gold ones."""
    from claimgraph.dataset_script.dataset_script import load_split
    from claimgraph.inference.parser import load

    rows = load_split(corpus, split, data_dir)
    parser = load(model, device=device, decoding=decoding)
    graphs = parser.stream([row["text"] for row in rows], prompt=[row["prompt"] for row in rows])
    return list(with_progress(graphs, len(rows))), [Graph.from_dict(row) for row in rows]

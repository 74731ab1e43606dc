"""`claimgraph label`, `train-elements`, `calibrate` and `pack`: the steps before and after a training run."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import DataDir, Model, Overwrite

Checkpoint = Annotated[Path, typer.Argument(help="A trained model's folder.", show_default=False)]
Corpora = Annotated[list[str], typer.Argument(help="Their names, paths or Hub ids.", show_default=False)]

app = typer.Typer()


@app.command()
def label(
    corpus: Annotated[str, typer.Argument(help="A name, path or Hub id.", show_default=False)],
    out: Annotated[Path, typer.Argument(help="The folder for the labelled essays.", show_default=False)],
    model: Model = "base",
    data_dir: DataDir = None,
    overwrite: Overwrite = False,
) -> None:
    """Label a corpus's training split with a teacher, as another model's extra_corpus."""
    from claimgraph.training.labelling import write_labelled

    left_out = write_labelled(corpus, out, model, data_dir, overwrite)
    print(f"Essays left out, as no thesis was found in them: {left_out}.", file=sys.stderr)


@app.command()
def train_elements(checkpoint: Checkpoint, corpora: Corpora, data_dir: DataDir = None) -> None:
    """Train a parser's element head further, with its encoder fixed. Calibrate afterwards."""
    from claimgraph.dataset_script.dataset_script import load_split
    from claimgraph.training.element_training import train_element_head

    train_element_head(checkpoint, [row for name in corpora for row in load_split(name, "train", data_dir)])


@app.command()
def calibrate(
    checkpoint: Checkpoint,
    corpora: Corpora,
    other_writing: Annotated[
        list[str] | None, typer.Option(help="Texts that make no argument, so that it can abstain. It may repeat.")
    ] = None,
    arguments: Annotated[
        list[str] | None, typer.Option(help="A further corpus of arguments, to set against those. It may repeat.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Fit a parser's scores and verdicts on the corpora's validation essays, and store them in its config."""
    from claimgraph.calibration import checkpoint as calibration

    calibration.calibrate(checkpoint, corpora, other_writing or [], arguments or [], data_dir)


@app.command()
def pack(
    checkpoint: Checkpoint,
    bundle: Annotated[Path, typer.Argument(help="The folder for the bundle.", show_default=False)],
    english_only: Annotated[bool, typer.Option(help="Make it refuse texts in other languages.")] = False,
) -> None:
    """Store a model in the compact form of those that claimgraph ships."""
    from claimgraph.checkpoints import packing

    packing.pack(checkpoint, bundle, english_only)


@app.command(hidden=True)
def renew_networks() -> None:
    """Export the bundled parsers' networks again, after a change to the model code."""
    from claimgraph.checkpoints.packing import renew_networks

    renew_networks()

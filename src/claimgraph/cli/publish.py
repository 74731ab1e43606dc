"""`claimgraph export`, `push` and `dataset export`."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli.common import DataDir

Out = Annotated[Path, typer.Argument(help="A new or empty folder.", show_default=False)]

app = typer.Typer()
dataset = typer.Typer(help="Turn a corpus into a data set that needs no claimgraph.", no_args_is_help=True)
app.add_typer(dataset, name="dataset")


@app.command()
def export(
    model: Annotated[str, typer.Argument(help="A bundled name, a checkpoint folder or a Hub id.", show_default=False)],
    out: Out,
) -> None:
    """Write a model as a checkpoint folder that transformers alone can open."""
    from claimgraph.hub.export import export_model

    export_model(model, out)
    print(f"The model is in {out}.")


@app.command()
def push(
    folder: Annotated[
        str,
        typer.Argument(help="A checkpoint, an exported data set or demo, or the word metric.", show_default=False),
    ],
    repo_id: Annotated[str, typer.Argument(help="OWNER/NAME. It is created if need be.", show_default=False)],
    private: Annotated[
        bool | None,
        typer.Option(
            "--private/--public",
            help="A new repository is private unless --public is given. --private also refuses one that is public.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Publish a model, a data set, a demo or the metric on the Hugging Face Hub.

    The token comes from `hf auth login` or HF_TOKEN.
    """
    from claimgraph.hub import pushing

    source = str(resources.files("claimgraph.evaluate_metric")) if folder == "metric" else folder
    print(pushing.push(Path(source).expanduser(), repo_id, private=private))


@dataset.command("export")
def export_corpus(
    corpus: Annotated[str, typer.Argument(help="A corpus's name or folder.", show_default=False)],
    out: Out,
    data_dir: DataDir = None,
    view: Annotated[
        list[str] | None, typer.Option(help="Only this view; repeat it for several. The default is every view.")
    ] = None,
    segmenter: Annotated[str, typer.Option(help="The model that finds the EDUs of the edu view.")] = "edu-segmenter",
) -> None:
    """Write a corpus as Parquet files and a card, with one config per view."""
    from claimgraph.hub.export import export_dataset

    export_dataset(corpus, out, data_dir, view or (), segmenter)
    print(f"The data set is in {out}.")

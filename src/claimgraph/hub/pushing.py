"""Publish a folder on the Hub: what it is, and which of its files go."""

import logging
from pathlib import Path

from huggingface_hub import CardData
from safetensors import SafetensorError, safe_open
from transformers.dynamic_module_utils import get_relative_import_files

from claimgraph.checkpoints.folders import checkpoint_files, read_config, refuse_pickles
from claimgraph.errors import ClaimgraphError, UsageError, reading
from claimgraph.files import visible_files
from claimgraph.formats.corpus_yaml import ABOUT_FILE
from claimgraph.hub.cards import CARD, LICENSE, card_of, card_text, model_card_files, read_card, render, with_source
from claimgraph.hub.repository import Contents, Repository
from claimgraph.text import read_text

DATASET_FORMAT_VERSION = 1
_METRIC_SCRIPT = "evaluate_metric.py"
# Named one by one, since a run's folder also gathers pickles, and predictions that quote the corpus.
_MODEL_EXTRAS = [CARD, "results.json", "LICENSE*"]
_PICKLES = {".bin", ".ckpt", ".joblib", ".pickle", ".pkl", ".pt", ".pth", ".pyc"}
_NAMES_SHOWN = 8
logger = logging.getLogger(__name__)


def contents_of(folder: Path, repo_id: str) -> Contents:
    if not folder.is_dir():
        raise ClaimgraphError(
            f"there is no folder {folder}. To push a bundled model, first make one with `claimgraph export`."
        )
    card = read_card(folder)
    metadata = card.data if card else CardData()
    if "claimgraph" in metadata:
        return _dataset(folder, metadata)
    if (folder / _METRIC_SCRIPT).is_file():
        return _metric(folder, repo_id)
    if metadata.get("sdk") == "gradio":
        files = {name: path for name, path in all_files(folder).items() if path.suffix not in _PICKLES}
        return Contents("space", files, sdk="gradio")
    if (folder / "config.json").is_file():
        return model_contents(folder)
    raise ClaimgraphError(
        f"{folder} holds nothing that claimgraph can push. Give the folder of a finished run, of one of its "
        "checkpoints, or of an exported model, data set or demo."
    )


def all_files(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in visible_files(folder)}


def model_contents(folder: Path) -> Contents:
    modules = [reference.split(".")[0] for reference in read_config(folder).get("auto_map", {}).values()]
    refuse_pickles(folder)
    files = _required(folder, [path.name for path in checkpoint_files(folder)], "Copy the whole checkpoint again")
    try:
        safe_open(folder / "model.safetensors", "numpy")
    except SafetensorError as error:
        raise ClaimgraphError(f"{folder / 'model.safetensors'} is damaged ({error}). Copy it again.") from None
    for module in [*modules, "pipeline"]:
        files |= _with_imports(
            folder / f"{module}.py", f"Make a whole checkpoint with `claimgraph export {folder} OUT`"
        )
    files |= {path.name: path for pattern in _MODEL_EXTRAS for path in folder.glob(pattern)}

    def generate(repo: str) -> dict[str, str]:
        card = with_source(card_of(folder, repo.split("/")[1]), repo)
        return {CARD: card} if LICENSE in files else model_card_files(card, read_config(folder))

    return Contents("model", files, generate)


def _dataset(folder: Path, metadata: CardData) -> Contents:
    again = "Export the corpus again"
    try:
        export = metadata["claimgraph"]
        if export["format_version"] != DATASET_FORMAT_VERSION:
            raise ClaimgraphError(
                f"{folder} has format_version {export['format_version']!r}, which this release cannot read. "
                "Upgrade claimgraph."
            )
        private_only = bool(export["private_only"])
        names = [file["path"] for config in metadata["configs"] for file in config["data_files"]]
    except (KeyError, TypeError):
        raise ClaimgraphError(f"{folder / CARD} has lost part of its metadata. {again}.") from None
    files = _required(folder, [CARD, ABOUT_FILE, *names], again) | {own.name: own for own in folder.glob(LICENSE)}
    card = read_text(folder / CARD)
    return Contents("dataset", files, lambda repo: {CARD: with_source(card, repo)}, private_only=private_only)


def _metric(folder: Path, repo_id: str) -> Contents:
    """`evaluate.load("owner/name")` runs name.py of that Space."""
    again = "Push the installed metric, by the name `metric`"
    files = _with_imports(folder / _METRIC_SCRIPT, again) | _required(folder, [CARD], again)
    script, name = files.pop(_METRIC_SCRIPT), repo_id.rpartition("/")[2]
    if "." in name or f"{name}.py" in files:
        raise UsageError(
            f"evaluate could not load a metric named {name}: the name has a dot, or is that of one of its modules. "
            "Choose another, such as argument_graph_score."
        )
    card = read_card(folder)
    metadata, body = (card.data, card.text.lstrip()) if card else (CardData(), read_text(folder / CARD))
    metadata["sdk"] = "static"

    def generate(repo: str) -> dict[str, str]:
        text = card_text(metadata, body.replace('load("evaluate_metric")', f'load("{repo}")'))
        return {CARD: text, "index.html": render("metric.html", repo_id=repo)}

    return Contents("space", files | {f"{name}.py": script}, generate, sdk="static")


def _with_imports(script: Path, remedy: str) -> dict[str, Path]:
    """A script and the files beside it that transformers would fetch with it, whichever release wrote them."""
    with reading(script, "Python"):
        try:
            paths = [script, *get_relative_import_files(script)]
        except FileNotFoundError as error:
            paths = [error.filename]  # for `_required` to report
    return _required(script.parent, [Path(path).name for path in paths], remedy)


def _required(folder: Path, names: list[str], remedy: str) -> dict[str, Path]:
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise ClaimgraphError(f"{folder} lacks {missing[0]}, so nobody could load it from the Hub. {remedy}.")
    return {name: folder / name for name in names}


def push(folder: Path, repo_id: str, *, private: bool | None = None) -> str:
    """Publish a model, an exported data set, the metric or a demo, and return its address. See `Repository`."""
    contents = contents_of(folder, repo_id)
    if contents.private_only and private is False:
        raise ClaimgraphError(f"{folder} holds a corpus whose terms forbid redistribution. Remove --public.")
    repository = Repository(repo_id, contents.kind, private=contents.private_only or private, sdk=contents.sdk)
    left_out = [name for name, path in all_files(folder).items() if path not in contents.files.values()]
    if names := [name for name in left_out if "__pycache__" not in name and name != "__init__.py"]:
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        logger.info(f"Not part of the {contents.kind}, and so not pushed: {', '.join(names[:_NAMES_SHOWN])}{more}.")
    repository.upload(contents, "Upload with claimgraph")
    return repository.url

"""Publish a folder on the Hub: which of its files go, and the upload, whose failures the user can mend."""

import json
import logging
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from huggingface_hub import CardData, CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import parse_ratelimit_headers, validate_repo_id
from safetensors import SafetensorError, safe_open
from transformers.dynamic_module_utils import get_relative_import_files

from claimgraph.checkpoints.folders import checkpoint_files, read_config, refuse_pickles
from claimgraph.errors import ClaimgraphError, UsageError, reading
from claimgraph.files import visible_files
from claimgraph.formats.corpus_yaml import ABOUT_FILE
from claimgraph.hub.cards import CARD, LICENSE, card_of, card_text, model_card_files, read_card, render, with_source
from claimgraph.text import read_text

DATASET_FORMAT_VERSION = 1
_METRIC_SCRIPT = "evaluate_metric.py"
# Named one by one, since a run's folder also gathers pickles, and predictions that quote the corpus.
_MODEL_EXTRAS = [CARD, "results.json", "LICENSE*"]
_PICKLES = {".bin", ".ckpt", ".joblib", ".pickle", ".pkl", ".pt", ".pth", ".pyc"}
T = TypeVar("T")
# The client retries a file's transfer, but neither the commit nor the creation of a repository.
RETRY_SECONDS: tuple[float, ...] = (2, 10)
RATE_LIMIT_SECONDS = 300  # the Hub's window, and so the longest that a 429 can need
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write there"
_PAY = "That needs a paid plan, as every Gradio Space does. Your folder is unchanged, to push again or to use here"
_NAMES_SHOWN = 8
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contents:
    """What to upload to a model, dataset or space repository, by path in it.

    `files` go as they are. `generate` takes the repository's full id, and gives the text of the files that name it.
    """

    kind: str
    files: dict[str, Path]
    generate: Callable[[str], dict[str, str]] = lambda repo_id: {}
    sdk: str | None = None


def contents_of(folder: Path, repo_id: str, private: bool) -> Contents:
    if not folder.is_dir():
        raise ClaimgraphError(
            f"there is no folder {folder}. To push a bundled model, first make one with `claimgraph export`."
        )
    card = read_card(folder)
    metadata = card.data if card else CardData()
    if "claimgraph" in metadata:
        return _dataset(folder, metadata, private)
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


def _dataset(folder: Path, metadata: CardData, private: bool) -> Contents:
    again = "Export the corpus again"
    try:
        export = metadata["claimgraph"]
        if export["format_version"] != DATASET_FORMAT_VERSION:
            raise ClaimgraphError(
                f"{folder} has format_version {export['format_version']!r}, which this release cannot read. "
                "Upgrade claimgraph."
            )
        if export["private_only"] and not private:
            raise ClaimgraphError(
                f"{folder} holds {export['corpus']}, whose licence forbids redistribution. "
                "Add --private to push it to a private repository."
            )
        names = [file["path"] for config in metadata["configs"] for file in config["data_files"]]
    except (KeyError, TypeError):
        raise ClaimgraphError(f"{folder / CARD} has lost part of its metadata. {again}.") from None
    files = _required(folder, [CARD, ABOUT_FILE, *names], again) | {own.name: own for own in folder.glob(LICENSE)}
    return Contents("dataset", files, lambda repo: {CARD: with_source(read_text(folder / CARD), repo)})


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


def push(folder: Path, repo_id: str, *, private: bool = False) -> str:
    """Publish a model, an exported data set, the metric or a demo, and return its address."""
    contents = contents_of(folder, repo_id, private)
    repository = Repository(repo_id, contents.kind, private=private, sdk=contents.sdk)
    left_out = [name for name, path in all_files(folder).items() if path not in contents.files.values()]
    if names := [name for name in left_out if "__pycache__" not in name and name != "__init__.py"]:
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        logger.info(f"Not part of the {contents.kind}, and so not pushed: {', '.join(names[:_NAMES_SHOWN])}{more}.")
    repository.upload(contents, "Upload with claimgraph")
    return repository.url


class Repository:
    """A Hub repository, created if it does not exist. `kind` is model, dataset or space, and `sdk` runs a Space."""

    def __init__(self, repo_id: str, kind: str, *, private: bool = False, sdk: str | None = None) -> None:
        try:
            validate_repo_id(repo_id)
        except HFValidationError:
            raise UsageError(
                f"{repo_id!r} is no Hub id. Give OWNER/NAME, with only letters, digits and single -, _ or . in each."
            ) from None
        self.id, self._kind, self._api = repo_id, kind, HfApi(token=True)
        if not (token := get_token()):
            raise ClaimgraphError(f"a push to {repo_id} needs a Hub token, and there is none. {_LOG_IN}.")
        if not re.fullmatch(r"[!-~]+", token):  # the HTTP library would refuse the header, and quote it
            raise ClaimgraphError(f"the token for the push to {repo_id} holds a stray character. {_LOG_IN}.")
        url = self._request(
            lambda: self._api.create_repo(
                repo_id, repo_type=kind, private=private or None, space_sdk=sdk, exist_ok=True
            )
        )
        self.id, self.url = url.repo_id, str(url)
        # The Hub ignores `private` for a repository that exists.
        if private and not self._request(lambda: self._api.repo_info(self.id, repo_type=kind)).private:
            raise ClaimgraphError(
                f"{self.id} already exists and is public, so nothing was pushed. "
                "Make it private in its settings, or choose another name."
            )

    def upload(self, contents: Contents, message: str) -> None:
        """Make one commit, so that all the files arrive or none. The repository's other files stay."""
        generated = {name: text.encode() for name, text in contents.generate(self.id).items()}
        files: dict[str, Path | bytes] = {**contents.files, **generated}

        def send() -> None:
            additions = [CommitOperationAdd(name, content) for name, content in files.items()]
            self._api.create_commit(self.id, additions, commit_message=message, repo_type=self._kind)

        self._request(send)

    def _request(self, call: Callable[[], T]) -> T:
        waits = list(RETRY_SECONDS)
        while True:
            try:
                return call()
            except Exception as error:  # the client raises its HTTP library's errors too
                cause, remedy, may_pass = _diagnosis(_origin(error))
                response = getattr(_origin(error), "response", None)
            if response is not None and response.status_code == 429:
                wait = _seconds_to_reset(response.headers)
                waits, remedy = [wait for _ in waits if wait <= RATE_LIMIT_SECONDS], f"Try again in {wait} s"
            if not (may_pass and waits):
                raise ClaimgraphError(f"the push to {self.id} failed: {cause}. {remedy}.")
            logger.warning(f"The push to {self.id} failed: {cause}. Trying again in {waits[0]:g} s.")
            time.sleep(waits.pop(0))


def _origin(error: BaseException) -> BaseException:
    """The client wraps the error of a file's transfer."""
    return _origin(error.__cause__) if isinstance(error, RuntimeError) and error.__cause__ else error


def _seconds_to_reset(headers: Mapping[str, str]) -> int:
    if limit := parse_ratelimit_headers(headers):
        return limit.reset_in_seconds
    return int(headers["retry-after"]) if headers.get("retry-after", "").isdecimal() else RATE_LIMIT_SECONDS


def _diagnosis(error: BaseException) -> tuple[str, str, bool]:
    """The cause, the remedy, and whether waiting may help."""
    detail = getattr(error, "server_message", None) or str(error) or type(error).__name__
    detail = " ".join(detail.replace(get_token() or "***", "***").split()).rstrip(".")  # a proxy may echo the token
    if status := getattr(getattr(error, "response", None), "status_code", None):
        cause = f"the Hub answered {status} ({detail})"
        if status == 402:
            return cause, _PAY, False
        if status == 429 or status >= 500:
            return cause, "Try again later", True
        return cause, _LOG_IN if status in (401, 403, 404) else "Mend that, and push again", False
    if isinstance(error, OfflineModeIsEnabled):
        return "offline mode is on", "Unset HF_HUB_OFFLINE", False
    if isinstance(error, OSError | ValueError) and not isinstance(error, ConnectionError | json.JSONDecodeError):
        return detail, "Mend that, and push again", False
    return f"the Hub gave no usable answer ({detail})", "Check the network and HF_ENDPOINT, and try again", True

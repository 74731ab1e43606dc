"""Publish a folder on the Hub, through huggingface_hub, with its failures as errors that the user can mend."""

import json
import logging
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import validate_repo_id

from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.hub.contents import Contents, all_files, contents_of

T = TypeVar("T")

# The client retries a file's transfer, but neither the commit nor the creation of a repository.
RETRY_SECONDS: tuple[float, ...] = (2, 10)
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write there"
_NAMES_SHOWN = 8

logger = logging.getLogger(__name__)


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
                cause, remedy, may_pass = _diagnosis(error)
            if not (may_pass and waits):
                raise ClaimgraphError(f"the push to {self.id} failed: {cause}. {remedy}.")
            logger.warning(f"The push to {self.id} failed: {cause}. Trying again in {waits[0]:g} s.")
            time.sleep(waits.pop(0))


def _diagnosis(error: BaseException) -> tuple[str, str, bool]:
    """The cause, the remedy, and whether waiting may help."""
    if isinstance(error, RuntimeError) and error.__cause__:  # from a file's transfer
        return _diagnosis(error.__cause__)
    detail = getattr(error, "server_message", None) or str(error) or type(error).__name__
    detail = " ".join(detail.replace(get_token() or "***", "***").split()).rstrip(".")  # a proxy may echo the token
    if status := getattr(getattr(error, "response", None), "status_code", None):
        cause = f"the Hub answered {status} ({detail})"
        if status == 429 or status >= 500:
            return cause, "Try again later", True
        return cause, _LOG_IN if status in (401, 403, 404) else "Mend that, and push again", False
    if isinstance(error, OfflineModeIsEnabled):
        return "offline mode is on", "Unset HF_HUB_OFFLINE", False
    if isinstance(error, OSError | ValueError) and not isinstance(error, ConnectionError | json.JSONDecodeError):
        return detail, "Mend that, and push again", False
    return f"the Hub gave no usable answer ({detail})", "Check the network and HF_ENDPOINT, and try again", True

"""A repository on the Hub, and uploads to it whose failures the user can mend."""

import json
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import parse_ratelimit_headers, validate_repo_id
from tenacity import Retrying, retry_if_exception, stop_after_attempt

from claimgraph.errors import ClaimgraphError, UsageError

T = TypeVar("T")
RETRY_SECONDS = 5
RATE_LIMIT_SECONDS = 300  # the Hub's window, and so the longest that a 429 can need
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write there"
_PAY = "That needs a paid plan, as every Gradio Space does. Your folder is unchanged, to push again or to use here"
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
    private_only: bool = False


class Repository:
    """A Hub repository that the token may write to. `kind` is model, dataset or space, and `sdk` runs a Space.

    A new one is private unless `private` is False. One that exists stays as it is; `private=True` refuses a public one.
    """

    def __init__(self, repo_id: str, kind: str, *, private: bool | None = None, sdk: str | None = None) -> None:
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
                repo_id, repo_type=kind, private=private is not False, space_sdk=sdk, exist_ok=True
            )
        )
        self.id, self.url = url.repo_id, str(url)
        # For a repository that exists, that call needs no right to write, and ignores `private`.
        self._request(lambda: self._api.auth_check(self.id, repo_type=kind, write=True))
        is_private = self._request(lambda: self._api.repo_info(self.id, repo_type=kind)).private
        if private and not is_private:
            raise ClaimgraphError(
                f"{self.id} already exists and is public, so nothing was pushed. "
                "Make it private in its settings, or choose another name."
            )
        visibility = "private" if is_private else "public"
        if is_private == (private is not False):
            logger.info(f"{self.id} is {visibility}.")
        else:
            logger.warning(f"{self.id} already exists and is {visibility}, and stays so. Its settings can change that.")

    def upload(self, contents: Contents, message: str) -> None:
        """Make one commit, so that all the files arrive or none. The repository's other files stay."""
        generated = {name: text.encode() for name, text in contents.generate(self.id).items()}
        files: dict[str, Path | bytes] = {**contents.files, **generated}

        def send() -> None:
            additions = [CommitOperationAdd(name, content) for name, content in files.items()]
            self._api.create_commit(self.id, additions, commit_message=message, repo_type=self._kind)

        self._request(send)

    def _request(self, call: Callable[[], T]) -> T:
        """The client retries a file's transfer, but neither the commit nor the creation of a repository."""
        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, Exception) and _diagnosis(error).wait is not None),
            wait=lambda attempt: _last_failure(attempt).wait or 0,
            stop=stop_after_attempt(3),
            before_sleep=lambda attempt: logger.warning(
                f"The push to {self.id} failed: {_last_failure(attempt).cause}. "
                f"Trying again in {attempt.upcoming_sleep:g} s."
            ),
            reraise=True,
        )
        try:
            return retrying(call)
        except Exception as error:  # the client raises its HTTP library's errors too
            cause, remedy, _ = _diagnosis(error)
            raise ClaimgraphError(f"the push to {self.id} failed: {cause}. {remedy}.") from None


class _Failure(NamedTuple):
    cause: str
    remedy: str
    wait: float | None = None  # in seconds, if trying again may help


def _last_failure(attempt: Any) -> _Failure:
    return _diagnosis(attempt.outcome.exception())


def _diagnosis(error: BaseException) -> _Failure:
    if isinstance(error, RuntimeError) and error.__cause__:  # the client wraps the error of a file's transfer
        return _diagnosis(error.__cause__)
    detail = getattr(error, "server_message", None) or str(error) or type(error).__name__
    detail = " ".join(detail.replace(get_token() or "***", "***").split()).rstrip(".")  # a proxy may echo the token
    if (response := getattr(error, "response", None)) is not None:
        status = response.status_code
        cause = f"the Hub answered {status} ({detail})"
        if status == 429:
            wait = _seconds_to_reset(response.headers)
            return _Failure(cause, f"Try again in {wait} s", wait if wait <= RATE_LIMIT_SECONDS else None)
        if status >= 500:
            return _Failure(cause, "Try again later", RETRY_SECONDS)
        remedies = {401: _LOG_IN, 402: _PAY, 403: _LOG_IN, 404: _LOG_IN}
        return _Failure(cause, remedies.get(status, "Mend that, and push again"))
    if isinstance(error, OfflineModeIsEnabled):
        return _Failure("offline mode is on", "Unset HF_HUB_OFFLINE")
    if isinstance(error, OSError | ValueError) and not isinstance(error, ConnectionError | json.JSONDecodeError):
        return _Failure(detail, "Mend that, and push again")
    remedy = "Check the network and HF_ENDPOINT, and try again"
    return _Failure(f"the Hub gave no usable answer ({detail})", remedy, RETRY_SECONDS)


def _seconds_to_reset(headers: Mapping[str, str]) -> int:
    if limit := parse_ratelimit_headers(headers):
        return limit.reset_in_seconds
    return int(headers["retry-after"]) if headers.get("retry-after", "").isdecimal() else RATE_LIMIT_SECONDS

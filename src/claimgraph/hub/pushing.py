"""Publish a folder on the Hub."""

import logging
from pathlib import Path

from claimgraph.hub.contents import Contents, all_files, contents_of
from claimgraph.hub.repository import Repository

_NAMES_SHOWN = 8

logger = logging.getLogger(__name__)


def push(folder: Path, repo_id: str, *, private: bool = False) -> str:
    """A model, an exported data set, the metric or a demo. Returns its address."""
    contents = contents_of(folder, repo_id, private)
    repository = Repository(repo_id, contents.kind, private=private, sdk=contents.sdk)
    _report_left_out(folder, contents)
    upload(contents, repository, "Upload with claimgraph")
    return repository.url


def upload(contents: Contents, repository: Repository, message: str) -> None:
    written = {name: text.encode() for name, text in contents.written(repository.id).items()}
    repository.commit({**contents.files, **written}, message)


def _report_left_out(folder: Path, contents: Contents) -> None:
    sent = set(contents.files.values())
    names = [name for name, path in all_files(folder).items() if path not in sent]
    if names := [name for name in names if "__pycache__" not in name and name != "__init__.py"]:
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        logger.info(f"Not part of the {contents.kind}, and so not pushed: {', '.join(names[:_NAMES_SHOWN])}{more}.")

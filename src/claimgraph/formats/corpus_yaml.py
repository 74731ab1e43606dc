"""corpus.yaml: what a folder of annotations says of its credit, its terms and the roles of its labels."""

import logging
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.scheme import check_roles
from claimgraph.text import read_text

ABOUT_FILE = "corpus.yaml"
SPLITS = {"train": "train", "validation": "validation", "dev": "validation", "test": "test"}  # by a folder's name

logger = logging.getLogger(__name__)


class About(NamedTuple):
    credit: str = "not stated"
    terms: str = "those of its texts and labels"
    roles: Mapping[str, Any] = {}


def about_file(path: Path) -> Path:
    """The corpus.yaml in this folder or beside this file. A split's folder with none has that of the folder above."""
    folder = (path if path.is_dir() else path.parent).resolve()
    return (folder.parent if folder.name in SPLITS and not (folder / ABOUT_FILE).exists() else folder) / ABOUT_FILE


def read_about(path: Path) -> About:
    """What is said of the annotations in a file or folder. Every key is optional, and so is the file."""
    file = about_file(path)
    return _parsed(read_text(file), file) if file.is_file() else About()


@cache  # so that a file is warned of once
def _parsed(text: str, file: Path) -> About:
    import yaml  # it would slow the start of every command

    try:
        about = dict((yaml.load(text, yaml.BaseLoader) or {}).items())  # all strings, so a label may be `yes` or `1`
    except (yaml.YAMLError, AttributeError) as error:
        line = f" on line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        cause = f"is not valid YAML{line}" if isinstance(error, yaml.YAMLError) else "has no keys"
        raise ClaimgraphError(f"{file} {cause}. Write lines like `terms: CC0`, and indent with spaces.") from None
    if unknown := [key for key in about if key not in About._fields]:
        logger.warning(f"{file}: {', '.join(unknown)} was not read. The keys are {', '.join(About._fields)}.")
    stated = {key: str(about[key]) for key in ("credit", "terms") if about.get(key)}
    return About(**stated, roles=checked_roles(about.get("roles"), str(file)))


def checked_roles(roles: Any, place: str) -> dict[str, Any]:
    """A declaration without the roles that are null, as Parquet has them. A wrong one is an error at `place`."""
    if isinstance(roles, Mapping):
        roles = {role: labels for role, labels in roles.items() if labels not in (None, "")}
    try:
        return dict(check_roles(roles or {}))
    except ValueError as error:
        raise ClaimgraphError(f"{place}: {error}.") from None

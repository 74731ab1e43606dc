"""What the cards of models, data sets and the metric share: metadata, templates and the snippet's source."""

import json
import re
from pathlib import Path
from typing import Any

import jinja2
import yaml

from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.formats.text import read_text

CARD = "README.md"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_SOURCE_LINE = re.compile(r'^source = ".*$', re.MULTILINE)
_LOCAL_SOURCE = 'source = "."  # this folder, or its id on the Hub'
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("claimgraph.hub"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(source_line=_LOCAL_SOURCE, **values)


def with_metadata(metadata: dict[str, Any], body: str) -> str:
    return f"---\n{yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True)}---\n\n{body.lstrip()}"


def read_card(folder: Path) -> tuple[dict[str, Any], str]:
    """A folder's metadata and the text below it; both are empty if it has no card."""
    text = read_text(folder / CARD) if (folder / CARD).is_file() else ""
    if not (match := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        metadata = yaml.safe_load(match[1]) or {}
    except yaml.YAMLError as error:
        metadata = first_line(error)
    if not isinstance(metadata, dict):
        raise ClaimgraphError(f"the metadata of {folder / CARD} is no YAML mapping ({metadata}). Mend it.")
    return metadata, text[match.end() :]


def has_snippet(card: str) -> bool:
    return bool(_SOURCE_LINE.search(card))


def loading_from(repo_id: str | None, card: str) -> str:
    """The card, with its snippet loading that repository, or else the card's own folder."""
    return _SOURCE_LINE.sub(f"source = {json.dumps(repo_id)}" if repo_id else _LOCAL_SOURCE, card)


def is_non_commercial(terms: str) -> bool:
    return bool(re.search(r"research (use )?only|non-commercial|\bBY-NC\b", terms, re.IGNORECASE))

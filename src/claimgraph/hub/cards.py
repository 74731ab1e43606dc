"""The cards of models, data sets and the metric. No text of a corpus reaches them."""

import json
import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import yaml
from huggingface_hub import CardData, EvalResult, ModelCardData, RepoCard

from claimgraph.checkpoints.folders import is_hub_id, read_config
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.model_code.terms import is_non_commercial, license_text
from claimgraph.text import read_text

CARD, LICENSE = "README.md", "LICENSE"
_RESEARCH_LICENSE = "non-commercial-research"
_RESEARCH_FIELDS = {"license": "other", "license_name": _RESEARCH_LICENSE, "license_link": LICENSE}
_TERMS_HEADING = "## Corpora and terms"
_SOURCE_LINE = re.compile(r'^source = ".*$', re.MULTILINE)
_LOCAL_SOURCE = 'source = "."  # this folder, or its id on the Hub'
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("claimgraph.hub"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)

logger = logging.getLogger(__name__)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(source_line=_LOCAL_SOURCE, **values)


def card_text(metadata: CardData, body: str) -> str:
    return str(RepoCard.from_template(metadata, template_str="---\n{{ card_data }}\n---\n\n{{ body }}", body=body))


def read_card(folder: Path) -> RepoCard | None:
    """The folder's card, or None if it has none with metadata."""
    text = read_text(folder / CARD) if (folder / CARD).is_file() else ""
    try:
        return RepoCard(text) if text.lstrip().startswith("---") else None
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise ClaimgraphError(
            f"the metadata of {folder / CARD} is no YAML mapping ({first_line(error)}). Mend it."
        ) from None


def with_source(card: str, repo_id: str | None) -> str:
    """Make the card's usage snippet load that repository, or with None, the card's own folder."""
    return _SOURCE_LINE.sub(f"source = {json.dumps(repo_id)}" if repo_id else _LOCAL_SOURCE, card)


@dataclass(frozen=True)
class Training:
    """What a model card says of a run. `results` is its results.json, and `step` is set while it is unfinished."""

    corpus: str
    recipe: dict[str, Any]
    results: dict[str, Any]
    step: int | None = None


def model_card(name: str, config: dict[str, Any], training: Training | None = None) -> str:
    corpora = config.get("trained_on") or []
    non_commercial = is_non_commercial(corpora)
    encoder = config.get("encoder_name") or config["encoder_config"].get("_name_or_path") or ""
    recipe = {field: _without_paths(value) for field, value in training.recipe.items()} if training else {}
    scores = _eval_results(training) if training else []
    metadata = ModelCardData(
        library_name="transformers",
        # The Hub refuses a card whose base model is a folder.
        base_model=next(filter(is_hub_id, [recipe.get("init_from") or "", encoder]), None),
        tags=["argument-mining", config["model_type"], "custom_code"],
        inference=False,
        model_name=name if scores else None,
        eval_results=scores or None,
        **(_RESEARCH_FIELDS if non_commercial else {}),  # type: ignore[arg-type]
    )
    body = render(
        "model.md",
        name=name,
        model_type=config["model_type"],
        scheme=config["scheme"],
        encoder=_without_paths(encoder),
        calibrated=bool(config.get("calibration")),
        corpora=corpora,
        non_commercial=non_commercial,
        training=training,
        recipe=yaml.safe_dump(recipe, sort_keys=False, allow_unicode=True),
    )
    return card_text(metadata, body)


def model_card_files(card: str, config: dict[str, Any]) -> dict[str, str]:
    """The card, and the licence if it is ours."""
    is_ours = f"\nlicense_name: {_RESEARCH_LICENSE}\n" in card
    return {CARD: card} | ({LICENSE: license_text(config.get("trained_on") or [])} if is_ours else {})


def card_of(folder: Path, name: str) -> str:
    """A checkpoint's README, with the terms and a usage snippet if it lacks them. Without one, a new card."""
    config = read_config(folder)
    if not (folder / CARD).is_file():
        return model_card(name, config)
    card = _with_terms(folder, config.get("trained_on") or [])
    return card if _SOURCE_LINE.search(card) else f"{card.rstrip()}\n\n{render('model_use.md')}"


def _with_terms(folder: Path, corpora: list[dict[str, str]]) -> str:
    """Trainer writes a card over ours that names no corpus and no licence, but the config still has them."""
    text, card, non_commercial = read_text(folder / CARD), read_card(folder), is_non_commercial(corpora)
    metadata, body = (card.data, card.text) if card else (CardData(), text)
    if not corpora or metadata.get("license_name") == _RESEARCH_LICENSE:
        return text
    if non_commercial and not metadata.get("license_name") and "-nc" not in str(metadata.get("license")):
        if metadata.get("license") not in (None, "other"):
            logger.warning(
                f"The card says {metadata['license']}, but the corpora make the weights {_RESEARCH_LICENSE}."
            )
        text = card_text(CardData(**metadata.to_dict() | _RESEARCH_FIELDS), body.lstrip())
    if _TERMS_HEADING in text:
        return text
    return f"{text.rstrip()}\n\n{render('model_terms.md', corpora=corpora, non_commercial=non_commercial)}"


def _eval_results(training: Training) -> list[EvalResult]:
    return [
        EvalResult(
            task_type="argument-mining",
            task_name="Argument mining",
            dataset_type=re.sub(r"[^A-Za-z0-9_./-]+", "-", training.corpus).strip("-") or "own-corpus",
            dataset_name=training.corpus,
            dataset_split="validation",
            metric_type="f1",
            metric_name=f"{measure} F1 ({'feedback-prize' if measure == 'element' else training.results['protocol']})",
            metric_value=round(100 * counts["f1"], 1),
        )
        for measure, counts in (training.results["validation"] or {}).items()
        if counts["f1"] is not None
    ]


def _without_paths(value: Any) -> Any:
    """Cut a local path to its last part. The rest says nothing to a reader, and may name a person or a client."""
    if isinstance(value, list):
        return [_without_paths(item) for item in value]
    is_path = isinstance(value, str) and Path(value).name != value and not is_hub_id(value)
    return Path(value).name if is_path else value

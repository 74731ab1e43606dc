"""A model's card, from its config and what is known of its training. No text of a corpus reaches it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCardData

from claimgraph.checkpoints.folders import is_hub_id, read_config
from claimgraph.formats.text import read_text
from claimgraph.hub.cards import CARD, has_snippet, is_non_commercial, render, with_metadata


@dataclass(frozen=True)
class Training:
    """`results` is what a run's results.json holds. `step` marks a checkpoint of a run that has not finished."""

    corpus: str
    recipe: dict[str, Any]
    results: dict[str, Any]
    step: int | None = None


def model_card(name: str, config: dict[str, Any], training: Training | None = None) -> str:
    corpora = config.get("trained_on") or []
    non_commercial = any(is_non_commercial(corpus["terms"]) for corpus in corpora)
    encoder = config.get("encoder_name") or config["encoder_config"].get("_name_or_path") or ""
    recipe = {field: _public(value) for field, value in training.recipe.items()} if training else {}
    scores = _eval_results(training) if training else []
    metadata = ModelCardData(
        library_name="transformers",
        # The Hub refuses a card whose base model is a folder.
        base_model=next(filter(is_hub_id, [recipe.get("init_from") or "", encoder]), None),
        license="other" if non_commercial else None,
        license_name="non-commercial-research" if non_commercial else None,
        tags=["argument-mining", config["model_type"], "custom_code"],
        inference=False,
        model_name=name if scores else None,
        eval_results=scores or None,
    )
    body = render(
        "model.md",
        name=name,
        model_type=config["model_type"],
        scheme=config["scheme"],
        encoder=_public(encoder),
        calibrated=bool(config.get("calibration")),
        corpora=corpora,
        non_commercial=non_commercial,
        training=training,
        recipe=yaml.safe_dump(recipe, sort_keys=False, allow_unicode=True),
    )
    return with_metadata(metadata.to_dict(), body)


def card_of(folder: Path, name: str) -> str:
    """A checkpoint's own card, with a usage snippet; if it has none, one made from its config."""
    if not (folder / CARD).is_file():
        return model_card(name, read_config(folder))
    card = read_text(folder / CARD)
    return card if has_snippet(card) else f"{card.rstrip()}\n\n{render('model_use.md')}"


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


def _public(value: Any) -> Any:
    """A path is cut to its last part: the rest says nothing to a reader, and may name a person or a client."""
    if isinstance(value, list):
        return [_public(item) for item in value]
    is_path = isinstance(value, str) and Path(value).name != value and not is_hub_id(value)
    return Path(value).name if is_path else value

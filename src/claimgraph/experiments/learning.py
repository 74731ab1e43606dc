"""Fine-tune a model on corrected essays, and compare it with its parent on a third of them that neither has seen."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from claimgraph.checkpoints.folders import find_checkpoint, read_config
from claimgraph.dataset_script.corpora.own import own_corpus
from claimgraph.dataset_script.corpus import document_row
from claimgraph.dataset_script.folds import Row, duplicate_groups
from claimgraph.errors import ClaimgraphError
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.files import write_json
from claimgraph.ids import text_digest
from claimgraph.inference.parser import load
from claimgraph.model_code.elements import POSITION
from claimgraph.model_code.scheme import Scheme
from claimgraph.report.scores import percent
from claimgraph.training.recipe import make_recipe
from claimgraph.training.run import train

# Gentler than recipes/fine-tune.yaml, since the labels are the parent's own. A few essays are too few to choose an
# epoch by, so the last is kept.
RECIPE = {
    "num_train_epochs": 5,
    "per_device_train_batch_size": 2,
    "learning_rate": 3e-5,
    "head_learning_rate": 2e-4,
    "freeze_word_embeddings": True,
    "eval_strategy": "no",
}
COMPARISON_FILE = "comparison.json"
_PARTS = 3  # one of which is held out
_LEAST_HELD_OUT = 10  # with fewer, a bootstrap interval is too narrow to trust
_VERDICTS = {
    "better": "The new model is better on essays that it did not train on. To use it: claimgraph demo --model {new}",
    "worse": "The new model is worse on essays that it did not train on. Keep using {old}.",
    "unclear": "Too few essays to tell: a difference this small could be chance. Keep using {old}, and correct more.",
    "too few": f"Too few essays to tell: that takes at least {_PARTS * _LEAST_HELD_OUT}. "
    "Keep using {old}, and correct more.",
}

logger = logging.getLogger(__name__)


def learn(corrections: Path, model: str, output: Path, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Train into `output`, and return the comparison, which is saved there too. `overrides` are recipe fields."""
    rows = _read(corrections)
    parent = find_checkpoint(model)
    config, seen = read_config(parent), _seen_by(parent)
    training, held_out = split(rows, seen)
    if not held_out:
        raise ClaimgraphError(
            f"{corrections} holds too few essays to tell whether a new model is better: {len(rows)}, of which "
            f"{model} has trained on {sum(text_digest(row['text']) in seen for row in rows)}. "
            f"Correct more in `claimgraph demo`. A verdict takes at least {_PARTS * _LEAST_HELD_OUT}."
        )
    places = {"init_from": model, "corpus": str(corrections.resolve()), "output_dir": str(output)}
    recipe = make_recipe({**RECIPE, "model_type": config["model_type"], **overrides, **places}, "claimgraph learn")
    logger.info(f"Training on {len(training)} essays, and holding out {len(held_out)} to test on.")
    train(recipe, (training, []), held_out=held_out)
    if config.get("calibration"):  # it decides which elements are kept, and these essays are too few to fit it anew
        write_json(output / "config.json", read_config(output) | {"calibration": config["calibration"]})
    result = {
        "format_version": 1,
        "old": model,
        "new": str(output),
        **compare(model, output, held_out, Scheme(**config["scheme"])),
        "trained_on": sorted(seen | {text_digest(row["text"]) for row in training}),
    }
    write_json(output / COMPARISON_FILE, result)
    return result


def _read(corrections: Path) -> list[Row]:
    """Not through `load_corpus`, which would leave a copy of the essays in its cache."""
    if not corrections.exists():
        raise ClaimgraphError(f"{corrections} does not exist. Name the folder that the demo saves corrections in.")
    return [document_row(essay) for essays in own_corpus(corrections).read(corrections).values() for essay in essays]


def _seen_by(checkpoint: Path) -> set[str]:
    """The digests of the corrected essays that a model has trained on, in any earlier round."""
    path = checkpoint / COMPARISON_FILE
    try:
        return set(json.loads(path.read_bytes())["trained_on"]) if path.exists() else set()
    except (ValueError, LookupError, TypeError):
        raise ClaimgraphError(f"{path} is damaged. Restore it, or start from another --model.") from None


def split(rows: Sequence[Row], seen: set[str]) -> tuple[list[Row], list[Row]]:
    """The rows to train on and those to hold out. Drafts of an essay stay together, and what was `seen` trains."""
    training: list[Row] = []
    held_out: list[Row] = []
    for group in duplicate_groups(sorted(rows, key=lambda row: text_digest(row["text"]))):
        has_room = len(held_out) + len(group) <= len(rows) // _PARTS
        is_new = seen.isdisjoint(text_digest(row["text"]) for row in group)
        (held_out if has_room and is_new else training).extend(group)
    return training, held_out


def compare(old: str, new: Path, rows: list[Row], scheme: Scheme) -> dict[str, Any]:
    """Score what the report's facts come from: the elements if there are any, and else the components."""
    if scheme.element_types and (with_elements := [row for row in rows if row.get("elements")]):
        rows, protocol, measure, thesis = with_elements, "feedback-prize", "element", POSITION
    else:
        protocol, measure, thesis = "graph", "component_50", str(scheme.get_roles().thesis)
    scorer = Scorer(protocol)
    before, after = (load(model, backend="torch")([row["text"] for row in rows]) for model in (old, new))
    theirs, ours = scorer(before, rows)[measure], scorer(after, rows, baseline=before)[measure]
    tests = ours["versus_baseline"]
    scores = {"All passages": {"old": theirs["f1"], "new": ours["f1"], **tests["f1"]}}
    if thesis in ours["per_class"] and thesis in theirs["per_class"]:
        sides = {"old": theirs["per_class"][thesis]["f1"], "new": ours["per_class"][thesis]["f1"]}
        scores["Thesis"] = sides | tests["per_class"][thesis]
    result = {"protocol": protocol, "measure": measure, "held_out": len(rows), "scores": scores}
    return result | {"verdict": verdict(tests["f1"], len(duplicate_groups(rows)))}


def verdict(test: Mapping[str, Any], essays: int) -> str:
    """A key of `_VERDICTS` for a paired test. The interval and the p-value must agree on a difference."""
    if essays < _LEAST_HELD_OUT:
        return "too few"
    if test["difference"] is None or test["p_value"] >= 0.05 or test["interval"][0] <= 0 <= test["interval"][1]:
        return "unclear"
    return "better" if test["difference"] > 0 else "worse"


def describe(result: Mapping[str, Any]) -> str:
    lines = [
        f"Agreement with your marks on {result['held_out']} essays that were held out (F1, out of 100):",
        f"{'':12}  {'Old':>6}  {'New':>6}  Difference, with its 95% interval",
    ]
    for name, score in result["scores"].items():
        change = percent(score["difference"], score["interval"], sign="+")
        lines.append(f"{name:12}  {percent(score['old']):>6}  {percent(score['new']):>6}  {change}")
    caution = "A mistake that you left uncorrected counts in the old model's favour."
    return "\n".join([*lines, caution, "", _VERDICTS[result["verdict"]].format_map(result)])

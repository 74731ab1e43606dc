"""Hashes of what a recipe only names, so that a run is not taken for finished after one of them has changed."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from claimgraph.cache import digest_of
from claimgraph.checkpoints.folders import find_checkpoint, model_version
from claimgraph.dataset_script.other_writing import writing_folder
from claimgraph.errors import ClaimgraphError
from claimgraph.training.recipe import Recipe

Rows = Sequence[dict[str, Any]]


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def labelled_texts(rows: Rows) -> list[list[Any]]:
    return [[row["text"], row["components"], row["relations"], *(row.get("elements") or [])] for row in rows]


def source_digests(recipe: Recipe, extra: Mapping[str, Rows]) -> dict[str, str]:
    """By the recipe's field. `extra` has the rows of its extra corpora. A model that is gone has no hash."""
    digests = {}
    if extra:  # a teacher's probabilities lie beside its labels
        taught = [digest_of(sorted(Path(name).expanduser().glob("*.safetensors"))) for name in extra]
        digests["extra_corpus"] = digest([*map(labelled_texts, extra.values()), taught])
    if recipe.other_writing:
        files = sorted(writing_folder(recipe.other_writing, recipe.data_dir).glob("*.jsonl"))
        digests["other_writing"] = digest_of(files)[:16]
    if recipe.encoder and Path(recipe.encoder).is_dir():
        digests["encoder"] = digest_of(sorted(Path(recipe.encoder).glob("*.safetensors")))[:16]
    segmenter = recipe.segmenter if recipe.model_type == "claimgraph-edu-ap" else None
    for field, model in {"init_from": recipe.init_from, "segmenter": segmenter}.items():
        with suppress(ClaimgraphError):  # training says so, and a finished run does not need it
            digests |= {field: digest(model_version(model, find_checkpoint(model)))} if model else {}
    return digests


def changed_sources(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    return ", ".join(f"its {field} has changed" for field in before if now.get(field, before[field]) != before[field])

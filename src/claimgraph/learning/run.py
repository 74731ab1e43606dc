"""Learn from a folder of corrections, and save a new model if it agrees more with them than its parent does."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from claimgraph.checkpoints.bundles import model_code_files
from claimgraph.checkpoints.folders import checkpoint_files, find_checkpoint, read_config
from claimgraph.dataset_script.corpora.own import own_corpus
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.dataset_script.folds import duplicate_groups
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.files import check_new_folder, new_folder, visible_files, write_json, write_text
from claimgraph.hub.cards import LICENSE, model_card, model_card_files
from claimgraph.inference.backends import open_backend
from claimgraph.learning.comparison import BETTER, compare
from claimgraph.learning.essays import Reading
from claimgraph.learning.habits import FOLDS, fit_habits
from claimgraph.model_code.decoding_parts import MAX_WORDS
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document

_COMPARISON_FILE = "comparison.json"
_FINE_TUNING = "fine-tune with `claimgraph train recipes/fine-tune.yaml --corpus FOLDER --init_from MODEL`"

logger = logging.getLogger(__name__)


def learn(corrections: Path, model: str, output: Path, device: str | None = None) -> dict[str, Any]:
    """Returns the comparison of the two models. Only a better one is saved in `output`, with the comparison."""
    check_new_folder(output)
    if not (corrections.is_file() or visible_files(corrections)):
        cause = "is empty" if corrections.exists() else "does not exist"
        raise ClaimgraphError(f"{corrections} {cause}. Name the folder that the demo saves corrections in.")
    parent = find_checkpoint(model)
    if not (types := read_config(parent)["scheme"].get("element_types")):
        raise UsageError(f"{model} marks no elements, and learn changes only those. Use small, or {_FINE_TUNING}.")
    corpus = own_corpus(corrections)  # `load_corpus` would leave a copy of the essays in its cache
    golds, groups = _usable([own.graph for split in corpus.read(corrections).values() for own in split], corpus.name)
    if unknown := sorted({element.type for gold in golds for element in gold.elements} - set(types)):
        raise ClaimgraphError(f"{corrections} marks {unknown[0]}, which {model} lacks. To add a type, {_FINE_TUNING}.")
    backend = open_backend(parent, "auto", device, None, None)
    with ThreadPoolExecutor(backend.calls) as pool:
        readings = list(pool.map(partial(Reading.of, backend.predict), golds))  # type: ignore[arg-type]
    fitted = fit_habits(readings, groups, types)
    result = {"format_version": 1, "old": model, "new": str(output), **compare(readings, fitted.held_out)}
    if result["verdict"] == BETTER:
        with new_folder(output) as folder:
            _save(parent, fitted.habits, corpus, folder, output.resolve().name)
            write_json(folder / _COMPARISON_FILE, result)
    return result


def _usable(golds: Sequence[Graph], name: str) -> tuple[list[Graph], list[int]]:
    """The essays to learn from, and for each the number of its group of drafts."""
    marked = list(filter(_teaches, golds))
    if left_out := len(golds) - len(marked):
        logger.warning(f"Left out {left_out} of {len(golds)} essays, with no elements or over {MAX_WORDS:,} words.")
    groups = duplicate_groups([{"text": gold.text, "gold": gold} for gold in sorted(marked, key=lambda own: own.text)])
    if len(groups) < FOLDS:
        remedy = f"To learn from graphs alone, {_FINE_TUNING}" if left_out > len(marked) else "Correct more in the demo"
        raise ClaimgraphError(
            f"{name} holds too few essays to tell whether a new model is better: {len(groups)} with elements, if "
            f"drafts count once. That takes at least {FOLDS}, and a habit shows in about 30. {remedy}."
        )
    return [row["gold"] for own in groups for row in own], [number for number, own in enumerate(groups) for _ in own]


def _teaches(gold: Graph) -> bool:
    document = Document.from_text(gold.text)
    return bool(gold.elements and document.prose) and len(document.body) <= MAX_WORDS


def _save(parent: Path, habits: Mapping[str, Any], corpus: Corpus, folder: Path, name: str) -> None:
    """The parent's weights, with this release's model code, since that of an earlier one would ignore the habits."""
    for file in [*checkpoint_files(parent), *parent.glob(f"{LICENSE}*")]:
        shutil.copyfile(file, folder / file.name)
    for file_name, content in model_code_files().items():
        (folder / file_name).write_bytes(content)
    config = read_config(parent)
    calibration, corpora = config.get("calibration") or {}, config.get("trained_on") or []
    source = {"name": corpus.name, "credit": corpus.credit, "terms": corpus.terms}
    config["calibration"] = calibration | {"habits": [*calibration.get("habits", []), habits]}
    config["trained_on"] = corpora if source in corpora else [*corpora, source]
    write_json(folder / "config.json", config)
    for file_name, text in model_card_files(model_card(name, config), config).items():
        write_text(folder / file_name, text)

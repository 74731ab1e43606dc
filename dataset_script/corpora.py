"""Corpora by name, and a folder of annotated essays as a corpus."""

from collections import Counter
from pathlib import Path
from typing import Any

from claimgraph.dataset_script.aaec import AAEC
from claimgraph.dataset_script.corpus import Corpus, Essay
from claimgraph.dataset_script.gum import GUM
from claimgraph.dataset_script.microtexts import MICROTEXTS_MULTILAYER
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.formats.annotations import read_annotations
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME

CORPORA = {corpus.name: corpus for corpus in [AAEC, GUM, MICROTEXTS_MULTILAYER]}
SPLITS = ("train", "validation", "test")


def get_corpus(name: str) -> Corpus:
    if name in CORPORA:
        return CORPORA[name]
    folder = Path(name).expanduser()
    if not any((folder / split).is_dir() for split in SPLITS):
        raise UsageError(
            f"there is no corpus {name!r}. Give one of {', '.join(CORPORA)}, or a folder with annotated essays "
            f"in subfolders named {', '.join(SPLITS)}."
        )
    return Corpus(
        name=folder.resolve().name,
        locate=lambda data_dir: folder,
        read=_read_folder,
        scheme=ESSAY_SCHEME,
        credit="a folder of annotated essays",
        terms="those of the essays",
    )


def _read_folder(folder: Path) -> dict[str, list[Essay]]:
    splits = {
        split: [
            _essay(record, folder / split, f"{split}-{number}")
            for number, record in enumerate(read_annotations(folder / split), 1)
        ]
        for split in SPLITS
        if (folder / split).is_dir()
    }
    uses = Counter(essay.graph.id for essays in splits.values() for essay in essays)
    if twice := [name for name, count in uses.items() if count > 1]:
        raise ClaimgraphError(f"{folder} holds two essays with the id {twice[0]}. Rename one of them.")
    return splits


def _essay(record: dict[str, Any], folder: Path, default_id: str) -> Essay:
    name = str(record.get("id") or default_id)
    try:
        graph = Graph.from_dict({**record, "id": name})
        problems = ESSAY_SCHEME.problems(graph)
    except (KeyError, TypeError, ValueError) as error:
        problems = [f"it is not a whole graph ({error!r})"]
    if problems:
        raise ClaimgraphError(f"{folder}, essay {name}: {'; '.join(problems)}. Mend its annotations.")
    return Essay(graph, record.get("prompt"))

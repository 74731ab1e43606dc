"""Read graphs from any annotation format. A new format is one reader and one entry in `READERS`."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.files import visible_files
from claimgraph.formats.brat import read_brat
from claimgraph.formats.conll import read_conll
from claimgraph.formats.graph_json import read_graph_json

READERS: dict[str, Callable[[Path], list[dict[str, Any]]]] = {
    ".json": read_graph_json,
    ".jsonl": read_graph_json,
    ".ann": read_brat,
    ".conll": read_conll,
}

logger = logging.getLogger(__name__)


def read_annotations(path: Path) -> list[dict[str, Any]]:
    """The graphs in a file, or in all annotation files below a folder. They are dicts, and may be invalid."""
    if not path.exists():
        raise ClaimgraphError(f"{path} does not exist. Check the path.")
    files = [file for file in (visible_files(path) if path.is_dir() else [path]) if file.suffix.lower() in READERS]
    graphs = [graph for file in files for graph in READERS[file.suffix.lower()](file)]
    if not graphs:
        raise ClaimgraphError(
            f"{path} holds no annotations. Give graph JSON (.json, .jsonl), brat (.ann) or CoNLL (.conll), "
            "as a file or a folder."
        )
    return graphs


def read_matching(path: Path, references: list[dict[str, Any]], gold_path: Path) -> list[dict[str, Any]]:
    """The graphs at `path`, one for each reference and in their order: by id, or as they are if one side has no ids."""
    graphs = read_annotations(path)
    if len(graphs) == len(references) == 1:
        return [{**graphs[0], "id": references[0].get("id")}]  # two files named by the user belong together
    if any(all(graph.get("id") is None for graph in side) for side in (graphs, references)):
        if any("text" not in graph for graph in graphs):
            logger.warning(f"{path} is paired with {gold_path} by position, and has no texts to check that by.")
        return graphs
    by_id, gold_by_id = _by_id(graphs, path), _by_id(references, gold_path)
    for ids, others, lacking in [(gold_by_id, by_id, path), (by_id, gold_by_id, gold_path)]:
        if missing := [name for name in ids if name not in others]:
            raise ClaimgraphError(
                f"{lacking} lacks {len(missing)} of the other side's {len(ids)} documents, such as "
                f"{', '.join(missing[:3])}. Both sides must hold the same ids."
            )
    return [by_id[name] for name in gold_by_id]


def _by_id(graphs: list[dict[str, Any]], path: Path) -> dict[str, dict[str, Any]]:
    by_id: dict[str, dict[str, Any]] = {}
    for number, graph in enumerate(graphs, 1):
        if graph.get("id") is None:
            raise ClaimgraphError(f'{path}: document {number} has no "id", though others have. Give each one.')
        if by_id.setdefault(str(graph["id"]), graph) is not graph:
            raise ClaimgraphError(f"{path} holds two documents with the id {graph['id']}. Keep one of them.")
    return by_id

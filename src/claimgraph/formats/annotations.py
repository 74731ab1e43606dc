"""Read graphs from any annotation format. A new format is one reader and one entry in `READERS`."""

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


def read_annotations(path: Path) -> list[dict[str, Any]]:
    """The graphs in a file, or in all annotation files below a folder. They are dicts, and may be invalid."""
    if not path.exists():
        raise ClaimgraphError(f"{path} does not exist. Check the path.")
    files = [
        file for file in (visible_files(path) if path.is_dir() else [path]) if file.suffix.lower() in READERS
    ]
    graphs = [graph for file in files for graph in READERS[file.suffix.lower()](file)]
    if not graphs:
        raise ClaimgraphError(
            f"{path} holds no annotations. Give graph JSON (.json, .jsonl), brat (.ann) or CoNLL (.conll), "
            "as a file or a folder."
        )
    return graphs

"""Read graphs from any annotation format."""

import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.files import DistinctIds, visible_files
from claimgraph.formats.brat import read_brat
from claimgraph.formats.conll import read_conll
from claimgraph.formats.label_studio import from_task, is_json_min
from claimgraph.formats.mrp import from_mrp
from claimgraph.formats.records import as_graph
from claimgraph.inputs.table_files import read_objects
from claimgraph.model_code.graph import Graph
from claimgraph.text import read_text

_NOT_SPACE = re.compile(r"\S")
logger = logging.getLogger(__name__)


def read_json(path: Path) -> Iterator[dict[str, Any] | ClaimgraphError]:
    """One entry, or lists of them. A lone graph takes the file's stem for its id, if it has none."""
    entries = [entry for value in _values(path) for entry in (value if isinstance(value, list) else [value])]
    if any(map(is_json_min, entries)):
        raise ClaimgraphError(f"{path} is Label Studio's JSON-MIN, which drops the relations. Export JSON instead.")
    for number, entry in enumerate(entries, 1):
        for item in _from_entry(entry, f"{path}: entry {number}"):
            is_lone = len(entries) == 1 and isinstance(item, dict) and item.get("id") is None
            yield {**item, "id": path.stem} if is_lone and isinstance(item, dict) else item


def read_json_lines(path: Path) -> Iterator[dict[str, Any] | ClaimgraphError]:
    for row in read_objects(path):
        yield from [row] if isinstance(row, ClaimgraphError) else _from_entry(row.cells, f"{path}, line {row.number}")


def _from_entry(entry: Any, name: str) -> Iterator[dict[str, Any] | ClaimgraphError]:
    keys = entry.keys() if isinstance(entry, dict) else set()
    try:
        if "components" in keys or "elements" in keys:
            yield entry
        elif {"input", "nodes"} <= keys:
            yield from_mrp(entry)
        elif "data" in keys:
            yield from filter(None, [from_task(entry, name)])
        else:
            yield ClaimgraphError(
                f'{name} is no graph. Expected an object with "text", "components" and "relations", as '
                "`claimgraph parse --format json` writes, or MRP, or a Label Studio task."
            )
    except ClaimgraphError as error:
        yield error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        yield ClaimgraphError(
            f"{name} is not whole {'MRP' if 'nodes' in keys else 'Label Studio JSON'}: {cause}. Export it again."
        )


def _values(path: Path) -> Iterator[Any]:
    text = read_text(path)
    decoder, position = json.JSONDecoder(), 0
    while start := _NOT_SPACE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise ClaimgraphError(
                f"{path}, line {error.lineno}, column {error.colno}: this is not valid JSON ({error.msg}). "
                "Mend it, or write the file again."
            ) from None
        except (ValueError, RecursionError):
            raise ClaimgraphError(f"{path} has a value that is too large or too deep. Write the file again.") from None
        yield value


# A reader yields an error in place of an entry that it cannot read, and raises one if it cannot go on.
READERS: dict[str, Callable[[Path], Iterable[dict[str, Any] | ClaimgraphError]]] = {
    ".json": read_json,  # graph JSON, or a Label Studio export
    ".jsonl": read_json_lines,
    ".mrp": read_json_lines,
    ".ann": read_brat,
    ".conll": read_conll,
}


def read_annotations(path: Path) -> list[dict[str, Any]]:
    """The graphs in a file, or in all annotation files below a folder. They are dicts, and may be invalid."""
    graphs = []
    for item in (item for file in _annotation_files(path) for item in READERS[file.suffix.lower()](file)):
        if isinstance(item, ClaimgraphError):
            raise item
        graphs.append(item)
    if not graphs:
        raise _none_in(path)
    return graphs


def read_graphs(path: Path) -> Iterator[Graph | ClaimgraphError]:
    """Lazily, and each with an id of its own. A file or an entry that cannot be read stands as its error."""
    is_empty, distinct = True, DistinctIds()
    for file in _annotation_files(path):
        for item in _graphs_in(file):
            is_empty = False
            yield replace(item, id=distinct(str(item.id))) if isinstance(item, Graph) else item
    if is_empty:
        yield _none_in(path)


def files_of(paths: Iterable[Path]) -> list[Path]:
    """Every file that reading these would open, with the texts of brat."""
    files = [file for path in paths if path.exists() for file in _annotation_files(path)]
    return files + [file.with_suffix(".txt") for file in files if file.suffix.lower() == ".ann"]


def _annotation_files(path: Path) -> list[Path]:
    if not path.exists():
        raise ClaimgraphError(f"{path} does not exist. Check the path.")
    return [file for file in (visible_files(path) if path.is_dir() else [path]) if file.suffix.lower() in READERS]


def _graphs_in(file: Path) -> Iterator[Graph | ClaimgraphError]:
    try:
        for number, item in enumerate(READERS[file.suffix.lower()](file), 1):
            yield item if isinstance(item, ClaimgraphError) else _graph(item, file, number)
    except ClaimgraphError as error:
        yield error


def _graph(record: dict[str, Any], file: Path, number: int) -> Graph | ClaimgraphError:
    name = f"{file.stem}-{number}" if record.get("id") is None else record["id"]
    try:
        return as_graph({**record, "id": name}, f"{file}, document {name}")
    except ClaimgraphError as error:
        return error


def _none_in(path: Path) -> ClaimgraphError:
    return ClaimgraphError(
        f"{path} holds no annotations. Give graph JSON (.json, .jsonl), brat (.ann), CoNLL (.conll), MRP (.mrp) or "
        "a Label Studio export (.json), as a file or a folder."
    )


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

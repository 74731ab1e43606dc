"""Read graphs from a file or folder, in any format that has a reader."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from claimgraph.errors import ClaimgraphError
from claimgraph.files import visible_files
from claimgraph.formats import FORMATS
from claimgraph.formats.base import Record, UnreadableFile
from claimgraph.formats.brat import text_file
from claimgraph.formats.corpus_yaml import about_file, checked_roles, read_about
from claimgraph.formats.records import as_graph
from claimgraph.ids import DistinctIds
from claimgraph.model_code.graph import Graph

_READERS = {suffix: read for format in FORMATS for suffix, read in format.readers.items()}
logger = logging.getLogger(__name__)


class Entry(NamedTuple):
    """A record, with its file, its number in that file from 1, and its place for messages."""

    record: Record
    file: Path
    number: int
    place: str


def read_entries(path: Path) -> list[Entry]:
    """The entries of a file, or of all annotation files below a folder. Raises the first error."""
    entries = []
    for item in _entries(path):
        if isinstance(item, ClaimgraphError):
            raise item
        entries.append(item)
    return entries


def read_annotations(path: Path) -> list[Record]:
    """The graphs in a file or below a folder, as dicts that may be invalid."""
    return [entry.record for entry in read_entries(path)]


def read_graphs(path: Path) -> Iterator[Graph | ClaimgraphError]:
    """Checked graphs with distinct ids, one at a time. A file or entry that cannot be read gives its error."""
    distinct = DistinctIds()
    for item in _entries(path):
        if isinstance(item, ClaimgraphError):
            yield item
            continue
        name = f"{item.file.stem}-{item.number}" if item.record.get("id") is None else item.record["id"]
        try:
            graph = as_graph({**item.record, "id": name}, f"{item.file}, document {name}")
            if (identifier := distinct(str(graph.id))) != graph.id:
                logger.warning(f'Two essays have the id "{graph.id}", so the later one is "{identifier}".')
            yield replace(graph, id=identifier)
        except ClaimgraphError as error:
            yield error


def files_of(paths: Iterable[Path]) -> list[Path]:
    """Every file that reading these would open, including brat's texts and corpus.yaml."""
    files = [file for path in paths if path.exists() for file in _annotation_files(path)]
    texts = [text_file(file) for file in files if file.suffix.lower() == ".ann"]
    return [*files, *texts, *map(about_file, {file.parent for file in files})]


def with_roles(record: Record, roles: Mapping[str, Any], place: str) -> Record:
    """The record with its own roles checked or, if it declares none, with those of its folder."""
    roles = checked_roles(record.get("roles"), place) or roles
    return {**record, "roles": roles} if roles or "roles" in record else record


def _annotation_files(path: Path) -> list[Path]:
    if not path.exists():
        raise ClaimgraphError(f"{path} does not exist. Check the path.")
    return [file for file in (visible_files(path) if path.is_dir() else [path]) if file.suffix.lower() in _READERS]


def _entries(path: Path) -> Iterator[Entry | ClaimgraphError]:
    files, is_empty = _annotation_files(path), True
    roles = {folder: read_about(folder).roles or read_about(path).roles for folder in {file.parent for file in files}}
    for file in files:
        for item in _file_entries(file, roles[file.parent]):
            is_empty = False
            yield item
    if is_empty:
        readable = ", ".join(f"{format.name} ({', '.join(format.readers)})" for format in FORMATS if format.readers)
        yield ClaimgraphError(f"{path} holds no annotations. Give a file or a folder in one of: {readable}.")


def _file_entries(file: Path, roles: Mapping[str, Any]) -> Iterator[Entry | ClaimgraphError]:
    try:
        for number, item in enumerate(_READERS[file.suffix.lower()](file), 1):
            try:
                if isinstance(item, ClaimgraphError):
                    yield item
                elif record := _as_record(*item):
                    # A graph that is the whole of its file takes the file's name, if it has no id.
                    name = {"id": file.stem} if item[0] == str(file) and record.get("id") is None else {}
                    yield Entry(with_roles(record | name, roles, item[0]), file, number, item[0])
            except UnreadableFile:
                raise
            except ClaimgraphError as error:
                yield error
    except ClaimgraphError as error:
        yield error


def _as_record(place: str, entry: Any) -> Record | None:
    format = next((format for format in FORMATS if isinstance(entry, dict) and format.recognises(entry)), None)
    if not format:
        raise ClaimgraphError(
            f'{place} is no graph. Expected an object with "text", "components" and "relations", as '
            "`claimgraph parse --format json` writes, or MRP, or a Label Studio task."
        )
    try:
        return format.from_json(entry, place)
    except ClaimgraphError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ClaimgraphError(f"{place} is no whole {format.name} entry: {cause}. Export it again.") from None


def read_matching(path: Path, references: list[Record], gold_path: Path) -> list[Record]:
    """The graphs at `path`, in the order of the references: paired by id, or by position if one side has no ids."""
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


def _by_id(graphs: list[Record], path: Path) -> dict[str, Record]:
    by_id: dict[str, Record] = {}
    for number, graph in enumerate(graphs, 1):
        if graph.get("id") is None:
            raise ClaimgraphError(f'{path}: document {number} has no "id", though others have. Give each one.')
        if by_id.setdefault(str(graph["id"]), graph) is not graph:
            raise ClaimgraphError(f"{path} holds two documents with the id {graph['id']}. Keep one of them.")
    return by_id

"""What a format is: its name, its reader and its writer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Graph

Graphs = Iterable[Graph]
Record = dict[str, Any]  # a graph as a reader gives it: shaped like graph JSON, and not yet checked
# Each record with its place for messages, such as "a.jsonl, line 3", or the error of one that cannot be read.
Records = Iterable[tuple[str, Record] | ClaimgraphError]


@dataclass(frozen=True)
class Format:
    """For example, `Format("ids", ".ids", write_ids, loses=("the text",), readers={".ids": read_ids})`."""

    name: str
    suffix: str | None
    write: Callable[[Graphs, TextIO], str | None] | None
    # In place of `write` for a batch: a writer that is also given the inputs that failed, or a folder's files.
    write_batch: Callable[[Graphs, TextIO, Sequence[object]], None] | None = None
    files: Callable[[Graphs], Iterable[tuple[str, str]]] | None = None  # each one's name and content
    config_suffix: str = ""  # of a second file, whose content `write` returns
    encoding: str = "utf-8"
    loses: tuple[str, ...] = ()
    holds_elements: bool = False
    holds_roles: bool = False
    needs_roles: bool = False  # it shows what labels mean
    readers: Mapping[str, Callable[[Path], Records]] = field(default_factory=dict)  # by suffix
    # Formats in JSON share suffixes, so each tells its own objects, and turns them into records.
    recognises: Callable[[Record], bool] = lambda entry: False
    from_json: Callable[[Record, str], Record | None] = lambda entry, place: entry


class UnreadableFile(ClaimgraphError):
    """One entry shows that no other in its file can be read."""

"""What a format is: its name, its reader and its writer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Graph

Graphs = Iterable[Graph]
Record = dict[str, Any]  # a graph as a reader gives it: shaped like graph JSON, and not yet checked
# Each record with its place for messages, such as "a.jsonl, line 3", or the error of one that cannot be read.
Records = Iterable[tuple[str, Record] | ClaimgraphError]
# What only some formats hold.
ELEMENTS, ROLES, COLUMNS, REASONS = "elements", "declared roles", "kept columns", "reasons for no essay"
NOTES = "teachers' notes"
File = tuple[str, str | bytes]  # its name and its content


class Extra(NamedTuple):
    """What a writer may return: warnings, and the content of a second file."""

    warnings: Sequence[str] = ()
    config: str = ""


@dataclass(frozen=True)
class Format:
    """For example, `Format("ids", ".ids", write_ids, loses=("the text",), readers={".ids": read_ids})`."""

    name: str
    suffix: str | None
    write: Callable[[Graphs, TextIO], Extra | None] | None = None
    # In place of `write`: a writer for a batch, a folder's files and any warnings, or a `Sheet` in a context.
    write_batch: Callable[[Graphs, TextIO], None] | None = None
    files: Callable[..., Iterable[File | str]] | None = None
    sheet: Callable[[Graphs], AbstractContextManager[Any]] | None = None
    config_suffix: str = ""
    loses: tuple[str, ...] = ()
    holds: tuple[str, ...] = ()
    needs_roles: bool = False  # it shows what labels mean
    is_worded: bool = False  # `files` also takes the wording of comments
    readers: Mapping[str, Callable[[Path], Records]] = field(default_factory=dict)  # by suffix
    # Formats in JSON share suffixes, so each tells its own objects, and turns them into records.
    recognises: Callable[[Record], bool] = lambda entry: False
    from_json: Callable[[Record, str], Record | None] = lambda entry, place: entry


class UnreadableFile(ClaimgraphError):
    """One entry shows that no other in its file can be read."""

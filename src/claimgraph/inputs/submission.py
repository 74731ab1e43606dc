"""What one student handed in: an essay with its file and its row, or the reason why there is none."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Graph
from claimgraph.text import with_pairs_joined

MAX_CHARACTERS = 1_000_000
BLANK = "The essay is blank."
PICTURES = "pictures"
_MAX_NAMED = 10


class Note(NamedTuple):
    """Something to tell the user, at one of `logging`'s levels."""

    text: str
    level: int = logging.WARNING

    def log(self) -> None:
        logging.getLogger("claimgraph").log(self.level, self.text)


class Content(NamedTuple):
    """What a reader finds in a document or a cell: its text, and words for the parts that are not in it."""

    text: str
    left_out: Sequence[str] = ()
    student: str | None = None  # if a platform has written the name above the essay


class NoEssay(ClaimgraphError):
    """The file is in order, but what was handed in is something else, such as a link."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Essay(Graph):
    """A graph with what is known of where its text came from, which is no part of graph JSON. Readers leave it empty.

    `file` is its path inside the folder or zip, and `columns` are the other cells of its row: the roster.
    `problem` says why there is no result. Then the essay is blank, or was not read and has no text.
    `student` is the writer's name, if a platform or the class's folders tell it.
    `original` is its docx, if it came as one and is to be handed back.
    The `notes` of a table's or a folder's first essay include those about the whole.
    """

    file: str | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    problem: str | None = None
    state: Literal["read", "skipped", "failed"] = "read"  # only a failure makes a command exit with 1
    student: str | None = None
    prompt: str | None = None
    notes: tuple[Note, ...] = ()
    original: bytes | None = field(default=None, repr=False)

    @classmethod
    def of(cls, identifier: str, content: Content, name: str) -> "Essay":
        """The essay with this content, unless that is too long. Messages call it `name`."""
        if len(text := with_pairs_joined(content.text)) > MAX_CHARACTERS:
            return cls.unread(identifier, too_long(name))
        notes = (Note(f"{name}: left out of the essay: {', '.join(content.left_out)}."),) if content.left_out else ()
        problem = BLANK if is_blank(text) else None
        return cls(id=identifier, text=text, problem=problem, student=content.student, notes=notes)

    @classmethod
    def of_graph(cls, graph: Graph) -> "Essay":
        return graph if isinstance(graph, Essay) else cls(**vars(graph))

    @classmethod
    def unread(cls, identifier: str, reason: object, state: Literal["skipped", "failed"] = "failed") -> "Essay":
        return cls(id=identifier, text="", problem=str(reason), state=state)

    @property
    def is_read(self) -> bool:
        return self.state == "read"

    def noting(self, *notes: Note) -> "Essay":
        return replace(self, notes=(*notes, *self.notes))

    def with_graph(self, graph: Graph) -> "Essay":
        """This essay with that text and argument. Its id and its kept columns stay."""
        taken = {part.name: getattr(graph, part.name) for part in fields(Graph) if part.name not in ("id", "meta")}
        return replace(self, **taken)


def too_long(name: str) -> ClaimgraphError:
    return ClaimgraphError(
        f"{name} is longer than the limit of {MAX_CHARACTERS:,} characters. Put each essay in a file or row of its own."
    )


def first_few(names: Sequence[object]) -> str:
    more = len(names) - _MAX_NAMED
    return ", ".join(map(str, names[:_MAX_NAMED])) + f", and {more:,} more" * (more > 0)


def is_blank(text: str) -> bool:
    """A quiz export has a dash where no answer was given."""
    return not any(map(str.isalnum, text))

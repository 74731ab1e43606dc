"""What one student handed in: an essay with its file and its row, or the reason why there is none."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Graph, Origin
from claimgraph.text import with_pairs_joined

MAX_CHARACTERS = 1_000_000
BLANK = "The essay is blank."
PICTURES = "pictures"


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


class NoEssay(ClaimgraphError):
    """The file is in order, but what was handed in is something else, such as a link."""


@dataclass(frozen=True)
class Essay:
    """One that was not read has no text, and the reason in `origin.problem`. `meta` is its graph's.

    The `notes` of a table's or a folder's first essay include those about the whole.
    """

    id: str
    text: str
    origin: Origin = field(default_factory=Origin)
    prompt: str | None = None
    meta: Mapping[str, Any] | None = None
    notes: tuple[Note, ...] = ()

    @classmethod
    def of(cls, identifier: str, content: Content, name: str) -> "Essay":
        """The essay with this content, unless that is too long. Messages call it `name`."""
        if len(text := with_pairs_joined(content.text)) > MAX_CHARACTERS:
            return cls.unread(identifier, too_long(name))
        notes = [Note(f"{name}: left out of the essay: {', '.join(content.left_out)}.")] if content.left_out else []
        return cls(identifier, text, Origin(problem=BLANK if is_blank(text) else None), notes=tuple(notes))

    @classmethod
    def unread(cls, identifier: str, reason: object, state: Literal["skipped", "failed"] = "failed") -> "Essay":
        return cls(identifier, "", Origin(problem=str(reason), state=state))

    @property
    def is_read(self) -> bool:
        return self.origin.state == "read"

    def noting(self, *notes: Note) -> "Essay":
        return replace(self, notes=(*notes, *self.notes))

    def named(self, graph: Graph | None = None) -> Graph:
        """The essay's graph, or else an empty one, with the essay's id, `meta` and `origin`."""
        return replace(graph or Graph(text=self.text), id=self.id, meta=self.meta, origin=self.origin)


def too_long(name: str) -> ClaimgraphError:
    return ClaimgraphError(
        f"{name} is longer than the limit of {MAX_CHARACTERS:,} characters. Put each essay in a file or row of its own."
    )


def is_blank(text: str) -> bool:
    """A quiz export has a dash where no answer was given."""
    return not any(map(str.isalnum, text))

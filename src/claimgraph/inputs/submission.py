"""What one student handed in: an essay with its file and its row, or the reason why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from claimgraph.model_code.graph import Graph, Origin
from claimgraph.text import MAX_CHARACTERS, too_long

BLANK = "The essay is blank."


@dataclass(frozen=True)
class Essay:
    """One that was not read has no text, and the reason in `origin.problem`. `meta` is its graph's."""

    id: str
    text: str
    origin: Origin = field(default_factory=Origin)
    prompt: str | None = None
    meta: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, identifier: str, text: str, name: str) -> "Essay":
        """The essay with this text, unless that is too long. Messages call it `name`."""
        if len(text) > MAX_CHARACTERS:
            return cls.unread(identifier, too_long(name))
        return cls(identifier, text, Origin(problem=BLANK if is_blank(text) else None))

    @classmethod
    def unread(cls, identifier: str, reason: object, state: Literal["skipped", "failed"] = "failed") -> "Essay":
        return cls(identifier, "", Origin(problem=str(reason), state=state))

    @property
    def is_read(self) -> bool:
        return self.origin.state == "read"

    def named(self, graph: Graph | None = None) -> Graph:
        """The essay's graph, or else an empty one, with the essay's id, `meta` and `origin`."""
        return replace(graph or Graph(text=self.text), id=self.id, meta=self.meta, origin=self.origin)


def is_blank(text: str) -> bool:
    """A quiz export has a dash where no answer was given."""
    return not any(map(str.isalnum, text))

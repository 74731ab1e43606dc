"""Compare two drafts of one essay."""

import os
from dataclasses import dataclass, field
from typing import Any

from claimgraph.drafts.carrying import carried
from claimgraph.drafts.changes import ElementChange, element_changes
from claimgraph.drafts.draft import Draft, check_length
from claimgraph.drafts.revision import Passage, Revision
from claimgraph.inference.parser import Parser, parse
from claimgraph.model_code.graph import Graph


@dataclass(frozen=True)
class Comparison:
    """What changed between two drafts. `new` has the account of `old` wherever the student left the text alone.

    `passages` cover both texts. `elements` has only those that were added, removed or edited.

    >>> changes = claimgraph.compare("Ban cars. They are loud.", "Ban cars. They are very loud.")
    >>> [passage.change for passage in changes.passages]
    ['same', 'edited']
    """

    old: Graph
    new: Graph
    passages: tuple[Passage, ...]
    elements: tuple[ElementChange, ...]
    _revision: Revision = field(repr=False, compare=False)

    @property
    def id(self) -> str | None:
        return self.new.id or self.old.id

    def to_dict(self) -> dict[str, Any]:
        """The comparison as plain data: one line of what `claimgraph compare -o changes.jsonl` writes.

        >>> claimgraph.compare("Ban cars.", "Ban cars. Plant trees.").to_dict()["passages"][1]
        {'change': 'added', 'old': [], 'new': [[10, 22]]}
        """
        return {
            "id": self.id,
            "old": self.old.to_dict(),
            "new": self.new.to_dict(),
            "passages": [
                {"change": own.change, "old": list(map(list, own.old)), "new": list(map(list, own.new))}
                for own in self.passages
            ],
            "elements": [dict(vars(change)) for change in self.elements],
        }

    def _repr_html_(self) -> str:
        """The drafts side by side, for a notebook."""
        from claimgraph.drafts.page import framed_page

        return framed_page(self)


def compare(old: str | Graph, new: str | Graph, model: str | os.PathLike | Parser = "small") -> Comparison:
    """Compare two drafts, each a text or its `Graph`. `model` parses a text: it is as for `parse`, or a `Parser`.

    Raises TypeError for anything else, and ClaimgraphError for a draft of more than 200,000 characters.

    >>> changes = claimgraph.compare("Cities should ban cars.", "Cities should ban cars.")
    >>> changes.elements, changes.new == changes.old
    ((), True)
    """
    for name, draft in {"old": old, "new": new}.items():
        if not isinstance(draft, str | Graph):
            raise TypeError(f"expected the {name} draft as a str or a Graph, but got {type(draft).__name__}.")
        check_length(draft if isinstance(draft, str) else draft.text, f"the {name} draft")
    before, after = (
        draft if isinstance(draft, Graph) else model(draft) if isinstance(model, Parser) else parse(draft, model)
        for draft in (old, new)
    )
    revision = Revision(Draft(before.text), Draft(after.text))
    after = carried(before, after, revision)
    changes = element_changes(before.elements, after.elements, revision)
    return Comparison(before, after, tuple(revision.passages), tuple(changes), revision)

"""Which elements the student added, removed or edited. A new label on unchanged words is none of these."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from claimgraph.drafts.carrying_elements import SINGLE
from claimgraph.drafts.draft import Draft
from claimgraph.drafts.revision import Revision
from claimgraph.model_code.graph import Element


@dataclass(frozen=True)
class ElementChange:
    """`old` and `new` are the element's indices in the two graphs."""

    change: Literal["added", "removed", "edited"]
    type: str
    old: int | None
    new: int | None


def origins(old: Sequence[Element], new: Sequence[Element], revision: Revision) -> list[int | None]:
    """For each new element, the old one of its type that most of its words come from or replace, if there is one."""
    inherited, found = revision.inherited(old), list[int | None]()
    for element in new:
        words = revision.new.words(element)
        counts = Counter(index for index in inherited[words].tolist() if index >= 0 and old[index].type == element.type)
        index, count = counts.most_common(1)[0] if counts else (None, 0)
        is_stray = index is not None and 2 * count < min(len(words), len(revision.old.words(old[index])))
        found.append(None if is_stray and revision.is_new(words) else index)
    return found


def element_changes(old: Sequence[Element], new: Sequence[Element], revision: Revision) -> list[ElementChange]:
    """Those of the new draft in its order, and then those that were removed."""
    sources, heirs = origins(old, new, revision), defaultdict(list)
    for index, source in enumerate(sources):
        heirs[source].append(index)
    added = [index for index in heirs.pop(None, []) if revision.is_new(revision.new.words(new[index]))]
    removed = [n for n, own in enumerate(old) if n not in heirs and revision.is_gone(revision.old.words(own))]
    texts = [_spaced(draft, range(len(draft.forms))) for draft in (revision.old, revision.new)]
    added = [index for index in added if _differ_in(texts, _spaced(revision.new, revision.new.words(new[index])))]
    removed = [index for index in removed if _differ_in(texts, _spaced(revision.old, revision.old.words(old[index])))]
    for before in [index for index in removed if old[index].type in SINGLE]:  # rewritten beyond recognition
        if (after := next((index for index in added if new[index].type == old[before].type), None)) is not None:
            heirs[before].append(after)
            removed.remove(before)
            added.remove(after)
    changes = [ElementChange("added", new[index].type, None, index) for index in added]
    for source, pieces in heirs.items():
        assert source is not None
        is_same = _wording(revision.old, [old[source]]) == _wording(revision.new, [new[index] for index in pieces])
        touched = [index for index in pieces if _has_changed(revision, 1, new[index])]
        if not is_same and (touched or _has_changed(revision, 0, old[source])):
            changes += [ElementChange("edited", old[source].type, source, index) for index in touched or pieces[:1]]
    changes.sort(key=lambda change: change.new or 0)
    return [*changes, *(ElementChange("removed", old[index].type, index, None) for index in removed)]


def _spaced(draft: Draft, words: range) -> str:
    return f" {' '.join(draft.wording(words))} "


def _differ_in(texts: Sequence[str], phrase: str) -> bool:
    """A phrase that both drafts have equally often has only moved, though it was too short to be followed."""
    return texts[0].count(phrase) != texts[1].count(phrase)


def _wording(draft: Draft, elements: Sequence[Element]) -> list[str]:
    return [word for element in elements for word in draft.wording(draft.words(element))]


def _has_changed(revision: Revision, side: int, element: Element) -> bool:
    draft = (revision.old, revision.new)[side]
    return any(revision.is_changed[side][word] and draft.forms[word][0].isalnum() for word in draft.words(element))

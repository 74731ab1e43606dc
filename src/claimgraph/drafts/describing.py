"""A comparison in a teacher's words: what the changes did to the argument, and a row of who gained what."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from claimgraph.drafts.changes import ElementChange, origins
from claimgraph.drafts.classes import Student
from claimgraph.drafts.comparison import Comparison
from claimgraph.model_code.elements import CLAIM, EVIDENCE, POSITION, REBUTTAL
from claimgraph.model_code.graph import ANSWER, COUNTER_ARGUMENT, NO, THESIS, UNSURE, YES, Element
from claimgraph.report.facts import find_facts, has_elements, withheld
from claimgraph.report.index import HEADINGS, NO_ARGUMENT
from claimgraph.report.marked_text import Label, element_looks

QUESTIONS = THESIS, COUNTER_ARGUMENT, ANSWER
GAINS = GAINED, MAY_HAVE_GAINED, LOST, MAY_HAVE_LOST = "gained", "may have gained", "lost", "may have lost"
KEPT, REWORDED, STILL_NONE = "kept", "reworded", "still none"
COLUMNS = {
    "name": HEADINGS["name"],
    THESIS: "Thesis",
    COUNTER_ARGUMENT: HEADINGS[COUNTER_ARGUMENT],
    ANSWER: HEADINGS[ANSWER],
    "claims_added": "Claims added",
    "evidence_added": "Evidence added",
    "sentences_edited": "Sentences edited",
    "sentences_added": "Sentences added",
    "sentences_removed": "Sentences removed",
    "old_words": "Words before",
    "new_words": "Words now",
    "note": "Note",
}
_UNRELATED = "The drafts have almost no words in common. Check that they are one student's."
_RELABELLED = "Some words that did not change are marked anew, to fit the rest. That is not counted as a change."
_UNMARKED = "No argument was found in the old draft, so the new one is marked afresh. Only new words count as changes."
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_MANY_WORDS = 5  # from which an element was extended or shortened, and not only reworded
_FEW_SHARED = 0.15


class Finding(NamedTuple):
    change: ElementChange
    words: str
    is_unsure: bool


class Description:
    """Pairs of things hold the old draft's and then the new one's."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.revision = comparison, comparison._revision
        self.graphs = comparison.old, comparison.new
        self.facts = [
            find_facts(graph, draft.layout)
            for graph, draft in zip(self.graphs, (self.revision.old, self.revision.new), strict=True)
        ]
        self.origins = origins(comparison.old.elements, comparison.new.elements, self.revision)
        self._names = [_names(graph.elements) for graph in self.graphs]

    @cached_property
    def sentences(self) -> Counter[str]:
        """How many were edited, added, removed and moved."""
        counts = Counter[str]()
        for passage in self.comparison.passages:
            counts[passage.change] += len(passage.new or passage.old)
            counts["moved"] += len(passage.new) * passage.is_moved
        return counts

    @property
    def of_text(self) -> str:
        """Such as "2 sentences edited, 1 added."."""
        counts = [(self.sentences[kind], kind) for kind in ("edited", "added", "removed", "moved")]
        parts = [f"{count} {kind}" for count, kind in counts if count]
        unit = " sentence " if parts and parts[0].startswith("1 ") else " sentences "
        return ", ".join(parts).replace(" ", unit, 1) + "." if parts else "No word has changed."

    @property
    def warning(self) -> str | None:
        is_unrelated = all(1 - flags.mean() < _FEW_SHARED for flags in self.revision.is_changed if len(flags))
        return _UNRELATED if is_unrelated else None

    @property
    def remark(self) -> str | None:
        listed = [{change.old for change in self.comparison.elements}, {c.new for c in self.comparison.elements}]
        lost = set(range(len(self.graphs[0].elements))) - set(self.origins) - listed[0]
        found = {index for index, origin in enumerate(self.origins) if origin is None} - listed[1]
        return (_UNMARKED if withheld(self.graphs[0]) else _RELABELLED) if lost or found else None

    @cached_property
    def findings(self) -> list[Finding]:
        return [self._finding(change) for change in self.comparison.elements]

    @cached_property
    def gains(self) -> dict[str, str]:
        """For each question that both graphs can tell. Only words that came or went are a gain or a loss."""
        return {name: self._gain(name) for name in QUESTIONS if all(name in facts.found for facts in self.facts)}

    def _gain(self, question: str) -> str:
        revision, (before, after) = self.revision, (facts.found[question] for facts in self.facts)
        was, now = (facts.verdicts.get(question, NO) for facts in self.facts)
        is_new = any(revision.is_new(revision.new.words(own)) for own in after)
        if is_new and (not before or (was, now) == (UNSURE, YES)):
            return GAINED if (was, now) == (NO, YES) else MAY_HAVE_GAINED
        if not after and any(revision.is_gone(revision.old.words(own)) for own in before):
            return LOST if (was, now) == (YES, NO) else MAY_HAVE_LOST
        if now == YES:
            is_edited = question == THESIS and any(own.type == POSITION for own in self.comparison.elements)
            return REWORDED if is_edited else KEPT
        return STILL_NONE if now == NO and not before else UNSURE

    def _finding(self, change: ElementChange) -> Finding:
        side, index = (0, change.old) if change.new is None else (1, change.new)
        assert index is not None
        element, names = self.graphs[side].elements[index], self._names[side]
        name, target = names[index], None if element.target is None else names[element.target]
        if element.type == EVIDENCE:
            name = f"evidence for {target}" if target else "evidence"
        if change.change == "edited":
            words = f"{name} {self._verb(change)}"
        elif change.change == "removed":
            words = f"{name} {'of the old draft ' * (element.type not in (EVIDENCE, POSITION))}removed"
        elif element.type == REBUTTAL and self._was_unanswered(element.target):
            words = f"{target} is now answered"
        else:
            words = f"{_kind(element)} added" + f" to {target}" * bool(target and element.type in (EVIDENCE, REBUTTAL))
        words = words.removeprefix("the ")
        return Finding(change, words[0].upper() + words[1:], self.facts[side].doubts(element))

    def _verb(self, change: ElementChange) -> str:
        assert change.old is not None and change.new is not None
        old, new = self.revision.old, self.revision.new
        gone = self.revision.is_changed[0][old.words(self.graphs[0].elements[change.old])].sum()
        added = self.revision.is_changed[1][new.words(self.graphs[1].elements[change.new])].sum()
        if min(gone, added) > 1 or max(gone, added) < _MANY_WORDS:
            return "reworded"
        return "extended" if added > gone else "shortened"

    def _was_unanswered(self, counterclaim: int | None) -> bool:
        origin = None if counterclaim is None else self.origins[counterclaim]
        return origin is not None and origin not in self._answered

    @cached_property
    def _answered(self) -> set[int | None]:
        return {element.target for element in self.graphs[0].elements if element.type == REBUTTAL}


def _kind(element: Element) -> str:
    return element_looks([element.type])[Label(element.type, None)].name.lower()


def _names(elements: Sequence[Element]) -> list[str]:
    """Such as "the thesis" and "the second claim"."""
    totals, seen, names = Counter(element.type for element in elements), Counter[str](), []
    for element in elements:
        seen[element.type] += 1
        kind, number = _kind(element), seen[element.type]
        ordinal = f"the {_ORDINALS[number - 1]} {kind}" if number <= len(_ORDINALS) else f"{kind} {number}"
        names.append(ordinal if totals[element.type] > 1 else f"the {kind}")
    return names


def class_row(student: Student, description: Description | None) -> dict[str, Any]:
    """The `COLUMNS`, between the essay's `id` and its `changes` in words."""
    row = {"id": student.essay.id, **dict.fromkeys(COLUMNS), "changes": None, "name": student.name}
    if not description:
        return row | {"note": student.problem}
    (old, new), counts = description.graphs, description.sentences
    added = Counter(change.type for change in description.comparison.elements if change.change == "added")
    if has_elements(new):
        row |= {"claims_added": added[CLAIM], "evidence_added": added[EVIDENCE]}
    return row | {
        **({} if withheld(new) and withheld(old) else description.gains),
        **{f"sentences_{kind}": counts[kind] for kind in ("edited", "added", "removed")},
        "old_words": len(old.text.split()),
        "new_words": len(new.text.split()),
        "note": description.warning or (NO_ARGUMENT if withheld(new) else None),
        "changes": " ".join(f"{own.words}{' (unsure)' * own.is_unsure}." for own in description.findings) or None,
    }


def describe(student: Student) -> Description | None:
    return Description(student.comparison) if student.comparison else None

"""Give a new draft the old one's account of all that the student left alone, and its own of the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from claimgraph.corrections.editing import in_agreement
from claimgraph.drafts.carrying_components import carried_components
from claimgraph.drafts.carrying_elements import carried_elements
from claimgraph.drafts.draft import Span
from claimgraph.drafts.revision import Revision
from claimgraph.model_code.account import Agreement
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.graph import ANSWER, ARGUMENT, COUNTER_ARGUMENT, NO, THESIS, UNSURE, YES, Component, Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME, Scheme
from claimgraph.report.facts import Facts, find_facts, has_elements, withheld


def carried(old: Graph, new: Graph, revision: Revision) -> Graph:
    """`new`, which is the new draft's own graph, with that account. A person's marks in it come before all else."""
    if withheld(old) and not any(map(revision.stands_alone, _marks(new))):
        return replace(new, elements=(), components=(), relations=(), verdicts=old.verdicts)
    if withheld(old) or (has_elements(new) and not has_elements(old)):  # there is no such account to keep
        return new
    components, relations = carried_components(old, new, revision)
    graph = replace(new, components=components, relations=relations, elements=carried_elements(old, new, revision))
    graph = replace(graph, roles=new.roles or old.roles, _sought_elements=has_elements(old))
    agreed = in_agreement(graph, _scheme_of(old, new), revision.new.layout)
    graph = replace(agreed, components=tuple(_with_scores(agreed, graph, revision)))
    if withheld(new) and not _marks(graph):
        return new
    has_corrections = old.corrected and (_is_same(revision) or any(mark.score is None for mark in _marks(graph)))
    graph = replace(graph, corrected=new.corrected or has_corrections, verdicts=None)
    return replace(graph, verdicts=_verdicts(old, new, graph, revision) or None)


def _marks(graph: Graph) -> list[Span]:
    return [*graph.elements, *graph.components]


def _is_same(revision: Revision) -> bool:
    return not any(flags.any() for flags in revision.is_changed)


def _scheme_of(*graphs: Graph) -> Scheme:
    """A stored graph does not name its scheme. One that is no essay's is taken to allow any link."""
    school = replace(ESSAY_SCHEME, element_types=SCHOOL_ELEMENTS)
    if not any(school.problems(graph) for graph in graphs):
        return school if has_elements(graphs[0]) else ESSAY_SCHEME
    types = sorted({component.type for graph in graphs for component in graph.components})
    return Scheme(types, links=dict.fromkeys(types, types), optional_links=types, structure="graph")


def _with_scores(agreed: Graph, before: Graph, revision: Revision) -> Iterator[Component]:
    """A major claim that only the agreement added is as sure as its Position, and no person's mark."""
    marked = {(own.start, own.end, own.type) for own in before.components if own.score is None}
    agreement = Agreement(revision.new.document, agreed.elements)
    for own in agreed.components:
        is_added = own.score is None and (own.start, own.end, own.type) not in marked
        holder = agreement.owner(revision.new.words(own)) if is_added else -1
        yield replace(own, score=agreed.elements[holder].score) if holder >= 0 else own


def _verdicts(old: Graph, new: Graph, graph: Graph, revision: Revision) -> dict[str, str]:
    """Those of the carried `graph`. Where neither draft stores any, the marks alone go on giving them."""
    if not old.verdicts and not new.verdicts:
        return {}
    before = find_facts(old, revision.old.layout)
    fresh, after = (find_facts(own, revision.new.layout) for own in (new, graph))
    has_new_text = any(map(revision.is_new, revision.new.sentences))
    verdicts = dict(old.verdicts or {})
    if has_new_text and ARGUMENT in fresh.verdicts and verdicts.get(ARGUMENT) != fresh.verdicts[ARGUMENT]:
        verdicts[ARGUMENT] = UNSURE if withheld(new) or ARGUMENT not in verdicts else YES
    for question in after.found:
        is_approved = new.corrected and after.found[question] == fresh.found.get(question)
        verdicts[question] = (
            fresh.verdicts.get(question, UNSURE)
            if is_approved and (after.found[question] or fresh.verdicts.get(question) == NO)
            else _verdict(question, before, fresh.verdicts, after, revision, has_new_text)
        )
    if ANSWER in after.found:  # an answer is no surer than what it answers
        if verdicts[COUNTER_ARGUMENT] == NO:
            verdicts[ANSWER] = NO
        elif verdicts[ANSWER] == YES and verdicts[COUNTER_ARGUMENT] != YES:
            is_marked = any(own.score is None for own in after.found[ANSWER])
            verdicts[COUNTER_ARGUMENT if is_marked else ANSWER] = YES if is_marked else UNSURE
    return verdicts


def _verdict(
    question: str, before: Facts, fresh: Mapping[str, str], after: Facts, revision: Revision, has_new_text: bool
) -> str:
    """The old verdict holds for passages that are still there, and the new draft's own for passages that are new."""
    earlier, passages = before.found.get(question, []), after.found[question]
    if question == THESIS:
        earlier, passages = ([facts.thesis] if facts.thesis else [] for facts in (before, after))
    was, would_be = before.verdicts.get(question), fresh.get(question)
    if not passages:
        is_newly_asked = question == ANSWER and after.counter_arguments and not before.counter_arguments
        is_still_none = was == NO and (would_be == NO or not (has_new_text or is_newly_asked))
        return NO if question == THESIS or is_still_none or (earlier and would_be == NO) else UNSURE
    if any(own.score is None for own in passages) and (after.from_elements or question != ANSWER):
        return YES
    is_new = [revision.is_new(revision.new.words(own)) for own in passages]
    sources = revision.inherited(earlier)
    remain = {int(index) for own in passages for index in sources[revision.new.words(own)]} - {-1}
    if was == YES and len(remain) == len(earlier) and not all(is_new):
        return YES
    return YES if would_be == YES and (any(is_new) or was == YES) else UNSURE

"""A new draft's components and links: the old draft's where its words remain, and its own where they are new."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from claimgraph.drafts.revision import FEWEST_WORDS, Revision, runs
from claimgraph.model_code.decoding_denials import with_denials
from claimgraph.model_code.graph import Component, Graph, Relation


def carried_components(
    old: Graph, new: Graph, revision: Revision
) -> tuple[tuple[Component, ...], tuple[Relation, ...]]:
    """Ids count through the old graph and then the new one. A link stays unless an end is gone, or has moved away."""
    draft, both, first = revision.new, [*old.components, *new.components], len(old.components)
    fresh = [(first + own.id, draft.words(own)) for own in new.components if revision.stands_alone(own)]
    kept = list(_kept(old, revision))
    known = {(words, both[owner].type, both[owner].stance, both[owner].score) for owner, words in kept}
    marked = [
        (owner, words)
        for owner, words in fresh
        if both[owner].score is None and (words, both[owner].type, both[owner].stance, None) not in known
    ]
    owners, spans = np.full(len(draft.forms), -1), dict[int, range]()
    for owner, words in [*marked, *kept, *fresh]:
        if words and (owners[words] < 0).all():
            owners[words], spans[owner] = owner, words

    def holds(link: Relation) -> bool:
        ends = [spans[end].start for end in (link.source, link.target) if end in spans]
        is_torn = len(set(map(draft.document.paragraph_of, ends))) > 1 and revision.is_moved[ends].any()
        return len(ends) == 2 and not is_torn

    links = list(filter(holds, old.relations))
    for link in new.relations:
        words = draft.words(new.components[link.target])
        target = first + link.target if first + link.target in spans else int(owners[words].max(initial=-1))
        if first + link.source in spans and (first + link.target in spans or 0 <= target < first):
            links.append(replace(link, source=first + link.source, target=target))
    components = tuple(replace(both[owner], id=owner, **draft.document.place(words)) for owner, words in spans.items())
    return components, tuple(links)


def _kept(old: Graph, revision: Revision) -> Iterator[tuple[int, range]]:
    """Each old component's longest stretch in the new draft, with any frame that now denies it."""
    document, is_changed, longest = revision.new.document, revision.is_changed[1], dict[int, range]()
    for owner, words in runs(_bridged(revision.inherited(old.components), revision)):
        if owner >= 0 and len(words) > len(longest.get(owner, ())):
            longest[owner] = words
    for owner, words in longest.items():
        is_rewritten = old.components[owner].score is not None and revision.is_new(words)
        is_remnant = len(words) < FEWEST_WORDS and revision.is_gone(revision.old.words(old.components[owner]))
        if not is_rewritten and not is_remnant:
            (wide,) = with_denials(document.words, [words], document.paragraphs[document.paragraph_of(words.start)])
            yield owner, wide if is_changed[wide].sum() > is_changed[words].sum() else words


def _bridged(owners: np.ndarray, revision: Revision) -> np.ndarray:
    """Words that were inserted in the middle of a component belong to it."""
    is_inserted = revision.source < 0
    for sentence in revision.new.sentences:
        for inserted, run in runs(is_inserted, sentence)[1:-1]:
            if inserted and owners[run.start - 1] == owners[run.stop]:
                owners[run] = owners[run.stop]
    return owners

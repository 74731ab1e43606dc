"""Turn the span stage's scores into components and relations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from .account import Agreement
from .decoding_forest import ROOT, best_forest
from .decoding_scores import Arrays, as_score
from .graph import Component, Relation
from .processing_document import Document
from .scheme import Scheme

# In a graph, a link is kept from this probability. F1 is highest at about half its own value, not at 0.5.
_LINK_THRESHOLD = 0.25

_Links = dict[tuple[int, int], int]  # by source and target, the target's place among the source's candidates


@dataclass(frozen=True)
class ComponentDecoder:
    """Its methods take the `inputs` and the `scores` of the span stage together, as one dict."""

    scheme: Scheme
    thesis_bonus: float

    @cached_property
    def thesis(self) -> int | None:
        """The index of the thesis's type, or None if the scheme has none or is no forest."""
        types, thesis = self.scheme.component_types, self.scheme.get_roles().thesis
        return types.index(thesis) if thesis in types and self.scheme.structure == "forest" else None

    @cached_property
    def has_two_sides(self) -> bool:
        """Whether there are two stances and two relation types, of which the first supports and the second opposes."""
        roles = self.scheme.get_roles()
        pairs = self.scheme.stances, self.scheme.relation_types
        return all(len(pair) == 2 and pair[0] in roles.supports and pair[1] in roles.opposes for pair in pairs)

    def opposition(self, scores: Arrays) -> np.ndarray:
        """For each span, the probability that it is a claim against the writer, and that it is an attack [N, 2]."""
        if not self.has_two_sides:
            return np.zeros((len(scores["types"]), 2))
        has_stance = np.exp(scores["types"]) @ np.isin(self.scheme.component_types, self.scheme.stance_types)
        attacks = np.exp(scores["heads"][:, 1:] + scores["relations"][:, :, 1]).sum(axis=1)
        return np.column_stack([has_stance * np.exp(scores["stances"][:, 1]), attacks])

    def __call__(
        self, document: Document, spans: Sequence[range], scores: Arrays, agreement: Agreement | None
    ) -> tuple[tuple[Component, ...], tuple[Relation, ...]]:
        if self.scheme.structure != "forest":
            types, links = self._any_links(scores)
        elif agreement and self.thesis is not None:
            types, links = self._forest(scores | {"types": agreement.type_scores(spans, scores["types"], self.thesis)})
        else:
            types, links = self._forest_with_thesis(scores)
        names = [self.scheme.component_types[index] for index in types]
        stances = scores["stances"].argmax(axis=1).tolist()
        labels = [int(scores["relations"][source, slot].argmax()) for (source, _), slot in links.items()]
        if agreement and self.has_two_sides:
            own = zip(stances, names, strict=True)
            guesses = [bool(stance) if name in self.scheme.stance_types else None for stance, name in own]
            for (source, _), label in zip(links, labels, strict=True):
                guesses[source] = bool(label)
            stances = [int(opposes) for opposes in agreement.oppositions(spans, dict(links.keys()), guesses)]
            labels = [stances[source] for source, _ in links]
        components = tuple(
            Component(
                id=index,
                type=name,
                stance=self.scheme.stances[stances[index]] if name in self.scheme.stance_types else None,
                score=as_score(scores["types"][index, types[index]]),
                **document.place(span),
            )
            for index, (span, name) in enumerate(zip(spans, names, strict=True))
        )
        return components, tuple(self._relations(links, labels, scores))

    def _relations(self, links: _Links, labels: list[int], scores: Arrays) -> Iterator[Relation]:
        for ((source, target), slot), label in zip(links.items(), labels, strict=True):
            score = as_score(scores["heads"][source, 1 + slot], scores["relations"][source, slot, label])
            yield Relation(source=source, target=target, type=self.scheme.relation_types[label], score=score)

    def _forest_with_thesis(self, scores: Arrays) -> tuple[list[int], _Links]:
        """The best forest. If it has no thesis, search again with `thesis_bonus` for the likeliest one."""
        types, links = self._forest(scores)
        if not self.thesis_bonus or self.thesis is None or self.thesis in types:
            return types, links
        favoured = scores["types"].copy()
        favoured[favoured[:, self.thesis].argmax(), self.thesis] += self.thesis_bonus
        return self._forest(scores | {"types": favoured})

    def _forest(self, scores: Arrays) -> tuple[list[int], _Links]:
        """The best valid types and links. Where links stay inside a paragraph, each is searched alone."""
        candidates = scores["candidates"]
        starts = [0] if self.scheme.across_paragraphs else np.flatnonzero(scores["flags"][:, 0]).tolist()
        types, links = [], []
        for start, stop in pairwise([*starts, len(candidates)]):
            rows = slice(start, stop)
            local = np.maximum(candidates[rows] - start, -1)
            part = best_forest(scores["types"][rows], scores["heads"][rows], local, self.scheme)
            types += part.types.tolist()
            links += [(start + span, start + head) for span, head in enumerate(part.heads.tolist()) if head != ROOT]
        return types, {(source, target): candidates[source].tolist().index(target) for source, target in links}

    def _any_links(self, scores: Arrays) -> tuple[list[int], _Links]:
        types, candidates = scores["types"].argmax(axis=1).tolist(), scores["candidates"]
        names = [self.scheme.component_types[index] for index in types]
        likely = np.argwhere((scores["heads"][:, 1:] >= np.log(_LINK_THRESHOLD)) & (candidates >= 0)).tolist()
        links = {(source, int(candidates[source, slot])): slot for source, slot in likely}
        return types, {
            link: slot for link, slot in links.items() if self.scheme.may_link(*(names[end] for end in link))
        }

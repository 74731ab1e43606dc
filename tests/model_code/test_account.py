"""One account of an essay, whatever the network says: its stages are replaced by seeded random scores."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax

from claimgraph import Graph
from claimgraph.model_code import decoding_parts
from claimgraph.model_code.account import contradictions
from claimgraph.model_code.decoding_denials import denial_before
from claimgraph.model_code.decoding_parser import ParserPredictor
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_parser import IMPOSSIBLE
from claimgraph.model_code.scheme import ESSAY_SCHEME
from claimgraph.model_code.settings import ParserSettings
from support import graph, sample_graphs, school_essay

SCHEME = replace(ESSAY_SCHEME, element_types=SCHOOL_ELEMENTS)
TEXTS = [essay["text"] for essay in sample_graphs()[:4]] + [
    "I don't think that dogs belong in shops.\n\nHealth Matters\n\nIt is not true that they are clean (qtd. in Vol. 2)."
    " Few are.\n\nSincerely,\nStudent A",
    "Go",
]


class RandomParser(ParserPredictor):
    """`encode` is the random generator."""

    def read_words(self, documents):
        return [self._words(len(document.body)) for document in documents]

    def _words(self, size):
        def runs(labels, bias):
            starts = self.encode.random(size) < 0.12
            logits = self.encode.normal(bias, 3, (size + 1, labels))[starts.cumsum()]
            return starts, log_softmax(logits, axis=1)

        starts, types = runs(8, self.encode.normal(0, 3, 8))
        tags = log_softmax(runs(3, [0, -2, 2])[1] + self.encode.normal(0, 2, (size, 3)), axis=1)
        begins = np.where(starts, 3, -6) + self.encode.normal(0, 2, size)
        return {"vectors": self.encode.normal(size=(size, 2)), "tags": tags, "types": types, "begins": begins}


def random_parser(seed, is_fitted=True):
    generator = np.random.default_rng(seed)

    def spans(candidates, **_):
        size, reach = candidates.shape
        shapes = {"types": (size, 3), "stances": (size, 2), "heads": (size, 1 + reach), "relations": (size, reach, 2)}
        scores = {name: generator.normal(0, 3, shape) for name, shape in shapes.items()}
        scores["heads"][:, 1:][candidates < 0] = IMPOSSIBLE
        return {name: log_softmax(own, axis=-1) for name, own in scores.items()}

    signs = {"argument": 5, "thesis": 11, "counter_argument": 12, "answer": 12}
    verdicts = {
        name: {"weights": generator.normal(0, 0.3, size).tolist(), "thresholds": sorted(generator.random(3))}
        for name, size in signs.items()
    }
    settings = ParserSettings(calibration={"verdicts": verdicts} if is_fitted else None)
    return RandomParser(generator, None, spans, SCHEME, settings, element_stage=True)


def parsed(seed, **options):
    return random_parser(seed, is_fitted=seed % 4 > 0)([Document.from_text(text, **options) for text in TEXTS])


def test_no_scores_give_two_accounts():
    graphs = [own for seed in range(60) for own in parsed(seed)]
    for own in graphs:
        assert [*contradictions(own), *SCHEME.problems(own)] == []
        assert Graph.from_dict(json.loads(json.dumps(own.to_dict()))) == own
        assert sum(element.type == "Position" for element in own.elements) <= 1
        if (own.verdicts or {}).get("argument") == "no":
            assert (own.components, own.elements, list(own.verdicts)) == ((), (), ["argument"])
    said = {pair for own in graphs for pair in (own.verdicts or {}).items()}
    assert len(said) == 4 * 3
    assert {link.type for own in graphs for link in own.relations} == {"supports", "attacks"}


def test_no_scores_cut_a_denial_or_mark_a_heading():
    for own in (parsed(seed, always_mark=True)[4] for seed in range(60)):
        document = Document.from_text(own.text)
        for passage in (*own.components, *own.elements):
            first = document.touched(passage.start, passage.end).start
            assert (
                denial_before(document.words, first, document.paragraphs[document.paragraph_of(first)].start) == first
            )
            assert not any(word in passage.text for word in ("Matters", "Sincerely", "Student"))
        assert not any(element.text.endswith(("(qtd.", "Vol.")) for element in own.elements)


def test_given_spans_stay_as_given_and_the_elements_give_way():
    document = Document.from_text(TEXTS[0])
    spans = [own[start : start + 6] for own in document.paragraphs for start in range(0, len(own) - 6, 17)]
    for seed in range(60):
        [own] = random_parser(seed)([document], [spans])
        assert [document.touched(c.start, c.end) for c in own.components] == spans
        assert list(contradictions(own)) == [] and own.verdicts["argument"] != "no"


def test_a_text_that_is_read_in_parts_has_one_account(monkeypatch):
    monkeypatch.setattr(decoding_parts, "MAX_WORDS", 80)
    graphs = [own for seed in range(12) for own in parsed(seed)[:4]]
    assert [problem for own in graphs for problem in (*contradictions(own), *SCHEME.problems(own))] == []
    assert "yes" not in {(own.verdicts or {}).get("thesis") for own in graphs}


def test_a_model_that_was_not_fitted_gives_no_verdict_and_never_abstains():
    assert all(own.verdicts is None and own.components for own in parsed(0)[:4])


@pytest.mark.parametrize(
    ("components", "elements", "problem"),
    [
        ("[M Go] [C- not yet]", "[Position Go] not yet", "no Counterclaim"),
        ("[M Go] [C- not yet] now", "[Position Go] [Claim not yet] [Counterclaim now]", "lies in a Claim"),
        ("[M Go] not yet", "[Position Go] [Rebuttal not] [Counterclaim yet]", "no Counterclaim before"),
        ("[M Go] [C- not] [P-1 yet]", "[Position Go] [Counterclaim not] yet", "no Rebuttal"),
        ("[M Go] not yet", "[Concluding Statement Go] not yet", "not both"),
    ],
)
def test_each_contradiction_is_named(components, elements, problem):
    [found] = contradictions(Graph.from_dict(graph(components) | {"elements": school_essay(elements)["elements"]}))
    assert problem in found


def test_a_stored_graph_gains_its_targets_and_nothing_else():
    stored = school_essay(
        "[Lead Look up.] [Position Plant trees.] [Claim They shade us.]\n"
        "[Evidence One street got cooler.]\n"
        "[Evidence Birds came back.] [Claim They feed birds.] [Evidence Jays eat acorns.]\n"
        "[Counterclaim They cost money.] [Rebuttal They save more.]\n"
        "[Evidence Bills fell.]\n[Concluding Statement So plant them.]"
    )
    elements = Graph.from_dict(stored).to_dict()["elements"]
    assert [element.pop("target") for element in elements] == [None, None, 1, 1, 5, 1, 5, 1, 7, 8, None]
    assert elements == [element | {"score": None} for element in stored["elements"]]

"""EDU-AP's post-processing, and equations 6 and 11, on scores set by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimgraph import Graph, Parser
from claimgraph.model_code.decoding_edu_ap import BlockScores, edu_graph, smoothed
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_edu_ap import edu_blocks
from claimgraph.model_code.processing_labels import edu_labels
from claimgraph.model_code.scheme import ESSAY_SCHEME
from edu_ceiling import ceiling_graph, certain_scores
from support import ESSAY, graph, sample_graphs, structure, untrained

GOLD = graph("I say [C+ we walk], since [P+0 cars stink when they run] and [P-1 some do not]. Yes.")
DOCUMENT = Document.from_text(GOLD["text"])
[BLOCK] = edu_blocks(DOCUMENT, [5, 8, 11, 16])  # the nodes: 1 claim, 2 and 3 premise, 4 premise, 5 none
SUPPORTS = 4


@pytest.fixture
def scores():
    [labels] = edu_labels(DOCUMENT, Graph.from_dict(GOLD), [BLOCK], ESSAY_SCHEME)
    return certain_scores(BLOCK, labels, ESSAY_SCHEME)


def decoded(scores, decoding="paper"):
    return edu_graph(DOCUMENT, [scores], ESSAY_SCHEME, decoding, None)


def links(parsed):
    return [(relation.source, relation.target) for relation in parsed.relations]


@pytest.mark.parametrize("decoding", ["paper", "valid"])
def test_gold_scores_give_the_gold_graph(scores, decoding):
    assert structure(decoded(scores, decoding)) == structure(GOLD)


@pytest.mark.parametrize(
    ("logit", "texts"), [(0, ["cars stink when they run"]), (-0.01, ["cars stink", "when they run"])]
)
def test_append_joins_edus_from_a_logit_of_zero(scores, logit, texts):
    scores.edges[3, 2] = logit
    assert [component.text for component in decoded(scores).components[1:-1]] == texts


@pytest.mark.parametrize(("logit", "text"), [(0, "say we walk"), (-0.01, "we walk")])
def test_a_word_is_argumentative_from_a_logit_of_zero(scores, logit, text):
    scores.inside[1] = logit
    assert decoded(scores).components[0].text == text


def test_a_word_takes_the_label_that_both_its_neighbours_have():
    assert smoothed(np.array([0, 1, 0, 0, 1, 1, 0, 1, 1], dtype=bool)).tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 1]


def test_a_component_takes_the_class_of_most_of_its_edus(scores):
    scores.edges[4, 3], scores.labels[4, 3] = 9, [0, -9, -9, -9, -9, -9]
    scores.classes[2:5] = np.log([[0.1, 0.1, 0.3, 0.5], [0.1, 0.1, 0.3, 0.5], [0.01, 0.01, 0.97, 0.01]])
    assert [component.type for component in decoded(scores).components] == ["Claim", "Premise"]


def test_the_paper_drops_self_links_cycles_and_links_that_the_scheme_forbids(scores):
    for parent, child in [(3, 3), (4, 3), (3, 1)]:
        scores.edges[parent, child], scores.labels[parent, child, SUPPORTS] = 5, 0
    assert links(decoded(scores)) == [(1, 0), (2, 1)]


def test_the_paper_leaves_a_premise_with_no_parent_or_several_and_the_pipeline_does_not(scores):
    scores.edges[1, 3] = -1
    scores.edges[1, 4], scores.labels[1, 4, SUPPORTS] = 1, 0
    scores.edges[0, 1] = -1
    assert links(decoded(scores)) == [(2, 0), (2, 1)]
    assert decoded(scores).components[0].stance is None
    assert structure(decoded(scores, "valid")) == structure(GOLD)


@given(st.integers(0, 10**6))
def test_any_scores_complete_to_a_valid_graph_with_the_papers_spans(seed):
    random = np.random.default_rng(seed).normal
    shapes = [len(DOCUMENT.words), (6, 4), (6, 6), (6, 6, 6)]
    scores = BlockScores(BLOCK, *(random(size=shape) for shape in shapes))
    valid, paper = decoded(scores, "valid"), decoded(scores)
    assert ESSAY_SCHEME.problems(valid) == []
    assert [component.text for component in valid.components] == [component.text for component in paper.components]


@given(st.sampled_from(sample_graphs()), st.sets(st.integers(0, 300)))
def test_edus_that_keep_components_apart_lose_nothing(essay, more_starts):
    document, gold = Document.from_text(essay["text"]), Graph.from_dict(essay)
    starts = {document.touched(component.start, component.end).start for component in gold.components}
    assert structure(ceiling_graph(document, gold, starts | more_starts, ESSAY_SCHEME)) == structure(gold)


def test_a_paragraph_of_very_many_edus_is_scored_in_blocks():
    document = Document.from_text("Go on " * 150 + ".")
    assert [len(block) for block in edu_blocks(document, range(301))] == [128, 128, 45]


def test_the_prompt_reaches_the_scores(tiny_encoder):
    model, tokenizer = untrained("claimgraph-edu-ap", tiny_encoder())
    parser = Parser(model.predictor(tokenizer))
    assert parser(ESSAY, prompt=Document.from_text(ESSAY).title_text) == parser(ESSAY)
    assert parser(ESSAY, prompt="Is homework of any use?") != parser(ESSAY)

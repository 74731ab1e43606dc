import pytest

from claimgraph.evaluate_metric.checking import ScoringError
from claimgraph.evaluate_metric.quotes import place_quotes
from claimgraph.evaluate_metric.scoring import Scorer
from support import counts, graph, sample_graphs

TEXT = (
    "Cities should ban cars\n\n"
    "I think cities should ban cars. They don’t keep the streets safe, so cities should ban cars."
)


def as_quotes(gold):
    components = [{name: item[name] for name in ("id", "type", "text", "stance")} for item in gold["components"]]
    return {"components": components, "relations": gold["relations"]}


@pytest.mark.parametrize(
    "quote",
    [
        "they don't keep  the streets safe",
        "“They don’t keep the streets safe.”",
        "They don't keep streets safe",
        "They don't keep all the streets safe",
        "These don't keep the streets safe",
    ],
)
def test_small_changes_are_tolerated(quote):
    [(start, end)] = place_quotes([quote], TEXT)
    assert TEXT[start:end] == "They don’t keep the streets safe"


@pytest.mark.parametrize("quote", ["Roads are made dangerous by traffic", "ban all lorries", "", "..."])
def test_a_paraphrase_is_not_placed(quote):
    assert place_quotes([quote], TEXT) == [None]


def test_a_repeated_passage_fills_the_body_before_the_title():
    assert [start for start, _ in place_quotes(["cities should ban cars"] * 3, TEXT)] == [32, TEXT.rindex("cities"), 0]


def test_accents_match_in_either_unicode_form():
    assert place_quotes(["the café"], "At the cafe\u0301.") == [(3, 12)]


def test_quotes_for_another_essay_are_refused():
    with pytest.raises(ScoringError, match="its prediction has the id b"):
        Scorer()([as_quotes(graph("[M x]")) | {"id": "b"}], [graph("[M x]", "a")])


def test_quoted_gold_scores_like_gold():
    scores = Scorer()(map(as_quotes, sample_graphs()), sample_graphs())
    assert scores["relation_100"]["f1"] == 1
    assert scores["quotes"] == {"total": scores["component_100"]["tp"], "unplaced": 0}


def test_an_unplaced_quote_and_its_links_are_false_positives():
    gold = graph("[C+ Streets get safer], since [P+0 fewer people are hit].")
    predicted = as_quotes(gold)
    predicted["components"][0]["text"] = "Walking is pleasant"
    scores = Scorer()([predicted], [gold])
    assert scores["quotes"] == {"total": 2, "unplaced": 1}
    assert counts(scores["component_50"]) == (1, 1, 1)
    assert counts(scores["relation_50"]) == (0, 2, 2)


def test_quoted_aaec_loses_almost_nothing(aaec):
    scores = Scorer()(map(as_quotes, aaec["validation"]), aaec["validation"])
    assert scores["quotes"]["unplaced"] == 0
    assert scores["component_100"]["f1"] > 0.99

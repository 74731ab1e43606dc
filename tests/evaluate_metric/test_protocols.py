import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimgraph.evaluate_metric.checking import ScoringError
from claimgraph.evaluate_metric.protocols import PROTOCOLS
from claimgraph.evaluate_metric.scoring import Scorer
from support import counts, graph, sample_graphs


def score(predicted, gold, measure, **settings):
    predicted = graph(predicted) if isinstance(predicted, str) else predicted
    return Scorer(**settings)([predicted], [graph(gold)])[measure]


def per_class(entry):
    return {name: counts(values) for name, values in entry["per_class"].items()}


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_gold_scores_perfectly_against_itself(protocol):
    scorer = Scorer(protocol)
    gold = [essay | {"elements": essay["components"]} for essay in sample_graphs()]
    scores = scorer(gold, gold)
    assert {(scores[name]["f1"], scores[name]["macro_f1"]) for name in scorer.measures()} == {(1, 1)}


@pytest.mark.parametrize(("alpha", "key", "found"), [(0.5, "50", 0), (0.49, "49", 1), (0, "0", 1), (1, "100", 0)])
def test_shared_words_over_the_longer_span_must_exceed_alpha(alpha, key, found):
    for predicted, gold in [("[M a b] c d", "[M a b c d]"), ("[M a b c d]", "[M a b] c d")]:
        assert score(predicted, gold, f"component_{key}", alpha=alpha)["tp"] == found


def test_alpha_is_compared_without_rounding_error():
    assert score(f"[M {'a ' * 57}]{'a ' * 43}", f"[M {'a ' * 100}]", "component_57", alpha=0.57)["tp"] == 0


def test_a_span_holds_every_word_it_touches():
    assert score("c[M ars ar]e loud", "[M cars are] loud", "component_100")["tp"] == 1


def test_a_gold_component_is_found_only_once():
    assert counts(score("[M a b] [M c d]", "[M a b c d]", "component_25", alpha=0.25)) == (1, 1, 0)


def test_the_largest_matching_counts():
    predicted = graph("a b [M c d e] f g")
    predicted["components"].append({"id": 1, "type": "MajorClaim", "start": 4, "end": 7})
    assert score(predicted, "[M a b c d] [M e f g]", "component_0", alpha=0)["tp"] == 2


def test_eger_ties_claims_to_the_last_major_claim():
    gold = "[M a] [C+ b] [P+1 c] [M d]"
    assert per_class(score("a [C+ b] [P+0 c] [M d]", gold, "relation_100")) == {
        "For": (1, 0, 0),
        "root": (1, 0, 1),
        "supports": (1, 0, 0),
    }
    assert per_class(score("[M a] [C+ b] [P+1 c] d", gold, "relation_100"))["For"] == (0, 1, 1)


def test_at_paragraph_level_a_claim_needs_no_thesis_from_elsewhere():
    predicted, gold = "[C+ a]\nb", "[C+ a]\n[M b]"
    assert score(predicted, gold, "relation_100")["tp"] == 0
    assert score(predicted, gold, "relation_100", level="paragraph")["tp"] == 1


def test_a_link_to_nothing_and_a_missing_link_are_false_positives():
    assert counts(score("[C+ a] [P+9 b]", "[C+ a] [P+0 b]", "relation_100")) == (1, 1, 1)
    unlinked = {**graph("[C+ a] [P+0 b]"), "relations": []}
    assert counts(score(unlinked, "[C+ a] [P+0 b]", "relation_100")) == (1, 1, 1)


@pytest.mark.parametrize("protocol", ["eger", "morio"])
def test_a_claims_link_to_the_thesis_is_left_to_its_stance(protocol):
    predicted = graph("[M a] [C+ b] [P+1 c]")
    predicted["relations"].append({"source": "1", "target": "0", "type": "supports"})
    assert score(predicted, "[M a] [C+ b] [P+1 c]", "relation_100", protocol=protocol)["f1"] == 1


def test_offsets_that_contradict_their_quote_are_counted():
    predicted = graph("[M a] b")
    predicted["components"][0].update(start=2, end=3)
    assert score(predicted, "[M a] b", "misquoted_components") == 1


def test_misspelt_labels_are_listed():
    predicted = graph("[M a] [C- b] [P+1 c]")
    predicted["components"][0]["type"], predicted["relations"][0]["type"] = "Major Claim", "Support"
    assert score(predicted, "[M a] [C+ b] c", "unknown_labels") == ["Major Claim", "Support"]


def test_morio_splits_claims_by_stance_and_scores_premise_links_only():
    scores = Scorer("morio")([graph("[M a] [C- b] [P-1 c]")], [graph("[M a] [C+ b] [P+1 c]")])
    assert counts(scores["span_100"]) == (3, 0, 0)
    assert counts(scores["component_100"]) == (2, 1, 1)
    assert counts(scores["unlabelled_relation_100"]) == (1, 0, 0)
    assert counts(scores["relation_100"]) == (0, 1, 1)


def test_shuffling_scores_words_and_runs_of_other():
    scores = Scorer("shuffling")([graph("x [M a b] [P+0 c d] y z")], [graph("x [M a b] [C+ c d y] z")])
    assert per_class(scores["component_and_other_100"]) == {
        "Claim": (0, 0, 1),
        "MajorClaim": (1, 0, 0),
        "Other": (1, 1, 1),
        "Premise": (0, 1, 0),
    }
    assert scores["component_and_other_100"]["macro_f1"] == (0 + 1 + 0.5 + 0) / 4
    assert scores["component_100"]["macro_f1"] == 1 / 3
    assert per_class(scores["word_bio"]) == {"B": (2, 0, 0), "I": (2, 0, 1), "O": (2, 1, 0)}
    assert per_class(scores["word_argument"]) == {"A": (4, 0, 1), "O": (2, 1, 0)}
    assert per_class(scores["word_typed_bio"])["I-Claim"] == (0, 0, 2)
    assert scores["word_type"]["per_class"]["Claim"]["accuracy"] == 4 / 7


def test_runs_of_other_end_with_the_paragraph_only_at_paragraph_level():
    for level, runs in [("essay", 1), ("paragraph", 2)]:
        assert score("a\nb", "a\nb", "component_and_other_100", protocol="shuffling", level=level)["tp"] == runs


def test_two_components_are_not_one():
    assert score("[M a b]", "[M a] [M b]", "word_bio", protocol="shuffling")["f1"] == 0.5


def test_gold_spans_scores_type_link_and_stance():
    scores = Scorer("gold-spans")([graph("[C+ a]\n[C+ b] [P+1 c] [P+1 d]")], [graph("[M a]\n[C+ b] [P+1 c] [P-2 d]")])
    assert per_class(scores["type"]) == {"Claim": (1, 1, 0), "MajorClaim": (0, 0, 1), "Premise": (2, 0, 0)}
    assert per_class(scores["link"]) == {"link": (1, 1, 1), "no link": (3, 1, 1)}
    assert per_class(scores["stance"]) == {"attack": (0, 0, 1), "support": (2, 1, 0)}
    with pytest.raises(ScoringError, match="not the gold ones"):
        score("[M a] b", "[M a b]", "type", protocol="gold-spans")


def test_nothing_to_score_is_none_and_not_zero():
    assert score("a", "a", "component_100")["f1"] is None
    missed = score("a", "[M a]", "component_100")
    assert (missed["precision"], missed["recall"], missed["f1"]) == (None, 0, 0)


def test_texts_may_differ_in_white_space():
    assert score("Yes,\r\n[M don't]", "Yes , [M don ' t]", "component_100")["tp"] == 1


@st.composite
def wild_graphs(draw):
    """Overlaps, duplicates, cycles and dangling links."""
    components = []
    for index in range(draw(st.integers(0, 6))):
        start, end = sorted(draw(st.tuples(st.integers(0, 15), st.integers(0, 15))))
        kind, stance = draw(st.sampled_from([("MajorClaim", None), ("Claim", "For"), ("Premise", None)]))
        components.append({"id": index, "type": kind, "start": start, "end": end, "stance": stance})
    links = draw(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=5))
    relations = [{"source": source, "target": target, "type": "supports"} for source, target in links]
    return {"text": "a b c d\ne f g h", "components": components, "relations": relations}


@given(wild_graphs(), wild_graphs(), st.sampled_from(["eger", "morio", "shuffling"]), st.floats(0, 1), st.integers())
def test_no_score_depends_on_the_order_of_spans(predicted, gold, protocol, alpha, seed):
    def reordered(data):
        parts = {name: random.Random(seed).sample(data[name], len(data[name])) for name in ("components", "relations")}
        return data | parts

    scorer = Scorer(protocol, alpha)
    assert scorer([reordered(predicted)], [reordered(gold)]) == scorer([predicted], [gold])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data["components"][0].update(start=1.7), '"start" must be an integer'),
        (lambda data: data["components"][0].update(end=99), "no part of the text"),
        (lambda data: data["components"][0].pop("type"), '"type" must be a string, but is missing'),
        (lambda data: data["components"][1].update(id=0), "same id"),
        (lambda data: data.update(components={"id": [0]}), "list of objects"),
        (lambda data: data.update(text="a c"), "texts differ"),
        (lambda data: data.update(schema=2), "Upgrade"),
    ],
)
def test_what_cannot_be_scored_is_refused_by_name(change, message):
    predicted = graph("[M a] [C+ b]")
    change(predicted)
    with pytest.raises(ScoringError, match=f"document tea: .*{message}"):
        Scorer()([predicted], [graph("[M a] [C+ b]", "tea")])


def test_edu_ap_scores_edges_by_paragraph_and_classes_among_matched_spans():
    gold = graph("So [M go], as [C+ we can].\nYet [C- it rains], as [P+2 clouds show] and [P-2 not for long].")
    ours = graph("So [M go], as [C- we can].\nYet [C- it rains], as [C+ clouds show] and not for [P-2 long].")
    scores = Scorer("edu-ap")([ours], [gold])
    assert counts(scores["span_100"]) == (4, 1, 1)
    assert counts(scores["unlabelled_relation_100"]) == (3, 2, 2)
    by_label = {name: counts(entry) for name, entry in scores["relation_100"]["per_class"].items()}
    assert by_label == {"Def": (1, 0, 0), "For": (0, 1, 1), "Agn": (1, 1, 0), "Sup": (0, 0, 1), "Att": (0, 1, 1)}
    assert counts(scores["class_100"]["per_class"]["Premise"]) == (0, 0, 1)  # the unmatched premises count nowhere


def test_graph_scores_every_relation_and_nothing_else():
    gold, ours = graph("[M a] [C+ b] [P+1 c]"), graph("[M a] [C+ b] [P-1 c]")
    for side in (gold, ours):
        side["relations"].append({"source": 1, "target": 0, "type": "reason"})
    scores = Scorer("graph")([ours], [gold])
    assert (counts(scores["relation_100"]), counts(scores["unlabelled_relation_100"])) == ((1, 1, 1), (2, 0, 0))


def test_segmentation_counts_boundaries_but_not_the_start_of_the_text():
    scores = Scorer("segmentation")([graph("[M a b] [M c] [M d e]")], [graph("[M a b] [M c d] [M e]")])
    assert (counts(scores["boundary"]), counts(scores["span_100"])) == ((1, 1, 1), (1, 2, 2))

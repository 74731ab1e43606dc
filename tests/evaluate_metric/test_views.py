import re

import numpy as np
import pytest

from claimgraph import load_corpus
from claimgraph.evaluate_metric.checking import ScoringError
from claimgraph.evaluate_metric.scoring import Scorer
from support import SAMPLES, counts, graph


@pytest.mark.parametrize(
    "tags",
    [
        ["B-A", "I-A", "O", "B-B", "B-B"],
        ["I-A", "I-A", "O", "I-B", "B-B"],
        ["B-A", "E-A", "O", "S-B", "S-B"],
        np.array(["B-A", "L-A", "O", "U-B", "U-B"]),
    ],
)
def test_every_tagging_scheme_gives_the_same_spans(tags):
    assert counts(Scorer()([tags], [["B-A", "I-A", "O", "B-B", "B-B"]])["component_100"]) == (3, 0, 0)


def clauses(text):
    return [match.end() for match in re.finditer(r"[,.;:] | (?=(because|since|as|that|and|but|so) )", text)]


def test_predicted_tags_lie_on_the_words_of_a_graph_or_a_row():
    tags = ["B-Claim", "I-Claim", "O", "O"]
    row = {"tokens": ["Ban", "cars", ",", "now"], "ner_tags": [3, 4, 0, 5]}
    assert counts(Scorer()([tags], [row])["component_100"]) == (1, 0, 1)
    assert counts(Scorer()([tags], [graph("[C+ Ban cars], now")])["component_100"]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("view", "options", "protocol"),
    [("bio", {}, "shuffling"), ("bio", {"level": "essay"}, "shuffling"), ("edu", {"segmenter": clauses}, "edu-ap")],
)
def test_a_views_rows_hold_the_items_of_their_essays(view, options, protocol):
    essays, rows = load_corpus(SAMPLES)["train"], load_corpus(SAMPLES, view, **options)["train"]
    whole, parts = Scorer(protocol)(essays, essays), Scorer()(rows, rows)
    for measure in {"span_100", "component_100", "relation_100"} & set(whole):
        assert parts[measure]["per_class"] == whole[measure]["per_class"]


def test_a_data_set_names_its_own_labels():
    rows = load_corpus(SAMPLES, "bio", labels=3)["validation"]
    assert list(Scorer()(rows, rows)["component_100"]["per_class"]) == ["Argument"]


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (["O"], "1 tags for 2 words"),
        ([0, -100], "0 is no tag"),
        (["O", "Claim"], "'Claim' is no tag"),
        ({"tokens": ["a", "b"], "ner_tags": [0, 9]}, "the label 9 has no name"),
        ({"ner_tags": ["O", "O"]}, "no whole row"),
    ],
)
def test_what_is_no_tag_list_is_refused(predicted, message):
    with pytest.raises(ScoringError, match=message):
        Scorer()([predicted], [["O", "B-Claim"]])


def test_flat_scores_are_numbers_even_with_nothing_to_score():
    assert Scorer()([["O"]], [["O"]], flat=True)["component_100_f1"] == 0.0
    with pytest.raises(ScoringError, match="no intervals"):
        Scorer()([["O"]], [["O"]], flat=True, intervals=True)

import json
import re
from itertools import product

import numpy as np
import pytest

from claimgraph import load_corpus
from claimgraph.evaluate_metric.checking import ScoringError
from claimgraph.evaluate_metric.scoring import Scorer
from support import ROOT, SAMPLES, counts, graph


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


@pytest.fixture(scope="module")
def metric():
    import evaluate

    return evaluate.load(str(ROOT / "evaluate_metric"))


@pytest.fixture(scope="module")
def other_labels(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "mine.jsonl"
    path.write_text(json.dumps(graph("[M Buy it], as [P+0 it is cheap].")).replace("MajorClaim", "Advice"))
    return path


FORMS = {
    "rows": lambda rows: rows,
    "list": list,
    "column": lambda rows: rows["ner_tags"],
    "numbers": lambda rows: [row["ner_tags"] for row in rows],
    "arrays": lambda rows: rows.with_format("numpy"),
    "array column": lambda rows: rows.with_format("numpy")["ner_tags"],
    "stored before rows had names": lambda rows: list(rows.remove_columns("tag_names")),
}


@pytest.mark.parametrize(("labels", "types"), [(3, ["Argument"]), (7, ["Claim", "MajorClaim", "Premise"])])
def test_the_bio_view_is_scored_in_every_form_that_it_comes_in(metric, labels, types):
    rows = load_corpus(SAMPLES, "bio", labels=labels, split="validation[:5]")
    expected = Scorer()(rows, rows)["component_100"]
    assert list(expected["per_class"]) == types and expected["f1"] == 1
    for ours, theirs in product(FORMS, repeat=2):
        scores = metric.compute(predictions=FORMS[ours](rows), references=FORMS[theirs](rows))
        assert scores["component_100"] == expected, (ours, theirs)


@pytest.mark.parametrize(
    ("view", "options", "measure"), [("bio", {}, "component_100"), ("edu", {"segmenter": clauses}, "class_100")]
)
def test_a_list_of_rows_keeps_a_corpus_own_labels(metric, other_labels, view, options, measure):
    rows = list(load_corpus(other_labels, view, split="train", **options))
    assert {"Advice", "Premise"} <= set(metric.compute(predictions=rows, references=rows)[measure]["per_class"])


def test_graphs_are_scored_as_pandas_gives_them(metric):
    rows = load_corpus(SAMPLES, split="validation[:2]")
    assert metric.compute(predictions=rows.to_pandas().to_dict("records"), references=rows)["relation_100"]["f1"] == 1


def test_gold_inside_words_is_counted_and_a_large_share_is_refused():
    some = graph("[M Ban car]s. [C+ They smell]. [C+ They kill].")
    assert Scorer()([some], [some])["widened_components"] == 1
    chinese = graph("我认为[M 应该禁车]。因为[C+ 空气不好]。而且[C+ 路上很吵]。")
    with pytest.raises(ScoringError, match="3 of 3 gold components begin or end inside a word"):
        Scorer()([chinese], [chinese])


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (["O"], "1 tags for 2 words"),
        ([0, 3], "the label 0 has no name"),
        (["O", "Claim"], "'Claim' is no tag"),
        ({"tokens": ["a", "b"], "ner_tags": [0, 9]}, "the label 9 has no name"),
        ({"edus": []}, "no whole row"),
    ],
)
def test_what_is_no_tag_list_is_refused(predicted, message):
    with pytest.raises(ScoringError, match=message):
        Scorer()([predicted], [["O", "B-Claim"]])


def test_flat_scores_are_numbers_even_with_nothing_to_score():
    assert Scorer()([["O"]], [["O"]], flat=True)["component_100_f1"] == 0.0
    with pytest.raises(ScoringError, match="no intervals"):
        Scorer()([["O"]], [["O"]], flat=True, intervals=True)

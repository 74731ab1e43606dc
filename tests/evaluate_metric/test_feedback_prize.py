"""Cases worked out on paper. The text has twenty words, and an element is (type, first word, word after the last)."""

import json

import pytest

from claimgraph.evaluate_metric.checking import ScoringError
from claimgraph.evaluate_metric.scoring import Scorer
from support import counts, graph

TEXT = " ".join(f"w{number:02}" for number in range(20))


def essay(*elements):
    spans = [{"type": name, "start": 4 * first, "end": 4 * stop - 1} for name, first, stop in elements]
    return {"text": TEXT, "elements": spans}


def scored(predicted, gold, **options):
    return Scorer("feedback-prize")([essay(*predicted)], [essay(*gold)], **options)["element"]


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"),
    [
        ([("Claim", 0, 4)], [("Claim", 2, 6)], (1, 0, 0)),  # exactly half of each
        ([("Claim", 0, 4)], [("Claim", 2, 7)], (0, 1, 1)),  # two fifths of the gold
        ([("Claim", 0, 9)], [("Claim", 0, 4)], (0, 1, 1)),  # four ninths of the prediction
        ([("Lead", 0, 4)], [("Claim", 0, 4)], (0, 1, 1)),
        ([("Claim", 0, 4), ("Claim", 4, 8)], [("Claim", 0, 8)], (1, 1, 0)),  # the gold matches once
        ([("Claim", 0, 8)], [("Claim", 0, 4), ("Claim", 4, 8)], (1, 0, 1)),  # and so does the prediction
        ([], [("Claim", 0, 4)], (0, 0, 1)),
    ],
)
def test_a_match_shares_at_least_half_of_each(predicted, gold, expected):
    assert counts(scored(predicted, gold)) == expected


def test_the_greatest_overlap_is_matched_first():
    """0-4 takes the gold 0-4, though with 2-6 it would have left that one to 0-2."""
    assert counts(scored([("Claim", 0, 2), ("Claim", 0, 4)], [("Claim", 0, 4), ("Claim", 2, 6)])) == (1, 1, 1)


def test_words_are_split_at_white_space_alone():
    """`a-b-c-d e` is two words, and they share one. Split at hyphens too, they would share one of eight."""
    predicted, gold = ({"text": "a-b-c-d e", "elements": [{"type": "Lead", "start": at, "end": 9}]} for at in (8, 0))
    assert counts(Scorer("feedback-prize")([predicted], [gold])["element"]) == (1, 0, 0)


def test_the_score_is_the_mean_of_the_classes_with_an_interval():
    gold = [("Lead", 0, 2), ("Claim", 2, 4), ("Claim", 4, 6), ("Rebuttal", 6, 9)]
    scores = scored(gold[:2], gold, intervals=True)
    assert {name: own["f1"] for name, own in scores["per_class"].items()} == {"Lead": 1, "Claim": 2 / 3, "Rebuttal": 0}
    assert [scores["macro_f1"], *scores["intervals"]["macro_f1"]] == pytest.approx([5 / 9] * 3)


def test_a_side_without_elements_is_named():
    plain = graph("[M w00]") | {"text": TEXT}
    with pytest.raises(ScoringError, match="the prediction has no elements"):
        Scorer("feedback-prize")([plain], [essay(("Lead", 0, 2))])
    with pytest.raises(ScoringError, match="the gold has no elements"):
        Scorer("feedback-prize")([essay(("Lead", 0, 2))], [plain])


def test_score_chooses_it_for_gold_with_only_elements(cli, tmp_path):
    (tmp_path / "gold.json").write_text(json.dumps(essay(("Lead", 0, 2), ("Position", 2, 9))))
    (tmp_path / "ours.json").write_text(json.dumps(essay(("Position", 3, 9))))
    result = cli("score", tmp_path / "ours.json", tmp_path / "gold.json", "--json", "--html", tmp_path / "page.html")
    scores = json.loads(result.out)
    assert (scores["protocol"], scores["element"]["macro_f1"]) == ("feedback-prize", 0.5)
    assert "Lead" in (tmp_path / "page.html").read_text()

import unicodedata

import pytest

import claimgraph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.processing_words import split_words
from support import ESSAY, ROOT, sample_graphs


def argument(parsed):
    components = [([word.form for word in split_words(c.text)], c.type, c.stance) for c in parsed.components]
    return components, [(r.source, r.target, r.type) for r in parsed.relations]


def test_small_finds_most_of_the_sample_essays_arguments():
    essays = sample_graphs("validation")
    scores = Scorer()([claimgraph.parse(essay["text"]) for essay in essays], essays)
    assert scores["component_100"]["f1"] > 0.65
    assert scores["relation_100"]["f1"] > 0.4


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n\t").replace(". ", ".\u00a0 "),
        lambda text: unicodedata.normalize("NFD", text).replace("'", "’").replace("ty", "\u00adty"),
    ],
)
def test_typography_does_not_change_the_argument(retype):
    text = ESSAY + "That is a café owner's view.\n"
    assert argument(claimgraph.parse(retype(text))) == argument(claimgraph.parse(text))


def test_small_finds_the_thesis_and_the_elements_of_a_school_essay():
    parsed = claimgraph.parse((ROOT / "examples" / "school-essay.txt").read_text(encoding="utf-8"))
    assert [element.type for element in parsed.elements] == [
        "Lead", "Position", "Claim", "Evidence", "Counterclaim", "Rebuttal", "Concluding Statement",
    ]  # fmt: skip
    row = parsed.summary()
    assert "start an hour later" in row["thesis"] and row["counter_argument_found"] and row["answer_found"]


def test_a_first_line_that_is_a_sentence_is_found_as_the_thesis():
    first = "Schools should start an hour later."
    text = f"{first}\nTeenagers learn less when they are tired, as tests show.\nSo a later start would help everyone."
    assert claimgraph.parse(text).summary()["thesis"] == first

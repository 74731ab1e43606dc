import unicodedata

import pytest

import claimgraph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.processing_words import split_words
from support import ESSAY, sample_graphs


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

import pytest

from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.formats.reading import read_annotations
from support import counts


@pytest.fixture(scope="module")
def conll(corpus_folder):
    return [read_annotations(corpus_folder("aaec-conll") / f"test.{name}.conll") for name in ("blcc", "gold")]


@pytest.mark.parametrize(
    ("protocol", "measure", "expected"),
    [
        ("eger", "component_100", (768, 395, 498)),
        ("eger", "component_50", (844, 319, 422)),
        ("eger", "relation_100", (423, 740, 843)),
        ("eger", "relation_50", (482, 681, 784)),
        ("morio", "component_100", (746, 417, 520)),
        ("morio", "relation_100", (238, 354, 571)),
    ],
)
def test_published_output_gets_the_counts_of_independent_scorers(conll, protocol, measure, expected):
    assert counts(Scorer(protocol)(*conll)[measure]) == expected


def test_the_raw_test_essays_agree_with_their_conll_form(conll, aaec):
    assert counts(Scorer()(aaec["test"], conll[1])["relation_100"]) == (1266, 0, 0)

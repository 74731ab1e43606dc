import numpy as np
import pytest

from claimgraph.evaluate_metric.counts import paired_test
from claimgraph.evaluate_metric.scoring import Scorer
from support import graph

RIGHT, WRONG = graph("[M a] b"), graph("a [M b]")


def test_an_interval_is_that_of_a_proportion_of_essays():
    scores = Scorer()([RIGHT] * 70 + [WRONG] * 30, [RIGHT] * 100, intervals=True)["component_100"]
    assert scores["intervals"]["f1"] == pytest.approx([0.61, 0.79], abs=0.011)  # quantiles of Binomial(100, 0.7)
    assert scores["per_class"]["MajorClaim"]["intervals"]["recall"] == scores["intervals"]["f1"]


def test_essays_are_resampled_and_not_their_components():
    right, wrong = graph("[M a] b " * 20), graph("a [M b] " * 20)
    assert Scorer()([right, wrong], [right] * 2, intervals=True)["component_100"]["intervals"]["f1"] == [0, 1]


def test_a_system_does_not_differ_from_itself():
    scores = Scorer()([RIGHT, WRONG], [RIGHT] * 2, baseline=[RIGHT, WRONG])
    assert scores["component_100"]["versus_baseline"]["f1"] == {"difference": 0, "interval": [0, 0], "p_value": 1}


def test_the_p_value_is_that_of_the_exact_sign_test():
    scores = Scorer()([RIGHT] * 10, [RIGHT] * 10, baseline=[WRONG] * 5 + [RIGHT] * 5)
    test = scores["component_100"]["versus_baseline"]["f1"]
    assert test["difference"] == 0.5
    assert test["p_value"] == pytest.approx(2 / 2**5, abs=0.01)


def test_equal_systems_are_called_different_about_one_time_in_twenty():
    random = np.random.default_rng(0)

    def system():
        return [{"m": {"c": (tp, 10 - tp, 10 - tp)}} for tp in random.binomial(10, 0.7, 40)]

    alarms = sum(paired_test(system(), system(), "m", 400)["f1"]["p_value"] < 0.05 for _ in range(300))
    assert 5 <= alarms <= 25

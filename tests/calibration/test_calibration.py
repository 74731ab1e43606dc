import json
import shutil

import numpy as np
import pytest

import claimgraph
from card import calibration_error
from claimgraph import Graph
from claimgraph.calibration import verdicts
from claimgraph.calibration.arguments import fit_argument
from claimgraph.calibration.checkpoint import calibrate, fit
from claimgraph.calibration.graphs import outcomes, platt_scaling
from claimgraph.dataset_script.other_writing import Source
from claimgraph.inference.backends import Backend
from claimgraph.model_code.decoding_verdicts import Verdict
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from support import ROOT, SAMPLES, sample_graphs, school_essay, school_parser, structure

FROZEN = ROOT / "tests" / "frozen"
SCHOOL = school_essay(
    "[Lead Have you slept?] [Position We should start later.]\n"
    "[Counterclaim Some say that it costs a lot.] [Rebuttal But the buses are free.]"
)


def test_platt_scaling_finds_the_slope_and_offset_behind_the_outcomes():
    generator = np.random.default_rng(0)
    logits = generator.uniform(-6, 6, 20000)
    scores, truths = 1 / (1 + np.exp(-logits)), 1 / (1 + np.exp(-(0.5 * logits - 1)))
    right = generator.random(len(logits)) < truths
    assert platt_scaling(list(zip(scores, right, strict=True))) == pytest.approx([0.5, -1], abs=0.05)
    assert calibration_error(list(zip(truths, right, strict=True))) < 0.01
    assert calibration_error([(0.9, True), (0.9, False), (0.2, False), (0.2, False)]) == pytest.approx(0.3)


def test_a_verdicts_thresholds_keep_their_aims_on_other_essays():
    generator = np.random.default_rng(0)
    probabilities = generator.random((2, 5000))
    truths = generator.random(probabilities.shape) < probabilities
    no, guess, yes = verdicts._thresholds(probabilities[0], truths[0], 0.8, 0.9)
    assert no < guess < yes
    assert truths[1][probabilities[1] >= yes].mean() == pytest.approx(0.8, abs=0.03)
    assert truths[1][probabilities[1] < no].mean() == pytest.approx(0.1, abs=0.02)


def test_the_threshold_of_abstention_spares_the_source_of_arguments_that_is_hardest_to_tell():
    def source(argues, sign):
        texts = [Graph(text=f"{sign + number / 100:.2f}") for number in range(50)]
        return Source("", argues, texts, texts)

    def signs_of(texts):
        return np.array([[float(text), 1] for text in texts])

    fitted = fit_argument([source(False, -2), source(False, 0), source(True, -0.5), source(True, 3)], signs_of)
    said = [Verdict.of(signs, fitted) for signs in signs_of(["-1.8", "-0.4", "3.2"])]
    assert [verdict.word(verdict.is_likely) for verdict in said] == ["no", "unsure", "yes"]


def test_signs_that_tell_nothing_give_no_sure_verdict():
    generator = np.random.default_rng(0)
    no, _, yes = verdicts._thresholds(generator.uniform(0.4, 0.6, 500), generator.random(500) < 0.5, 0.8, 0.9)
    assert no < 0.4 and yes > 0.6


@pytest.mark.parametrize(
    ("model", "flags", "cause"),
    [
        ("tagger-v1", [SAMPLES], "is a claimgraph-tagger"),
        ("parser-v1", ["school"], "no gold"),
        ("parser-v1", [SAMPLES, "--other-writing", "school"], "has no .jsonl file"),
        ("parser-v1", ["missing"], "no corpus 'missing'"),
    ],
)
def test_what_cannot_be_calibrated_is_refused(cli, model, flags, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "school").mkdir()
    (tmp_path / "school" / "validation.json").write_text(json.dumps([SCHOOL]))
    result = cli("calibrate", shutil.copytree(FROZEN / model, tmp_path / model), *flags)
    assert result.code and cause in result.err


def test_calibration_changes_scores_alone_and_makes_their_mean_the_accuracy(tmp_path):
    checkpoint = shutil.copytree(FROZEN / "parser-v1", tmp_path / "parser")
    essays = list(map(Graph.from_dict, sample_graphs("validation")))
    before = claimgraph.load(checkpoint)(essay.text for essay in essays)
    calibrate(checkpoint, [str(SAMPLES)])
    after = claimgraph.load(checkpoint)(essay.text for essay in essays)
    assert list(map(structure, after)) == list(map(structure, before))
    for items in outcomes(after, essays).values():
        mean_score, accuracy = np.mean(items, axis=0)
        assert mean_score == pytest.approx(accuracy, abs=0.02)


def test_calibration_keeps_only_the_types_that_are_ever_right_and_no_verdict_on_few_essays(tiny_encoder):
    model, tokenizer = school_parser(tiny_encoder())
    model.elements.begin_head.bias.data.fill_(-1)
    model.config.calibration = fit(Backend(model.predictor(tokenizer)), [Graph.from_dict(SCHOOL)] * 20)
    assert list(model.config.calibration["elements"]) == SCHOOL_ELEMENTS and not model.config.calibration["verdicts"]
    found = {element.type for element in claimgraph.Parser(model.predictor(tokenizer))(SCHOOL["text"]).elements}
    assert found and found <= {element["type"] for element in SCHOOL["elements"]}

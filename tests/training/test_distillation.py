"""What goes into the bundled parsers besides AAEC: augmentation, an ensemble's labels, and calibration."""

import json
import random
import shutil

import numpy as np
import pytest

import claimgraph
from claimgraph import ClaimgraphError, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import Example
from claimgraph.training.augmentation import TrainingSet
from claimgraph.training.calibration import calibrate, outcomes, platt_scaling
from claimgraph.training.distillation import ensemble, write_labelled
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train
from score_calibration import calibration_error
from support import ESSAY, ROOT, SAMPLES, graph, sample_graphs, structure

FROZEN = ROOT / "tests" / "frozen"


def augmented(markup, recipe, **settings):
    data = graph(markup)
    random.seed(0)
    return TrainingSet(
        [Example(Document.from_text(data["text"]), Graph.from_dict(data))], [], load_recipe(recipe, settings)
    )[0]


def test_dropping_the_thesis_cuts_its_sentences_and_keeps_the_other_components(tiny_recipe):
    example = augmented("Tea\n\nI say [M drink it].\nWell, [C+ it calms]. So [M do].", tiny_recipe, drop_thesis=1)
    words = [word.form for word in example.document.words]
    assert (" ".join(words), example.document.paragraphs) == ("Tea Well , it calms .", [range(1, 6)])
    assert example.gold_spans() == {1: range(3, 5)}


def test_misspelling_changes_forms_and_no_span(tiny_recipe):
    example = augmented("So [C+ water calms].", tiny_recipe, misspell=1)
    assert [word.form in ("So", "water", "calms", ".") for word in example.document.words] == [True, False, False, True]
    assert example.gold_spans() == {0: range(1, 3)}


def test_an_ensemble_of_twins_is_their_model_and_one_of_others_is_neither():
    tiny, small = (structure(claimgraph.load(model)(ESSAY)) for model in (FROZEN / "parser-v1", "small"))
    assert structure(ensemble([FROZEN / "parser-v1"] * 2)(ESSAY)) == tiny
    assert structure(ensemble([FROZEN / "parser-v1", "small"])([ESSAY, ""])[0]) != tiny != small
    assert ensemble(["small", FROZEN / "parser-v1"])(ESSAY).elements == claimgraph.parse(ESSAY).elements != ()
    with pytest.raises(ClaimgraphError, match="one scheme"):
        ensemble([FROZEN / "parser-v1", FROZEN / "tagger-v1"])


def test_labelled_essays_join_each_epoch_and_pass_on_their_terms(tiny_recipe, tmp_path):
    write_labelled(str(SAMPLES), tmp_path / "labelled", [FROZEN / "parser-v1"])
    recipe = load_recipe(tiny_recipe, {"extra_corpus": str(tmp_path / "labelled"), "extra_per_epoch": 4})
    assert train(recipe)["training_documents"] == 18 + 4
    [_, extra] = json.loads((tmp_path / "run" / "config.json").read_bytes())["trained_on"]
    assert extra["credit"].endswith("model-labelled graphs")


def test_an_essay_in_which_the_teacher_finds_no_thesis_is_left_out_and_counted(tmp_path):
    (tmp_path / "texts").mkdir()
    rows = [Graph(id="essay", text=ESSAY), Graph(id="greeting", text="Hello.")]
    (tmp_path / "texts" / "train.jsonl").write_text("".join(json.dumps(row.to_dict()) + "\n" for row in rows))
    assert write_labelled(str(tmp_path / "texts"), tmp_path / "labelled", ["small"]) == 1
    assert claimgraph.load_corpus(str(tmp_path / "labelled"))["train"]["id"][:] == ["essay"]


def test_the_parts_of_a_corpus_hold_each_essay_once(tmp_path):
    def labelled(*part):
        out = tmp_path / "-".join(["labelled", *map(str, part)])
        write_labelled(str(SAMPLES), out, [FROZEN / "parser-v1"], *part)
        return claimgraph.load_corpus(str(out))["train"]["id"][:]

    assert sorted(labelled(1, 2) + labelled(2, 2)) == sorted(labelled())
    for part in (0, 3):
        with pytest.raises(ClaimgraphError, match=f"no part {part} of 2"):
            labelled(part, 2)


def test_platt_scaling_finds_the_slope_and_offset_behind_the_outcomes():
    generator = np.random.default_rng(0)
    logits = generator.uniform(-6, 6, 20000)
    scores, truths = 1 / (1 + np.exp(-logits)), 1 / (1 + np.exp(-(0.5 * logits - 1)))
    right = generator.random(len(logits)) < truths
    assert platt_scaling(list(zip(scores, right, strict=True))) == pytest.approx([0.5, -1], abs=0.05)
    assert calibration_error(list(zip(truths, right, strict=True))) < 0.01
    assert calibration_error([(0.9, True), (0.9, False), (0.2, False), (0.2, False)]) == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("model", "gold", "cause"),
    [("tagger-v1", {}, "is a claimgraph-tagger"), ("parser-v1", {"components": []}, "no gold")],
)
def test_what_cannot_be_calibrated_is_refused(model, gold, cause, tmp_path):
    with pytest.raises(ClaimgraphError, match=cause):
        calibrate(shutil.copytree(FROZEN / model, tmp_path / model), [essay | gold for essay in sample_graphs()])


def test_calibration_changes_scores_alone_and_makes_their_mean_the_accuracy(tmp_path):
    checkpoint, essays = shutil.copytree(FROZEN / "parser-v1", tmp_path / "parser"), sample_graphs()
    before = claimgraph.load(checkpoint)(essay["text"] for essay in essays)
    calibrate(checkpoint, essays)
    after = claimgraph.load(checkpoint)(essay["text"] for essay in essays)
    assert list(map(structure, after)) == list(map(structure, before))
    for items in outcomes(after, essays).values():
        mean_score, accuracy = np.mean(items, axis=0)
        assert mean_score == pytest.approx(accuracy, abs=0.02)

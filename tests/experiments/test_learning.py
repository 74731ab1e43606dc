"""`claimgraph learn`."""

import json
import random

import pytest

from claimgraph.experiments.learning import split, verdict
from claimgraph.ids import text_digest
from claimgraph.model_code.decoding_elements import UNCALIBRATED
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from support import ESSAY, school_essay, school_parser


def corrected_essay(number):
    """Three sentences of other words each time, and always marked alike."""
    words = random.Random(number).sample([word for word in ESSAY.split() if word.isalpha()], 15)
    lead, thesis, evidence = (" ".join(words[start : start + 5]) for start in (0, 5, 10))
    return school_essay(f"[Lead Well {lead}.] [Position I think {thesis}.] [Evidence So {evidence}.]", str(number))


def corrections(folder, count):
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.json").write_text(json.dumps(corrected_essay(number)))
    return folder


def test_a_model_learns_from_corrections_and_is_tested_on_essays_that_it_did_not_see(cli, tiny_encoder, tmp_path):
    model, tokenizer = school_parser(tiny_encoder())
    model.config.calibration = {"elements": {"Lead": UNCALIBRATED}}
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "old")
    new, flags = tmp_path / "new", ["--learning_rate", "1e-2", "--head_learning_rate", "1e-2", "--bf16", "false"]
    result = cli("learn", corrections(tmp_path / "corrections", 30), "--model", tmp_path / "old", "-o", new, *flags)
    assert "on 10 essays that were held out" in result.out and "The new model is better" in result.out
    comparison, config = (json.loads((new / name).read_bytes()) for name in ("comparison.json", "config.json"))
    assert len(comparison["trained_on"]) == 20 and comparison["scores"]["All passages"]["interval"][0] > 0
    assert (config["calibration"], config["scheme"]["element_types"]) == (model.config.calibration, SCHOOL_ELEMENTS)


def test_drafts_stay_on_one_side_and_what_the_parent_trained_on_is_never_held_out():
    essays = [corrected_essay(number) for number in range(12)]
    drafts = [essay | {"text": essay["text"] + " The end."} for essay in essays]
    training, held_out = split([*essays, *drafts], {text_digest(essay["text"]) for essay in essays[:8]})
    assert (len(training), sorted(int(row["id"]) for row in held_out)) == (16, [8, 8, 9, 9, 10, 10, 11, 11])


@pytest.mark.parametrize(
    ("interval", "p_value", "essays", "expected"),
    [
        ([0.1, 0.3], 0.01, 9, "too few"),
        ([-0.1, 0.3], 0.04, 50, "unclear"),
        ([0.01, 0.3], 0.12, 10, "unclear"),
        ([-0.3, -0.1], 0.01, 10, "worse"),
    ],
)
def test_a_verdict_needs_enough_essays_and_a_clear_difference(interval, p_value, essays, expected):
    assert verdict({"difference": sum(interval) / 2, "interval": interval, "p_value": p_value}, essays) == expected


def test_learn_refuses_two_essays_a_missing_folder_and_an_output_among_the_corrections(cli, tmp_path):
    folder = corrections(tmp_path / "corrections", 2)
    assert "too few essays to tell" in cli("learn", folder, "-o", tmp_path / "new").err
    assert "does not exist" in cli("learn", tmp_path / "none", "-o", tmp_path / "new").err
    assert "only for corrections" in cli("learn", folder, "-o", folder / "new").err
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["0.json", "1.json", "corrections"]

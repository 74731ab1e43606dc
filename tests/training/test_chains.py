"""`make base` and `make small`, from an encoder to a calibrated bundle with its card's figures, on tiny settings."""

import json
import os
import shlex
import subprocess

import pytest

import card
import claimgraph
from claimgraph.checkpoints.bundles import unpacked
from claimgraph.checkpoints.folders import read_config
from support import ROOT, graph, school_essay

ESSAY = (
    "[Position We should plant {0}.]\n[Claim They give us shade.] [Evidence Our street is cool in summer.]\n"
    "[Counterclaim Some say that {0} cost a lot.] [Rebuttal But seeds are free.]"
)
LINKED = "I say that [M we should plant {0}].\nWell, [C+ they are cheap], as [P+1 seeds are free]."
STORY = "Last night my aunt drove home past the {0}. Then she fell asleep."
PLANTS = {"train": ["trees", "oaks", "elms"], "validation": ["limes"], "test": ["pines"]}


def write_corpora(folder):
    for name, make in {
        "school": lambda x: school_essay(ESSAY.format(x), x),
        "graphs": lambda x: graph(LINKED.format(x), x),
    }.items():
        (folder / name).mkdir()
        for split, plants in PLANTS.items():
            (folder / name / f"{split}.json").write_text(json.dumps(list(map(make, plants))))
    (folder / "writing").mkdir()
    rows = [{"text": STORY.format(x), "split": split, "argues": False} for split, own in PLANTS.items() for x in own]
    (folder / "writing" / "stories.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def commands(program, target, **variables):
    """What make would run. They run in this process, which has imported torch already."""
    settings = [f"{name}={value}" for name, value in variables.items()]
    arguments = [program("make"), "--dry-run", "--no-print-directory", "--old-file=install", target, *settings]
    alone = os.environ | {"MAKEFLAGS": ""}  # without the flags of a make that runs the tests
    return map(
        shlex.split, subprocess.check_output(arguments, cwd=ROOT, env=alone, text=True).replace("\\\n", "").splitlines()
    )


def test_both_chains_run_from_the_encoder_to_the_card(cli, program, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("claimgraph.inference.onnx_backend.WEIGHTS", tmp_path / "weights")  # so their exports serve
    monkeypatch.setattr(card, "parsed", lambda model, texts: claimgraph.load(model)(texts))
    write_corpora(tmp_path)
    places = {name.upper(): tmp_path / name for name in ("school", "graphs", "writing", "runs", "weights")}
    flags = f"--encoder {tiny_encoder()} --encoder_revision null --corpus {places['GRAPHS']} --bf16 false"
    flags += f" --other_writing {places['WRITING']} --extra_per_epoch 3 --other_per_epoch 4 --num_train_epochs 60"
    flags += " --learning_rate 1e-2 --head_learning_rate 4e-3 --eval_steps 1000 --save_strategy no --drop_thesis 0"
    flags += " --per_device_train_batch_size 18 --adapter_int8 false"
    own = {"base": f"--extra_corpus {places['SCHOOL']} --adapter_rank 4", "small": "--feed_forward_width 32"}
    teacher = None
    for model in ("base", "small"):
        variables = {
            "FLAGS": f"{flags} {own[model]}",
            "ARGUMENTS": places["GRAPHS"],
            "SHORT": places["GRAPHS"],
            "TEACHER": teacher,
        }
        for program_, *arguments in commands(program, model, **places, **variables):
            if program_.endswith("python"):
                card.main(*arguments[1:])
            else:
                result = cli(*arguments)
                assert result.code == 0, result.err
        teacher = unpacked(bundle := places["WEIGHTS"] / model)
        essay, story = claimgraph.load(teacher)([school_essay(ESSAY.format("pines"))["text"], STORY.format("pines")])
        assert essay.summary()["thesis"].startswith("We should plant pines") and essay.verdicts["argument"] != "no"
        assert story.verdicts["argument"] != "yes"
        assert "| The summary's thesis is the Position | 100.0" in (bundle / "README.md").read_text(encoding="utf-8")
        assert read_config(bundle)["trained_on"][-1]["name"] == "writing"


@pytest.mark.parametrize("model", ["base", "small"])
def test_a_chains_encoder_is_pinned(model):
    assert "\nencoder_revision: " in (ROOT / "recipes" / f"{model}.yaml").read_text(encoding="utf-8")

import json
import shutil
import subprocess
import sys
import time

import pytest
from safetensors.numpy import load_file

import claimgraph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train
from claimgraph.training.run_folder import RunFolder
from support import ESSAY, ROOT, SAMPLES, sample_graphs


@pytest.mark.parametrize("structured", [False, True])
def test_the_parser_learns_and_the_best_epoch_is_the_one_kept(tiny_recipe, tmp_path, structured):
    few = sample_graphs()[:2]
    settings = {"num_train_epochs": 60, "per_device_train_batch_size": 1, "window": 128, "structured_loss": structured}
    recipe = load_recipe(tiny_recipe, settings)
    results = train(
        recipe.model_copy(
            update={"eval_strategy": "steps", "save_strategy": "steps", "eval_steps": 20, "save_steps": 20}
        ),
        (few, few),
    )
    best = max(results["validation_f1"], key=lambda epoch: epoch["component_100"] + epoch["relation_100"])
    assert results["kept"] == best
    assert best["component_100"] > 0.7 and best["relation_100"] > 0.6
    scores = Scorer()(claimgraph.load(tmp_path / "run", backend="torch")([essay["text"] for essay in few]), few)
    assert scores["relation_100"]["f1"] == best["relation_100"]
    assert {path.suffix for path in (tmp_path / "run").iterdir()} == {".py", ".json", ".yaml", ".md", ".safetensors"}


def test_training_stops_early_and_goes_back_to_the_best_weights(tiny_recipe, tmp_path):
    unlabelled = [{**essay, "components": [], "relations": []} for essay in sample_graphs()[:1]]
    overrides = {"model_type": "claimgraph-tagger", "lr_scheduler_type": "constant"}
    patient = load_recipe(tiny_recipe, overrides | {"num_train_epochs": 9, "early_stopping_patience": 2})
    results = train(patient, (sample_graphs()[:2], unlabelled))  # scores 0 in every epoch, so the first is best
    assert (len(results["validation_f1"]), results["kept"]["epoch"]) == (3, 1)
    train(
        load_recipe(tiny_recipe, overrides | {"output_dir": str(tmp_path / "one")}), (sample_graphs()[:2], unlabelled)
    )
    assert (tmp_path / "run" / "model.safetensors").read_bytes() == (
        tmp_path / "one" / "model.safetensors"
    ).read_bytes()


def test_a_killed_run_resumes_to_the_same_model(tiny_recipe, tmp_path, cli):
    flags = ["--num_train_epochs", "6", "--drop_title", "0.5", "--train_sampling_strategy", "group_by_length"]
    with subprocess.Popen([sys.executable, ROOT / "train.py", tiny_recipe, *flags]) as process:
        while not (tmp_path / "run" / "checkpoint-6" / "trainer_state.json").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    (tmp_path / "run" / "checkpoint-99").mkdir()  # as if the kill had come while it was being saved

    resumed = cli("train", tiny_recipe, *flags)
    assert resumed.code == 0 and "Resuming from" in resumed.err
    assert cli("train", tiny_recipe, *flags, "--output_dir", tmp_path / "whole").code == 0
    for name in ("results.json", "model.safetensors"):
        assert (tmp_path / "run" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


@pytest.mark.parametrize("name", ["trainer_state.json", "model.safetensors", "optimizer.pt", "rng_state.pth"])
def test_a_checkpoint_with_a_cut_file_is_passed_over(tiny_recipe, tmp_path, monkeypatch, name):
    monkeypatch.setattr(RunFolder, "remove_checkpoints", lambda _: None)
    recipe = load_recipe(tiny_recipe, {"num_train_epochs": 2})
    train(recipe, (sample_graphs()[:1], sample_graphs()[:1]))
    folder = RunFolder(recipe, [])
    assert folder.last_checkpoint(1) == tmp_path / "run" / "checkpoint-2"
    cut = tmp_path / "run" / "checkpoint-2" / name
    cut.write_bytes(cut.read_bytes()[:-100])
    assert folder.last_checkpoint(1) == tmp_path / "run" / "checkpoint-1"
    folder.begin()
    assert [path.name for path in (tmp_path / "run").glob("checkpoint-*")] == ["checkpoint-1"]


def test_a_finished_run_is_neither_repeated_nor_overwritten(tiny_recipe, cli):
    first = cli("train", tiny_recipe)
    assert first.out.startswith("The model is in") and "100%" in first.err
    again = cli("train", tiny_recipe)
    assert (again.code, again.out) == (0, first.out) and "already holds" in again.err
    changed = cli("train", tiny_recipe, "--seed", "1")
    assert changed.code == 1 and "seed was 0, and is now 1" in changed.err


@pytest.mark.parametrize("name", ["config.json", "recipe.yaml"])
def test_a_folder_of_other_files_is_left_alone(tiny_recipe, tmp_path, cli, name):
    (tmp_path / "mine").mkdir()
    shutil.copy(tiny_recipe, tmp_path / "mine" / name)
    assert "not empty" in cli("train", tiny_recipe, "--output_dir", tmp_path / "mine").err


def test_a_run_on_other_essays_is_not_taken_for_finished(tiny_recipe):
    essays, recipe = (
        sample_graphs(),
        load_recipe(tiny_recipe, {"eval_strategy": "no", "activation_checkpointing": True}),
    )
    assert train(recipe, (essays[:2], essays[:1]))["kept"] is None
    with pytest.raises(claimgraph.ClaimgraphError, match="the essays have changed"):
        train(recipe, (essays[:3], essays[:1]))


def test_a_missing_encoder_is_named(tiny_recipe, tmp_path, cli):
    result = cli("train", tiny_recipe, "--encoder", tmp_path / "nowhere")
    assert result.code == 1 and "nowhere could not be loaded" in result.err


@pytest.mark.parametrize(
    ("family", "flags", "types"),
    [
        ("roberta", "--level essay --shuffling open --shuffling_percent 50", {"MajorClaim", "Claim", "Premise"}),
        ("bert", "--level sentence --labels 3 --freeze_word_embeddings", {"Argument"}),
    ],
)
def test_a_tagger_trains_and_gives_components_only(tiny_recipe, tiny_encoder, tmp_path, cli, family, flags, types):
    tagger = ["--model_type", "claimgraph-tagger", "--encoder", tiny_encoder(family)]
    assert cli("train", tiny_recipe, *tagger, *flags.split()).code == 0
    parsed = claimgraph.load(tmp_path / "run", backend="torch")(ESSAY, spans=[(60, 90)])
    assert parsed.components[0].type in types
    assert (parsed.components[0].stance, parsed.relations) == (None, ())
    name = "embeddings.word_embeddings.weight"
    before, after = load_file(tiny_encoder(family) / "model.safetensors"), load_file(tmp_path / "run/model.safetensors")
    assert (before[name] == after[f"encoder.{name}"]).all() == ("--freeze_word_embeddings" in flags)


@pytest.mark.parametrize(
    ("family", "name"), [("bert", "attention_probs_dropout_prob"), ("modernbert", "attention_dropout")]
)
def test_attention_dropout_reaches_the_encoder(tiny_recipe, tiny_encoder, tmp_path, family, name):
    train(load_recipe(tiny_recipe, {"encoder": str(tiny_encoder(family)), "attention_dropout": 0.25}))
    assert json.loads((tmp_path / "run/config.json").read_text())["encoder_config"][name] == 0.25


def test_only_the_training_split_is_shuffled(tiny_recipe, monkeypatch):
    from claimgraph.training.trainer import GraphTrainer

    seen = []
    monkeypatch.setattr(GraphTrainer, "train", lambda trainer, **_: seen.append(trainer))
    train(load_recipe(tiny_recipe, {"shuffling": "closed", "shuffling_percent": 50}))
    corpus = claimgraph.load_corpus(SAMPLES)
    assert seen[0].eval_dataset == corpus["validation"].to_list()
    origins = [example.graph.id.removesuffix("-shuffled-1") for example in seen[0].train_dataset]
    assert (len(origins), set(origins)) == (27, set(corpus["train"]["id"]))

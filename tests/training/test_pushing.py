import logging

import pytest

import claimgraph
from stand_in_hub import DROP, READ_TOKEN, TOKEN, Repo
from support import ESSAY, ROOT, structure

PUSH = ["--num_train_epochs", 2, "--push_to_hub", "--hub_model_id", "lab/trained"]

EACH_REVISION = """
from transformers import pipeline

graphs = [pipeline("argument-mining", model=source, revision=sha, trust_remote_code=True)(text) for sha in revisions]
"""


def messages(hub):
    return [commit.message for commit in hub.repos["model", "lab/trained"].commits[1:]]


@pytest.mark.parametrize("model_type", ["claimgraph-parser", "claimgraph-tagger", "claimgraph-edu-ap"])
def test_every_pushed_checkpoint_loads_with_transformers_alone(
    tiny_recipe, segmenter_folder, tmp_path, hub, cli, stranger, monkeypatch, caplog, model_type
):
    monkeypatch.setattr("claimgraph.training.run_folder.RunFolder.remove_checkpoints", lambda _: None)
    flags = ["--segmenter", segmenter_folder] if model_type == "claimgraph-edu-ap" else []
    with caplog.at_level(logging.DEBUG):
        result = cli("train", tiny_recipe, *PUSH, "--hub_private_repo", "false", "--model_type", model_type, *flags)
    assert result.code == 0 and f"Pushed the model to {hub.url}/lab/trained" in result.err
    assert messages(hub) == ["Checkpoint at step 3", "Checkpoint at step 6", "Final model"]

    commits = hub.repos["model", "lab/trained"].commits[1:]
    folders = [tmp_path / "run" / name for name in ("checkpoint-3", "checkpoint-6", ".")]
    graphs = stranger(EACH_REVISION, "graphs", source="lab/trained", revisions=[c.sha for c in commits], text=ESSAY)
    for commit, folder, graph in zip(commits, folders, graphs, strict=True):
        assert commit.files["model.safetensors"] == (folder / "model.safetensors").read_bytes()
        assert structure(graph) == structure(claimgraph.load(folder, backend="torch")(ESSAY))
        assert stranger(EACH_REVISION, "graphs", source=folder, revisions=[None], text=ESSAY) == [graph]
        card = commit.files["README.md"].decode()
        assert "model-index:" in card and 'source = "lab/trained"\n' in card
        assert ("had not finished" in card) == (commit is not commits[-1])
    assert {name.split(".")[-1] for name in commits[-1].files} == {"py", "json", "md", "safetensors"}

    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(TOKEN.encode() in content for content in [*written, *commits[-1].files.values()])
    assert TOKEN not in result.out + result.err + caplog.text


def test_a_refused_token_stops_the_run_before_it_trains(tiny_recipe, tmp_path, hub, cli):
    hub.faults["create"] = [401]
    result = cli("train", tiny_recipe, *PUSH)
    assert result.code == 1 and "answered 401" in result.err
    assert not (tmp_path / "run").exists()


def test_a_token_that_can_only_read_stops_the_run_before_it_trains(tiny_recipe, tmp_path, hub, cli, monkeypatch):
    hub.repos["model", "lab/trained"] = Repo(private=True)
    monkeypatch.setenv("HF_TOKEN", READ_TOKEN)
    result = cli("train", tiny_recipe, *PUSH)
    assert result.code == 1 and "answered 403" in result.err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("fault", [429, DROP])
def test_failed_uploads_give_exit_1_and_a_model_that_the_same_command_pushes(tiny_recipe, tmp_path, hub, cli, fault):
    hub.faults["commit"] = [fault] * 99
    result = cli("train", tiny_recipe, *PUSH)
    assert result.code == 1 and result.err.count("Training goes on") == 2
    assert "The model is whole in" in result.err and messages(hub) == []
    assert claimgraph.load(tmp_path / "run", backend="torch")(ESSAY).text == ESSAY

    hub.faults.clear()
    result = cli("train", tiny_recipe, *PUSH)
    assert result.code == 0 and "already holds" in result.err and messages(hub) == ["Final model"]


def test_one_failed_checkpoint_is_not_forgotten(tiny_recipe, hub, cli):
    hub.faults["commit"] = [403]
    result = cli("train", tiny_recipe, *PUSH)
    assert result.code == 1 and "were not pushed: 3." in result.err
    assert messages(hub) == ["Checkpoint at step 6", "Final model"]


def test_a_run_can_push_only_its_end_and_is_named_after_its_folder(tiny_recipe, tmp_path, hub, cli):
    flags = ["--push_to_hub", "--hub_strategy", "end", "--output_dir", tmp_path / "trained"]
    assert cli("train", tiny_recipe, *flags).code == 0
    assert messages(hub) == ["Final model"] and hub.repos["model", "lab/trained"].private


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--hub_strategy", "checkpoint"], "would publish Trainer's pickles"),
        (["--hub_revision", "draft"], "pushes to the main branch"),
        (["--hub_token", TOKEN], "Set HF_TOKEN"),
    ],
)
def test_what_a_push_cannot_do_is_refused(tiny_recipe, hub, cli, flags, message):
    result = cli("train", tiny_recipe, *PUSH, *flags)
    assert result.code == 2 and message in result.err and TOKEN not in result.err and not hub.requests


def test_an_experiment_pushes_nothing(tmp_path, hub, cli):
    recipe = ROOT / "recipes" / "experiments" / "shuffling-base.yaml"
    result = cli("experiment", recipe, "--push_to_hub", "--output_dir", tmp_path)
    assert result.code == 2 and "claimgraph push" in result.err and not hub.requests

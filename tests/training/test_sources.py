"""What a run reads beyond its recipe and its corpus, and what it may not learn from."""

import json
import re
import shutil
from unittest.mock import patch

import pytest
from safetensors.numpy import load_file, save_file
from transformers import TrainerCallback

import claimgraph
from claimgraph import ClaimgraphError
from claimgraph.dataset_script.corpora import own as own_corpora
from claimgraph.dataset_script.corpora.own import corpus_in_memory
from claimgraph.training.data import training_data
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train
from support import ROOT, SAMPLES, graph, sample_graphs

FROZEN = ROOT / "tests" / "frozen"
FEW = {"train": sample_graphs()[:2], "validation": sample_graphs()[2:3], "test": sample_graphs()[3:4]}


def write_lines(path, graphs):
    path.write_text("".join(json.dumps(item) + "\n" for item in graphs))
    return str(path)


def change_weights(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({name: -own for name, own in weights.items()}, folder / "model.safetensors", {"format": "pt"})


class Interrupt(TrainerCallback):
    def on_save(self, *_, **__):
        raise KeyboardInterrupt


def test_a_finished_run_is_refused_once_its_extra_corpus_or_parent_has_changed(tiny_recipe, tmp_path):
    parent = shutil.copytree(FROZEN / "parser-v1", tmp_path / "parent")
    extra = write_lines(tmp_path / "extra.jsonl", sample_graphs()[5:7])
    fields = {"init_from": str(parent), "extra_corpus": extra, "extra_per_epoch": 2}

    def run():
        return train(load_recipe(tiny_recipe, fields), corpus=corpus_in_memory(FEW))

    results = run()
    assert run() == results
    write_lines(tmp_path / "extra.jsonl", sample_graphs()[5:8])
    with pytest.raises(ClaimgraphError, match=r"\(its extra_corpus has changed\)"):
        run()
    change_weights(parent)
    with pytest.raises(ClaimgraphError, match="its init_from has changed"):
        run()


def test_a_run_of_the_first_release_still_counts_as_finished(tmp_path, monkeypatch, cli):
    folders = {"run": FROZEN / "release-1" / "run", "parent": FROZEN / "parser-v1"}
    for name, folder in (folders | {"essays": SAMPLES / "train", "extra": SAMPLES / "validation"}).items():
        shutil.copytree(folder, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    result = cli("train", "run/recipe.yaml")
    assert result.code == 0 and "already holds the finished run" in result.err


def test_an_experiment_neither_learns_what_it_scores_nor_outlasts_its_sources(tiny_recipe, tmp_path, cli):
    extra = write_lines(tmp_path / "extra.jsonl", sample_graphs())
    file = tmp_path / "experiment.yaml"
    file.write_text(f"recipe: recipe.yaml\noutput_dir: {tmp_path / 'out'}\nfolds: 2\nonly_folds: 0\nmax_steps: 1\n")
    corpus = shutil.copytree(SAMPLES, tmp_path / "corpus")
    command = "experiment", file, "--corpus", corpus, "--extra_corpus", extra
    result = cli(*command)
    scored = json.loads((tmp_path / "out" / "runs" / "default_fold0_seed0.json").read_bytes())["essays"]
    left_out = int(re.search(r"(\d+) of the 18 essays", result.err)[1])
    assert result.code == 0 and left_out >= len(set(scored) & {essay["id"] for essay in sample_graphs()}) > 2
    write_lines(tmp_path / "extra.jsonl", sample_graphs()[1:])
    labels = corpus / "train" / "zoos.ann"
    labels.write_text(labels.read_text().replace("supports", "attacks"))
    assert "(its extra_corpus has changed, its corpus has changed)" in cli(*command).err


def test_a_run_reads_each_corpus_once(tiny_recipe, tmp_path):
    extra = [write_lines(tmp_path / f"{number}.jsonl", [sample_graphs()[number]]) for number in range(2)]
    with patch.object(own_corpora, "read_entries", wraps=own_corpora.read_entries) as read:
        train(load_recipe(tiny_recipe, {"extra_corpus": extra, "max_steps": 1}))
    assert read.call_count == 3


def test_a_corpus_in_memory_keeps_its_roles(tiny_recipe):
    corpus = {split: [essay | {"roles": {"thesis": "Claim"}} for essay in essays] for split, essays in FEW.items()}
    assert training_data(load_recipe(tiny_recipe), None, corpus_in_memory(corpus)).scheme.roles == {"thesis": "Claim"}


def test_copies_of_validation_and_test_essays_leave_an_extra_corpus(tiny_recipe, tmp_path, caplog):
    essays = sample_graphs()
    edited = essays[3] | {"id": "renamed", "text": essays[3]["text"] + "\nA line that the student added later."}
    (tmp_path / "second").mkdir()
    write_lines(tmp_path / "second" / "train.jsonl", essays[8:9])
    write_lines(tmp_path / "second" / "test.jsonl", essays[6:7])
    extra = write_lines(tmp_path / "extra.jsonl", [essays[0], essays[2], edited, essays[5], essays[6]])
    recipe = load_recipe(tiny_recipe, {"extra_corpus": [extra, str(tmp_path / "second")]})
    data = training_data(recipe, None, corpus_in_memory(FEW))
    assert [row["id"] for row in data.extra[extra]] == [essays[0]["id"], essays[5]["id"]]
    assert f"3 of the 5 essays of {extra} are validation or test essays, and are left out." in caplog.text


def test_a_run_with_save_only_model_resumes_truly_and_one_with_no_optimiser_is_refused(tiny_recipe, tmp_path):
    fields = {"corpus": FEW, "model_type": "claimgraph-tagger", "num_train_epochs": 2, "save_only_model": True}
    claimgraph.train(tiny_recipe, **fields, output_dir=tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        claimgraph.train(tiny_recipe, **fields, callbacks=[Interrupt()])
    shutil.copytree(tmp_path / "run", tmp_path / "bare", ignore=shutil.ignore_patterns("*.pt", "*.pth"))
    with pytest.raises(ClaimgraphError, match="holds no optimiser"):
        claimgraph.train(tiny_recipe, **fields, output_dir=tmp_path / "bare")
    claimgraph.train(tiny_recipe, **fields)
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("run", "whole")}) == 1


@pytest.mark.parametrize(
    ("markup", "fields", "message"),
    [
        ("我认为[M 应该禁车]。", {}, "6 begin or end inside a word"),
        ("[M Es gibt z. B. Lärm]. ", {"model_type": "claimgraph-tagger", "level": "sentence"}, "6 cross the end"),
    ],
)
def test_a_corpus_whose_spans_would_move_is_refused_before_training(tiny_recipe, tmp_path, markup, fields, message):
    corpus = {split: [graph(markup * 3, split)] for split in ("train", "validation")}
    with pytest.raises(ClaimgraphError, match=f"of 6 gold spans, {message}"):
        claimgraph.train(tiny_recipe, corpus=corpus, **fields)
    assert not (tmp_path / "run").exists()

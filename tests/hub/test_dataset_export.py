import json
import os
import shutil
from pathlib import Path

import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard

import claimgraph
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.dataset_script.corpora.aaec import digests, is_from_aaec, known_digests
from claimgraph.dataset_script.corpora.own import corpus_in_memory
from claimgraph.dataset_script.views import VIEWS
from claimgraph.hub.export import export_dataset
from stand_in_hub import Repo
from stranger import code_blocks
from support import SAMPLES, run_python, sample_graphs

# Rows, and the names behind the numbers of a class.
READ_ALL = """
from datasets import load_dataset

found = {view: {name: rows.to_list() for name, rows in load_dataset(source, view).items()} for view in views}
found["default"] = load_dataset(source)["train"].column_names
found["terms"] = load_dataset(source, "bio")["train"].info.license
found["tags"] = load_dataset(source, "bio")["train"].features["ner_tags"].feature.names
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory, segmenter_folder):
    folder = tmp_path_factory.mktemp("export") / "essays"
    export_dataset(str(SAMPLES), folder, None, (), str(segmenter_folder))
    return folder


@pytest.fixture(scope="module")
def expected(segmenter_folder):
    options = {"edu": {"segmenter": segmenter_folder}}
    views = {view: claimgraph.load_corpus(SAMPLES, view, **options.get(view, {})) for view in VIEWS}
    return {view: {name: rows.to_list() for name, rows in splits.items()} for view, splits in views.items()} | {
        "default": views["document"]["train"].column_names,
        "terms": views["bio"]["train"].info.license,
        "tags": views["bio"]["train"].features["ner_tags"].feature.names,
    }


def test_plain_load_dataset_reads_every_view(exported, expected, stranger):
    assert stranger(READ_ALL, "found", source=exported, views=list(VIEWS)) == expected


def test_datasets_3_reads_what_the_newest_wrote(exported, expected, tmp_path):
    if "CLAIMGRAPH_DATASETS_3" not in os.environ:
        pytest.skip("`make test` installs datasets 3.6 and sets CLAIMGRAPH_DATASETS_3")
    code = f"source, views = {str(exported)!r}, {list(VIEWS)}\n{READ_ALL}\n"
    code += "import datasets, json; print(json.dumps([datasets.__version__, found]))"
    result = run_python("-c", code, PYTHONPATH=Path(os.environ["CLAIMGRAPH_DATASETS_3"]).resolve(), HF_HOME=tmp_path)
    assert json.loads(result.stdout) == ["3.6.0", expected]


def test_a_pushed_data_set_loads_by_the_snippet_in_its_card(exported, expected, hub, cli, stranger):
    assert cli("push", exported, "lab/essays", "--public").out == f"{hub.url}/datasets/lab/essays\n"
    [snippet] = code_blocks(hub.repos["dataset", "lab/essays"].files["README.md"].decode(), "python")
    assert stranger(snippet, "source, corpus['train'].to_list()") == ["lab/essays", expected["document"]["train"]]


def test_a_model_trained_on_a_pushed_data_set_inherits_its_terms(tiny_recipe, tmp_path, hub, cli):
    corpus = shutil.copytree(SAMPLES, tmp_path / "corpus")
    (corpus / "corpus.yaml").write_text("credit: Our lab\nterms: CC BY-NC 4.0\n")
    assert cli("dataset", "export", corpus, tmp_path / "out", "--view", "document").code == 0
    assert DatasetCard.load(tmp_path / "out" / "README.md").data.license == "cc-by-nc-4.0"
    assert cli("push", tmp_path / "out", "lab/ours", "--private").code == 0
    assert cli("train", tiny_recipe, "--corpus", "lab/ours").code == 0
    card = (tmp_path / "run" / "README.md").read_text()
    assert "| lab/ours | Our lab | CC BY-NC 4.0 |" in card and "non-commercial research only" in card


def test_a_part_of_an_export_keeps_its_terms(tmp_path):
    corpus, out = shutil.copytree(SAMPLES / "validation", tmp_path / "corpus"), tmp_path / "out"
    (corpus / "corpus.yaml").write_text("credit: Our lab\nterms: no redistribution\n")
    export_dataset(str(corpus), out, None, ["document"], "")
    parts = [get_corpus(str(out / name)) for name in ("document", "document/train.parquet")]
    parts.append(corpus_in_memory(load_dataset(str(out), split="train").select([0])))
    assert [(part.credit, part.terms) for part in parts] == [("Our lab", "no redistribution")] * 3


def test_the_card_counts_the_rows_and_carries_a_format_version(exported):
    card = DatasetCard.load(exported / "README.md")
    assert card.data.claimgraph == {"format_version": 1, "corpus": "essays", "private_only": False}
    assert "| train 18, validation 6 |" in card.text


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("format_version: 1", "format_version: 2", "Upgrade claimgraph"),
        ("private_only", "other", "has lost part of its metadata"),
        ("document/train.parquet", "document/gone.parquet", "lacks document/gone.parquet"),
    ],
)
def test_a_damaged_export_is_not_pushed(tmp_path, hub, cli, before, after, message):
    assert cli("dataset", "export", SAMPLES, tmp_path / "out", "--view", "document").code == 0
    card = tmp_path / "out" / "README.md"
    card.write_text(card.read_text().replace(before, after))
    result = cli("push", tmp_path / "out", "lab/essays")
    assert result.code == 1 and message in result.err
    assert not hub.requests


def test_an_unknown_view_leaves_nothing_behind(tmp_path, cli):
    result = cli("dataset", "export", SAMPLES, tmp_path / "out", "--view", "document", "--view", "tree")
    assert result.code == 2 and "no view 'tree'" in result.err
    assert not list(tmp_path.iterdir())


def test_aaec_goes_only_to_a_private_repository(tmp_path, hub, cli):
    source = tmp_path / "aaec"  # a sample essay, in AAEC's layout
    source.mkdir()
    for suffix in (".txt", ".ann"):
        (source / f"essay001{suffix}").write_bytes((SAMPLES / "train" / f"zoos{suffix}").read_bytes())
    (source / "train-test-split.csv").write_text("ID;SET\nessay001;TRAIN\n")
    (source / "prompts.csv").write_text("ESSAY;PROMPT\n")
    exported = cli("dataset", "export", "aaec", tmp_path / "out", "--data-dir", source, "--view", "document")
    assert exported.code == 0 and "no redistribution" in exported.err
    assert "Stab" in (tmp_path / "out" / "README.md").read_text()

    refused = cli("push", tmp_path / "out", "lab/aaec", "--public")
    assert refused.code == 1 and "Remove --public" in refused.err and not hub.requests

    hub.repos["dataset", "lab/open"] = Repo(private=False)
    refused = cli("push", tmp_path / "out", "lab/open")
    assert refused.code == 1 and "is public" in refused.err
    assert not hub.repos["dataset", "lab/open"].files and not hub.large_files

    assert cli("dataset", "export", tmp_path / "out", tmp_path / "twice", "--view", "bio").code == 0
    assert "Remove --public" in cli("push", tmp_path / "twice", "lab/aaec", "--public").err

    part = claimgraph.load_corpus("aaec", data_dir=source, split="train").select([0]).filter(lambda row: row["text"])
    part.save_to_disk(tmp_path / "part")
    assert cli("dataset", "export", tmp_path / "part", tmp_path / "renamed", "--view", "document").code == 0
    assert "Remove --public" in cli("push", tmp_path / "renamed", "lab/mine", "--public").err
    assert all(words in (tmp_path / "renamed" / "README.md").read_text() for words in ("Stab", "no redistribution"))

    assert cli("push", tmp_path / "out", "lab/aaec").code == 0
    pushed = hub.repos["dataset", "lab/aaec"]
    assert pushed.private and set(pushed.files) == {"README.md", "LICENSE", "corpus.yaml", "document/train.parquet"}


@pytest.mark.parametrize("save", ["to_parquet", "to_json"])
def test_a_part_of_aaec_is_known_by_its_text(aaec, tmp_path, hub, cli, save):
    part = aaec["train"].select([3]).map(claimgraph.shuffle_sentences).map(lambda row: {"id": "mine"})
    file = tmp_path / {"to_parquet": "mine.parquet", "to_json": "mine.jsonl"}[save]
    getattr(part, save)(file)
    (tmp_path / "corpus.yaml").write_text("credit: Our lab\nterms: CC0\n")
    assert cli("dataset", "export", file, tmp_path / "out", "--view", "document").code == 0
    assert "Credit: Our lab; Argument Annotated Essays" in (tmp_path / "out" / "README.md").read_text()
    assert "Remove --public" in cli("push", tmp_path / "out", "lab/mine", "--public").err and not hub.requests


def test_the_digests_are_those_of_aaec_and_of_no_sample(aaec):
    assert {own for rows in aaec.values() for text in rows["text"] for own in digests(text)} == known_digests()
    assert not any(is_from_aaec(essay["text"]) for essay in sample_graphs())

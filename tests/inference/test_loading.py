import json
import shutil

import pytest
from safetensors.numpy import load_file, save_file

import claimgraph
from claimgraph import ClaimgraphError
from support import ROOT, structure

FROZEN = ROOT / "tests" / "frozen"


@pytest.fixture
def checkpoint(tmp_path):
    return shutil.copytree(FROZEN / "parser-v1", tmp_path / "checkpoint")


@pytest.mark.parametrize("name", ["parser-v1", "tagger-v1", "edu-ap-v1", "segmenter-v1"])
def test_a_released_checkpoint_gives_the_graph_it_gave_then(name):
    expected = json.loads((FROZEN / name / "expected-graph.json").read_bytes())
    parsed = claimgraph.load(FROZEN / name, backend="torch")(expected["text"])
    assert structure(parsed) == structure(expected)
    assert [c.score for c in parsed.components] == pytest.approx([c["score"] for c in expected["components"]], abs=1e-3)


def test_a_checkpoints_own_code_is_never_run_and_nothing_is_registered(checkpoint):
    from transformers import CONFIG_MAPPING

    own_tokenizer = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": ["own.Own", "own.Own"]}}
    settings = checkpoint / "tokenizer_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_bytes()) | own_tokenizer))
    (checkpoint / "own.py").write_text("raise SystemExit('the tokenizer ran its code')")
    for reference in json.loads((checkpoint / "config.json").read_bytes())["auto_map"].values():
        (checkpoint / f"{reference.split('.')[0]}.py").write_text("raise SystemExit('the checkpoint ran its code')")
    assert claimgraph.load(checkpoint, backend="torch")("Ban cars.").text == "Ban cars."
    assert "claimgraph-parser" not in CONFIG_MAPPING


def test_parse_loads_a_folder_again_once_it_has_changed(tmp_path, monkeypatch):
    def is_fresh(name):
        shutil.copytree(FROZEN / name, "model", dirs_exist_ok=True, copy_function=shutil.copyfile)
        text = json.loads((FROZEN / name / "expected-graph.json").read_bytes())["text"]
        return claimgraph.parse(text, "model") == claimgraph.load(FROZEN / name)(text)

    monkeypatch.chdir(tmp_path)
    assert is_fresh("tagger-v1") and is_fresh("segmenter-v1")


def test_a_hub_id_loads_from_the_hubs_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    repository = tmp_path / "models--lab--parser"
    shutil.copytree(FROZEN / "parser-v1", repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("a" * 40)
    assert claimgraph.load("lab/parser")("Ban cars.") == claimgraph.load(FROZEN / "parser-v1")("Ban cars.")
    with pytest.raises(ClaimgraphError, match="lab/other is no folder, and could not be fetched"):
        claimgraph.load("lab/other")


def change_config(folder, **values):
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | values))


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["type_head.bias"]
    save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "there is no model"),
        (lambda folder: (folder / "config.json").unlink(), "no readable config.json"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer.json"),
        (lambda folder: (folder / "tokenizer.json").write_text("{}"), "could not be loaded"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "could not be loaded"),
        (lambda folder: change_config(folder, model_type="bert"), "no claimgraph model"),
        (lambda folder: change_config(folder, format_version=99), "Upgrade"),
        (lambda folder: change_config(folder, span_size=64), "could not be loaded"),
        (lambda folder: change_config(folder, max_link_distance=5), "could not be loaded"),
        (drop_a_weight, "lacks weights, such as type_head.bias"),
    ],
)
def test_a_damaged_checkpoint_is_refused(checkpoint, damage, message):
    damage(checkpoint)
    with pytest.raises(ClaimgraphError, match=message):
        claimgraph.load(checkpoint)


def test_a_device_that_does_not_exist_is_named():
    with pytest.raises(ClaimgraphError, match="device cuda:99"):
        claimgraph.load(FROZEN / "parser-v1", device="cuda:99")

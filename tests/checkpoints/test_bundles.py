import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch
from safetensors.numpy import load_file

from claimgraph import ClaimgraphError, load
from claimgraph.checkpoints import bundles
from claimgraph.checkpoints.compact import expand
from claimgraph.checkpoints.folders import read_config
from claimgraph.checkpoints.models import MODELS
from claimgraph.checkpoints.packing import pack, renew_network
from support import ROOT, run_python

FROZEN = ROOT / "tests" / "frozen"


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    pack(FROZEN / "parser-v1", folder := tmp_path_factory.mktemp("packed"))
    return folder


@pytest.fixture
def bundle(packed, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(bundles, "WEIGHTS", tmp_path / "weights")
    return shutil.copytree(packed, tmp_path / "weights" / "tiny")


@pytest.mark.parametrize("name", bundles.bundled_names())
def test_a_bundle_keeps_to_its_size_and_states_its_terms(name):
    limit = {"small": 28, "base": 12, "tagger": 10, "edu-ap": 10, "edu-segmenter": 5}[name] * 1_000_000
    assert sum(path.stat().st_size for path in (bundles.WEIGHTS / name).iterdir()) <= limit
    assert "non-commercial research" in (bundles.WEIGHTS / name / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", bundles.bundled_names())
def test_a_bundle_holds_every_head_that_its_config_describes(name):
    config = read_config(bundles.WEIGHTS / name)
    with torch.device("meta"):
        model = MODELS[config["model_type"]](MODELS[config["model_type"]].config_class.from_dict(config))
    stored, expected = (
        {key: tuple(tensor.shape) for key, tensor in weights.items() if not key.startswith(("encoder.", "segmenter."))}
        for weights in (expand(load_file(bundles.WEIGHTS / name / bundles.COMPACT_FILE)), model.state_dict())
    )
    assert stored == expected


@pytest.mark.parametrize(
    "name", [n for n in bundles.bundled_names() if bundles.has_onnx_form(read_config(bundles.WEIGHTS / n))]
)
def test_a_shipped_export_is_that_of_the_torch_module(name, tmp_path):
    shutil.copy(bundles.WEIGHTS / name / "config.json", tmp_path)
    renew_network(tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {"config.json", bundles.NETWORK_FILE}
    shipped = bundles.WEIGHTS / name / bundles.NETWORK_FILE
    is_current = shipped.exists() and shipped.read_bytes() == (tmp_path / bundles.NETWORK_FILE).read_bytes()
    assert is_current, (
        f"{shipped} is not what the torch module exports. With the versions in constraints.txt installed, run: "
        "claimgraph renew-networks"
    )


def test_a_packed_export_holds_no_weights_paths_or_stack_traces(bundle):
    content = (bundle / bundles.NETWORK_FILE).read_bytes()
    assert not re.search(rb"\.py\b|site-packages|stack_trace|pkg\.", content)
    network, keys = onnx.load_from_string(content).graph, load_file(FROZEN / "parser-v1" / "model.safetensors")
    assert {key for key in keys if "word_type_head" not in key} <= {value.name for value in network.input}


def test_unpacked_weights_are_within_half_a_step_of_the_trained_ones(bundle):
    trained = load_file(FROZEN / "parser-v1" / "model.safetensors")
    unpacked = load_file(bundles.unpacked("tiny") / "model.safetensors")
    assert unpacked.keys() == trained.keys()
    for name, weights in trained.items():
        step = np.abs(weights).max(axis=-1, keepdims=True) / 127
        assert (np.abs(unpacked[name] - weights) <= 0.501 * step + 1e-7).all()


def test_a_bundle_opens_by_its_path_as_by_its_name(bundle):
    text = "Zoos should close. Animals suffer there."
    assert load(bundle)(text) == load("tiny")(text)


def test_the_terms_are_stated_on_the_first_unpack_only(bundle, caplog):
    bundles.unpacked("tiny")
    bundles.unpacked("tiny")
    assert caplog.text.count("non-commercial research") == 1


def test_old_code_is_replaced_without_another_copy_of_the_weights(bundle):
    folder = bundles.unpacked("tiny")
    written = (folder / "model.safetensors").stat().st_mtime_ns
    (folder / "graph.py").write_text("# from an older release")
    assert bundles.unpacked("tiny") == folder
    assert (folder / "graph.py").read_bytes() == (ROOT / "model_code" / "graph.py").read_bytes()
    assert (folder / "model.safetensors").stat().st_mtime_ns == written


def test_a_checkpoint_is_not_packed_onto_itself(tmp_path):
    folder = shutil.copytree(FROZEN / "tagger-v1", tmp_path / "run")
    with pytest.raises(ClaimgraphError, match="would be overwritten"):
        pack(folder, folder)


def test_new_weights_get_a_new_folder(bundle):
    before = bundles.unpacked("tiny")
    pack(FROZEN / "tagger-v1", bundle)
    assert bundles.unpacked("tiny") != before
    assert not (bundle / bundles.NETWORK_FILE).exists()


def test_processes_that_start_together_unpack_once(tmp_path):
    script = "from claimgraph.checkpoints.bundles import unpacked; print(unpacked('small'))"
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: run_python("-c", script, CLAIMGRAPH_CACHE=tmp_path), range(4)))
    [folder] = {result.stdout.strip() for result in results}
    assert sum("Unpacking" in result.stderr for result in results) == 1
    assert "tag_head.weight" in load_file(f"{folder}/model.safetensors")


def test_a_cache_that_cannot_be_written_says_what_to_set(bundle, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(ClaimgraphError, match="CLAIMGRAPH_CACHE"):
        bundles.unpacked("tiny")


def test_cached_weights_open_for_other_users_and_a_cut_copy_is_unpacked_afresh(bundle, tmp_path):
    (usual := tmp_path / "usual").touch()
    weights = bundles.unpacked("tiny") / "model.safetensors"
    assert {path.stat().st_mode for path in weights.parent.iterdir()} == {usual.stat().st_mode}
    whole = weights.read_bytes()
    weights.write_bytes(whole[: len(whole) // 2])
    assert (bundles.unpacked("tiny") / weights.name).read_bytes() == whole

import json
import runpy
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import claimgraph
from claimgraph import ClaimgraphError
from claimgraph.checkpoints import bundles
from claimgraph.checkpoints.compact import compact, expand
from claimgraph.checkpoints.packing import pack
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train
from support import ESSAY, ROOT

QUERY = "encoder.encoder.layer.0.attention.self.query.weight"


@pytest.fixture
def bundle(tiny_recipe, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(bundles, "WEIGHTS", tmp_path / "weights")
    encoder = shutil.copytree(tiny_encoder(), tmp_path / "encoder")
    train(load_recipe(tiny_recipe, {"model_type": "claimgraph-segmenter", "adapter_rank": 2, "encoder": str(encoder)}))
    pack(tmp_path / "run", tmp_path / "weights" / "tiny")
    return tmp_path / "weights" / "tiny"


def test_an_adapter_bundle_holds_no_encoder_and_unpacks_to_the_trained_weights(bundle, tmp_path):
    assert QUERY not in load_file(bundle / "compact.safetensors")
    trained = load_file(tmp_path / "run" / "model.safetensors")
    unpacked = load_file(bundles.unpacked("tiny") / "model.safetensors")
    assert set(unpacked) == {name for name in trained if "lora" not in name}
    assert all(np.allclose(tensor, trained[name], atol=1e-3) for name, tensor in unpacked.items())
    untrained = load_file(tmp_path / "encoder" / "model.safetensors")[QUERY.removeprefix("encoder.")]
    assert not np.allclose(unpacked[QUERY], untrained, atol=1e-3)


def test_an_encoder_that_has_changed_or_cannot_be_downloaded_is_named(bundle, tiny_encoder, tmp_path):
    shutil.copy(tiny_encoder("roberta") / "model.safetensors", tmp_path / "encoder")
    with pytest.raises(ClaimgraphError, match="checksum differs"):
        bundles.unpacked("tiny")
    record = json.loads((bundle / "encoder.json").read_bytes())
    (bundle / "encoder.json").write_text(json.dumps(record | {"name": "FacebookAI/roberta-base"}))
    with pytest.raises(ClaimgraphError, match="roberta-base, which could not be downloaded"):
        bundles.unpacked("tiny")  # tests run offline


@pytest.mark.parametrize("parent", ["tiny", "run"])
def test_a_continued_adapter_starts_from_its_parent_and_packs_as_one(
    bundle, tiny_recipe, tmp_path, monkeypatch, parent
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("claimgraph.training.starting_model.WEIGHTS", bundle.parent)
    fields = {"model_type": "claimgraph-segmenter", "init_from": parent, "adapter_rank": 2, "continue_adapter": True}
    train(load_recipe(tiny_recipe, fields | {"output_dir": "next", "learning_rate": 1e-9}))
    pack(tmp_path / "next", bundle.with_name("next"))
    before, after = (load_file(bundles.unpacked(name) / "model.safetensors")[QUERY] for name in ("tiny", "next"))
    assert np.allclose(before, after, atol=1e-4)
    with pytest.raises(ClaimgraphError, match="no adapter of rank 3"):
        train(load_recipe(tiny_recipe, fields | {"output_dir": "other", "adapter_rank": 3}))


def test_averaging_moves_a_bundle_by_its_parents_share(tmp_path):
    for name, value in {"own": 1.0, "parent": 5.0}.items():
        (tmp_path / name).mkdir()
        weights = {QUERY: np.full((2, 2), value), "tag_head.bias": np.full(2, value)}
        save_file(compact(weights), tmp_path / name / "compact.safetensors")
    runpy.run_path(ROOT / "recipes" / "average.py")["main"](tmp_path / "own", tmp_path / "parent", "0.25")
    mean = expand(load_file(tmp_path / "own" / "compact.safetensors"))
    assert mean[QUERY] == pytest.approx(2) and mean["tag_head.bias"] == pytest.approx(2)


def test_edu_ap_packs_its_heads_in_four_bits_and_takes_the_bundled_segmenter(bundle, tiny_recipe, tmp_path):
    bundle.rename(bundle.with_name("edu-segmenter"))
    fields = {"model_type": "claimgraph-edu-ap", "adapter_rank": 2}
    train(load_recipe(tiny_recipe, fields | {"output_dir": str(tmp_path / "edu-ap")}))
    pack(tmp_path / "edu-ap", bundle)
    stored, trained = load_file(bundle / "compact.safetensors"), load_file(tmp_path / "edu-ap" / "model.safetensors")
    unpacked = load_file(bundles.unpacked("tiny") / "model.safetensors")
    assert set(unpacked) == {name for name in trained if "lora" not in name}
    assert not [name for name in stored if name.startswith("segmenter.")]
    for name, tensor in unpacked.items():
        if name.startswith("segmenter"):
            np.testing.assert_array_equal(tensor, trained[name], strict=True)
    for name in ("label_scorer.biaffine.bilinear", "context_layers.0.attention.in_proj_weight"):
        assert stored[name].nbytes == trained[name].size / 2
        assert (abs(unpacked[name] - trained[name]) <= abs(trained[name]).max(-1, keepdims=True) / 15.99 + 1e-9).all()
    assert claimgraph.load("tiny")(ESSAY).text == ESSAY
    assert str(tmp_path / "cache") not in (tmp_path / "edu-ap" / "config.json").read_text()
    assert bundles.bundles_for("tiny") == ["tiny", "edu-segmenter"]


def test_an_edu_ap_with_another_segmenter_is_packed_with_it(bundle):
    bundle.rename(bundle.with_name("edu-segmenter"))
    checkpoint = ROOT / "tests" / "frozen" / "edu-ap-v1"
    pack(checkpoint, bundle)
    unpacked = load_file(bundles.unpacked("tiny") / "model.safetensors")
    for name, tensor in load_file(checkpoint / "model.safetensors").items():
        if name.startswith("segmenter."):
            np.testing.assert_allclose(unpacked[name], tensor, atol=1e-2)
    assert bundles.bundles_for("tiny") == ["tiny"]
    assert claimgraph.load("tiny")(ESSAY).text == ESSAY

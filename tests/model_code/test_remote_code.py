import json

import pytest

import claimgraph
from support import ESSAY, FAMILIES, structure, untrained

MODEL_TYPES = ["claimgraph-parser", "claimgraph-tagger", "claimgraph-edu-ap"]

OPEN_SAVE_AND_OPEN = """
from transformers import AutoModel, pipeline

pipe = pipeline("argument-mining", model=folder, trust_remote_code=True)
model, report = AutoModel.from_pretrained(folder, trust_remote_code=True, output_loading_info=True)
assert not any(report.values()), report
model.save_pretrained("copy")
pipe.tokenizer.save_pretrained("copy")
again = pipeline("argument-mining", model="copy", trust_remote_code=True)
batched = again(["", text, "Ban cars now"], batch_size=2)
assert [graph["text"] for graph in batched] == ["", text, "Ban cars now"]
assert again([]) == []
assert [c["text"] for c in again("Ban cars now", spans=[(4, 8)])["components"]] == ["cars"]
"""


def saved(model_type, encoder, folder):
    model, tokenizer = untrained(model_type, encoder)
    if model_type == "claimgraph-edu-ap":  # or its random heads may find nothing
        model.inside_head.bias.data += 10
        model.class_head.bias.data[1:] += 10
    parsed = claimgraph.Parser(model.predictor(tokenizer))(ESSAY)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, parsed


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_a_checkpoint_gives_the_same_graph_with_transformers_alone(
    tmp_path, tiny_encoder, stranger, model_type, family
):
    folder = tmp_path / "checkpoint"
    _, parsed = saved(model_type, tiny_encoder(family), folder)
    first, again, batched = stranger(
        OPEN_SAVE_AND_OPEN, "pipe(text), again(text), batched[1]", cwd=tmp_path, folder=folder, text=ESSAY
    )
    assert parsed.components
    assert first == again == parsed.to_dict()
    assert structure(batched) == structure(parsed)
    assert (
        claimgraph.load(folder, backend="torch")(ESSAY)
        == claimgraph.load(tmp_path / "copy", backend="torch")(ESSAY)
        == parsed
    )


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_no_tensor_is_left_out_of_a_checkpoint(tmp_path, tiny_encoder, model_type):
    """transformers would fill a missing one with whatever was in memory."""
    import torch

    from claimgraph.checkpoints.models import load_model

    def tensors(model):
        plain = {
            f"{path}.{name}": value
            for path, module in model.named_modules()
            for name, value in vars(module).items()
            if isinstance(value, torch.Tensor)
        }
        return dict(model.named_parameters()) | dict(model.named_buffers()) | plain

    model, _ = saved(model_type, tiny_encoder("modernbert"), tmp_path)
    torch.testing.assert_close(tensors(load_model(tmp_path)[0]), tensors(model), rtol=0, atol=0)


def test_the_cached_copy_of_a_bundled_model_opens_with_transformers_alone(stranger, tmp_path):
    from claimgraph.checkpoints.folders import find_checkpoint

    folder = find_checkpoint("small")
    graph = stranger(OPEN_SAVE_AND_OPEN, "again(text)", cwd=tmp_path, folder=folder, text=ESSAY)
    assert graph == claimgraph.load("small", backend="torch")(ESSAY).to_dict()


def test_an_encoder_in_half_precision_gives_a_checkpoint_in_one_precision(tmp_path, tiny_encoder, tiny_recipe, cli):
    import torch
    from safetensors.torch import load_file
    from transformers import AutoModel, AutoTokenizer

    AutoModel.from_pretrained(tiny_encoder(), dtype=torch.bfloat16).save_pretrained(tmp_path / "half")
    AutoTokenizer.from_pretrained(tiny_encoder()).save_pretrained(tmp_path / "half")
    assert cli("train", tiny_recipe, "--encoder", tmp_path / "half").code == 0
    assert {tensor.dtype for tensor in load_file(tmp_path / "run" / "model.safetensors").values()} == {torch.float32}
    config = json.loads((tmp_path / "run" / "config.json").read_bytes())
    assert (config["dtype"], config["encoder_config"]["dtype"]) == ("float32", "float32")

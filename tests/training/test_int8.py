import pytest
import torch

from claimgraph import ClaimgraphError
from claimgraph.training.adapter import add_adapter, use_int8, use_merged_weights
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train

needs_avx = pytest.mark.skipif("AVX" not in torch.backends.cpu.get_cpu_capability(), reason="this CPU has no AVX2")


def output_and_gradient(layer, inputs):
    outputs = layer(inputs)
    return outputs, *torch.autograd.grad(outputs.sin().sum(), inputs)


@needs_avx
@pytest.mark.parametrize("bias", [True, False])
def test_training_is_close_to_fp32_for_tokens_of_any_size_and_validation_is_exact(bias):
    torch.manual_seed(0)
    layer = torch.nn.Linear(40, 24, bias=bias).requires_grad_(False)
    inputs = (torch.randn(2, 3, 40) * torch.tensor([0, 1e-3, 1])[:, None]).requires_grad_()
    exact = output_and_gradient(layer, inputs)
    use_int8(layer)
    for ours, theirs in zip(output_and_gradient(layer, inputs), exact, strict=True):
        assert ((ours - theirs).norm(dim=-1) <= 0.03 * theirs.norm(dim=-1)).all()
        assert not torch.equal(ours, theirs)
    assert torch.equal(layer.eval()(inputs), exact[0])


@needs_avx
def test_the_largest_products_do_not_overflow():
    layer = torch.nn.Linear(64, 16, bias=False).requires_grad_(False)
    layer.weight.fill_(1)
    use_int8(layer)
    assert torch.allclose(layer(torch.ones(4, 64)), torch.tensor(64.0))


@needs_avx
def test_a_run_in_int8_says_so(tiny_recipe):
    assert train(load_recipe(tiny_recipe, {"adapter_rank": 2, "adapter_int8": True}))["precision"] == "fp32 with int8"


def test_int8_needs_an_adapter(tiny_recipe):
    with pytest.raises(ClaimgraphError, match="set adapter_rank"):
        load_recipe(tiny_recipe, {"adapter_int8": True})


def test_merged_weights_give_an_adapters_outputs_and_gradients():
    torch.manual_seed(0)
    model, inputs = torch.nn.Sequential(torch.nn.Linear(8, 6)), torch.randn(2, 3, 8)
    add_adapter(model, 2)
    factors = [torch.nn.init.normal_(own) for own in model.parameters() if own.requires_grad]
    results = []
    for change in (id, use_merged_weights):
        change(model)
        results.append([outputs := model(inputs), *torch.autograd.grad(outputs.sin().sum(), factors)])
    torch.testing.assert_close(*results)

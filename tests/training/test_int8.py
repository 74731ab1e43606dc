import pytest
import torch

from claimgraph import ClaimgraphError
from claimgraph.training.adapter import add_adapter
from claimgraph.training.int8 import use_int8
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train

needs_avx = pytest.mark.skipif("AVX" not in torch.backends.cpu.get_cpu_capability(), reason="this CPU has no AVX2")


def adapted(*sizes, bias=True):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(*sizes, bias=bias))
    add_adapter(model, 8)  # a shorter row of a gradient can cancel to nearly zero, which inflates its relative error
    return model


def output_and_gradients(model, inputs, loss_size=1):
    outputs, factors = model(inputs), [own for own in model.parameters() if own.requires_grad]
    return outputs, *torch.autograd.grad(outputs.sin().sum() * loss_size, [inputs, *factors])


@needs_avx
@pytest.mark.parametrize(("bias", "loss_size"), [(True, 1), (False, 1), (False, 1e-8)])
def test_training_is_close_to_fp32_for_tokens_of_any_size_and_validation_is_exact(bias, loss_size):
    model = adapted(41, 23, bias=bias)
    torch.nn.init.normal_(model[0].lora_B["default"].weight, std=0.15)
    inputs = (torch.randn(9, 3, 41) * torch.tensor([0, 1e-3, 1])[:, None]).requires_grad_()
    exact = output_and_gradients(model, inputs, loss_size)
    use_int8(model)
    for ours, theirs in zip(output_and_gradients(model, inputs, loss_size), exact, strict=True):
        assert ((ours - theirs).norm(dim=-1) <= 0.03 * theirs.norm(dim=-1)).all()
        assert not torch.equal(ours, theirs)
    assert torch.equal(model.eval()(inputs), exact[0])


@needs_avx
def test_the_largest_products_do_not_overflow():
    model = adapted(64, 16, bias=False)
    model[0].base_layer.weight.fill_(1)
    use_int8(model)
    assert torch.allclose(model(1 - torch.eye(4, 64)), torch.tensor(63.0))


@needs_avx
def test_a_run_in_int8_says_so(tiny_recipe):
    assert train(load_recipe(tiny_recipe, {"adapter_rank": 2, "adapter_int8": True}))["precision"] == "fp32 with int8"


def test_int8_needs_an_adapter(tiny_recipe):
    with pytest.raises(ClaimgraphError, match="set adapter_rank"):
        load_recipe(tiny_recipe, {"adapter_int8": True})

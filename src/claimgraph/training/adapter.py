"""Train a low-rank adapter in place of the whole encoder, and still save ordinary checkpoints.

The frozen weights can be multiplied in 8 bits, which an x86 CPU does two or three times as fast as in fp32.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

from claimgraph.checkpoints.compact import Weights

_Packed = tuple[Tensor, Tensor]  # int8 [n, m] in oneDNN's layout, and each row's scale [n]
_ZERO = 128  # oneDNN takes unsigned inputs


def add_adapter(encoder: nn.Module, rank: int) -> None:
    """Freeze the encoder, and adapt each of its linear layers by B @ A.

    A state dict then holds the merged weights under their usual names, with the factors beside them.
    """
    linear = [name for name, module in encoder.named_modules() if isinstance(module, nn.Linear)]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=linear), encoder)
    for module in encoder.modules():
        if isinstance(module, LoraLayer):
            module.register_state_dict_post_hook(_merge)
            module.register_load_state_dict_pre_hook(_unmerge)


@torch.no_grad()
def take_up_factors(model: nn.Module, factors: Weights) -> None:
    """Go on with an adapter that is merged into the frozen weights, so that the result is again one adapter."""
    model.load_state_dict(model.state_dict() | {name: torch.from_numpy(factor) for name, factor in factors.items()})
    for layer in model.modules():
        if isinstance(layer, LoraLayer):
            layer.base_layer.weight -= layer.get_delta_weight("default")


@torch.no_grad()
def _merge(layer: Any, state: dict[str, torch.Tensor], prefix: str, *_: Any) -> None:
    for name in layer.base_layer.state_dict():
        state[prefix + name] = state.pop(f"{prefix}base_layer.{name}")
    state[prefix + "weight"] = state[prefix + "weight"] + layer.get_delta_weight("default")


def _unmerge(layer: Any, state: dict[str, torch.Tensor], prefix: str, *_: Any) -> None:
    for name, frozen in layer.base_layer.state_dict().items():
        del state[prefix + name]
        state[f"{prefix}base_layer.{name}"] = frozen


def use_merged_weights(model: nn.Module) -> None:
    """Multiply once by W + B @ A. That is more arithmetic, but a GPU waits for memory and calls, and it saves both."""
    for layer in model.modules():
        if isinstance(layer, LoraLayer):
            layer.forward = partial(_merged_forward, layer)


def _merged_forward(layer: Any, inputs: Tensor) -> Tensor:
    weight = torch.addmm(layer.base_layer.weight, layer.lora_B["default"].weight, layer.lora_A["default"].weight)
    return nn.functional.linear(inputs, weight, layer.base_layer.bias)


def use_int8(model: nn.Module) -> None:
    """Make each frozen linear layer multiply in 8 bits during training. Its stored weights do not change."""
    for layer in model.modules():
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
            layer.forward = _forward_of(layer)  # type: ignore[method-assign, assignment]


def _forward_of(layer: nn.Linear) -> Callable[[Tensor], Tensor]:
    exact, rows, columns = layer.forward, _packed(layer.weight), _packed(layer.weight.T)
    return lambda inputs: _Product.apply(inputs, rows, columns, layer.bias) if layer.training else exact(inputs)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, rows: _Packed, columns: _Packed, bias: Tensor | None) -> Tensor:
        context.columns = columns
        product = _multiplied(inputs, rows)
        return product if bias is None else product.add_(bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return _multiplied(gradients[0], context.columns), None, None, None


def _packed(weight: Tensor) -> _Packed:
    # Without VNNI, two products are added in 16 bits, which weights of more than 7 bits could overflow.
    scales = _peaks(weight) / (127 if torch.cpu._is_vnni_supported() else 63)
    levels = (weight / scales).round_().to(torch.int8).contiguous()
    return torch.ops.onednn.qlinear_prepack(levels, None), scales.flatten()


def _multiplied(inputs: Tensor, weight: _Packed) -> Tensor:
    """`inputs` [..., m] times the transpose of `weight` [n, m]."""
    rows = inputs.flatten(0, -2)
    scales = _peaks(rows) / 127
    levels = (rows / scales).add_(_ZERO + 0.5).to(torch.uint8)
    offsets = torch.zeros_like(weight[1], dtype=torch.long)
    unscaled_fp32: tuple = (1.0, 0, torch.float32, "none", [], "")
    product: Tensor = torch.ops.onednn.qlinear_pointwise(levels, 1.0, _ZERO, *weight, offsets, None, *unscaled_fp32)
    return product.mul_(scales).unflatten(0, inputs.shape[:-1])


def _peaks(matrix: Tensor) -> Tensor:
    return torch.maximum(matrix.amax(1, keepdim=True), -matrix.amin(1, keepdim=True)).clamp_(min=1e-30)

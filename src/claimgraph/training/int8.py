"""Train an adapter with the frozen weights in 8 bits, which an x86 CPU multiplies several times as fast as fp32.

What is left then is passes over the activations, so each layer makes as few as it can.
"""

from functools import partial
from typing import Any, NamedTuple

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

_TAIL = 8  # the bytes after a rounded row: its step and its least value, as two floats
_SLACK = 1e-8 / 255  # torch rounds with a step that is this much larger than the one it stores


class _Packed(NamedTuple):
    """A matrix [n, m]."""

    levels: Tensor  # int8 [n, m + _TAIL] in oneDNN's layout, with zeros where the inputs have their tail
    scales: Tensor  # [n]
    offsets: Tensor  # [2, n]: the sum of each rounded row, and the bias


def use_int8(model: nn.Module) -> None:
    """Make each adapted layer multiply in 8 bits during training. Its stored weights do not change."""
    for layer in model.modules():
        if isinstance(layer, LoraLayer):
            frozen = layer.base_layer
            packed = _packed(frozen.weight, frozen.bias), _packed(frozen.weight.T, None)
            layer.forward = partial(_forward, layer, *packed)


def _forward(layer: Any, rows: _Packed, columns: _Packed, inputs: Tensor) -> Tensor:
    if not layer.training:
        return type(layer).forward(layer, inputs)
    factors = layer.lora_A["default"].weight, layer.lora_B["default"].weight
    return _Product.apply(inputs.flatten(0, -2), *factors, rows, columns).unflatten(0, inputs.shape[:-1])


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, down: Tensor, up: Tensor, rows: _Packed, columns: _Packed) -> Tensor:
        low = inputs @ down.T
        context.columns = columns
        context.save_for_backward(inputs, low, down, up)
        return _multiplied(inputs, rows, low, up.T)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, low, down, up), (above,) = context.saved_tensors, gradients
        at_low = above @ up
        below = _multiplied(above, context.columns, at_low, down) if context.needs_input_grad[0] else None
        return below, at_low.T @ inputs, (low.T @ above).T, None, None


def _packed(weight: Tensor, bias: Tensor | None) -> _Packed:
    # Without VNNI, two products are added in 16 bits, which weights of more than 7 bits could overflow.
    scales = weight.abs().amax(1).clamp(min=1e-30) / (127 if torch.cpu._is_vnni_supported() else 63)
    levels = (weight / scales[:, None]).round()
    offsets = torch.stack([levels.sum(1) * scales, torch.zeros_like(scales) if bias is None else bias])
    padded = nn.functional.pad(levels, (0, _TAIL)).to(torch.int8).contiguous()
    return _Packed(torch.ops.onednn.qlinear_prepack(padded, None), scales, offsets)


def _multiplied(inputs: Tensor, weight: _Packed, low: Tensor, factor: Tensor) -> Tensor:
    """`inputs` [k, m] times the transpose of `weight`, plus its bias, plus `low` [k, r] times `factor` [r, n]."""
    rounded = torch.ops.quantized.embedding_bag_byte_prepack(inputs.contiguous())  # each row apart, in one pass
    step, least = rounded[:, -_TAIL:].flatten().clone().view(torch.float32).view(-1, 2).split(1, dim=1)
    zeros = torch.zeros(len(weight.scales), dtype=torch.long)
    unscaled_fp32: tuple = (1.0, 0, torch.float32, "none", [], "")
    product: Tensor = torch.ops.onednn.qlinear_pointwise(rounded, 1.0, 0, *weight[:2], zeros, None, *unscaled_fp32)
    terms = torch.cat([low, least, torch.ones_like(least)], dim=1), torch.cat([factor, weight.offsets])
    return product.mul_(step + _SLACK).addmm_(*terms)

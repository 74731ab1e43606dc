"""Train a low-rank adapter in place of the whole encoder, and still save ordinary checkpoints."""

from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn

from claimgraph.checkpoints.compact import Weights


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

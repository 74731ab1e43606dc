"""Have PEFT train and save the heads, which it knows only by names such as `classifier`."""

from collections.abc import Iterable, Iterator
from typing import Any

from torch import nn


def keep_heads_whole(model: nn.Module, configs: Iterable[Any]) -> None:
    """Add the heads to the `modules_to_save` of each config for token classification.

    Only the encoder keeps the adapter's layers. The heads train in full, and EDU-AP's segmenter not at all.
    """
    for config in configs:
        if config.task_type != "TOKEN_CLS":
            continue
        for name, module in list(model.named_modules()):
            if hasattr(module, "get_base_layer") and not name.startswith("encoder."):
                model.set_submodule(name, module.get_base_layer())
        heads = [name for name in _layers(model) if not name.startswith(("encoder.", "segmenter."))]
        config.modules_to_save = list(dict.fromkeys([*(config.modules_to_save or []), *heads]))


def _layers(module: nn.Module) -> Iterator[str]:
    """The names of the outermost modules that have weights of their own, or that PEFT has wrapped already."""
    for name, child in module.named_children():
        if list(child.parameters(recurse=False)) or hasattr(child, "original_module"):
            yield name
        else:
            yield from (f"{name}.{inner}" for inner in _layers(child))

"""Weights in little space: large matrices in 8 or 4 bits with a scale for each row, and the rest as fp16.

A bundle may hold low-rank factors in place of its encoder, which then comes from the Hub and is merged with them.
"""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from claimgraph.cache import sha256_of
from claimgraph.errors import ClaimgraphError, first_line

_SCALE = ":scale"
Weights = dict[str, np.ndarray]
_PREFIX = "encoder."
_A, _B = ".lora_A.default.weight", ".lora_B.default.weight"
_IN_8_BITS = (_PREFIX, "elements.context.")
_IN_4_BITS = ("context_layers.", "edge_scorer.", "label_scorer.")  # EDU-AP's heads have nine million weights


def compact(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    stored = {}
    for name, tensor in weights.items():
        if tensor.dtype == np.uint8:  # a file's bytes
            stored[name] = tensor
        elif name.startswith(_IN_8_BITS) and tensor.ndim == 2:
            stored[name], stored[name + _SCALE] = int8_rows(tensor)
        elif name.startswith(_IN_4_BITS) and tensor.ndim > 1 and tensor.shape[-1] % 2 == 0:
            stored[name], stored[name + _SCALE] = _nibble_rows(tensor)
        else:
            stored[name] = tensor.astype(np.float16)
    return stored


def expand(stored: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    weights = {}
    for name, tensor in stored.items():
        scales = stored.get(name + _SCALE)
        if scales is not None:
            levels = np.concatenate(np.divmod(tensor, 16), axis=-1) - 7.5 if tensor.dtype == np.uint8 else tensor
            weights[name] = levels.astype(np.float32) * scales
        elif not name.endswith(_SCALE):
            weights[name] = tensor if tensor.dtype == np.uint8 else tensor.astype(np.float32)
    return weights


def _nibble_rows(tensor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Round to 16 levels. The first half of each row goes into its bytes' high bits, and the second into the low."""
    scales = np.abs(tensor).max(axis=-1, keepdims=True).clip(min=1e-12).astype(np.float32) / np.float32(8)
    high, low = np.split(np.floor(tensor / scales + 8).clip(0, 15).astype(np.uint8), 2, axis=-1)
    return 16 * high + low, scales


def int8_rows(matrix: np.ndarray, least_peaks: np.ndarray | float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Round a matrix to int8 levels of up to 127, and give each row's scale [rows, 1]."""
    peaks = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), least_peaks)
    scales = np.maximum(peaks, 1e-12).astype(np.float32) / np.float32(127)
    return np.round(matrix / scales).astype(np.int8), scales


def factors_of(weights: Weights) -> Weights:
    """The adapter's factors; none if the whole encoder was trained."""
    return {name: tensor for name, tensor in weights.items() if name.endswith((_A, _B))}


def split_adapter(weights: Weights, encoder: str, revision: str | None) -> tuple[Weights, dict[str, Any]]:
    """The factors and heads, and the record from which `merge_adapter` restores the rest."""
    path = _encoder_file(encoder, revision)
    own = {name: tensor for name, tensor in weights.items() if not name.startswith(_PREFIX) or name.endswith((_A, _B))}
    theirs = list(load_file(path))
    names = {name: _their_name(name.removeprefix(_PREFIX), theirs) for name in weights if name not in own}
    commit = None if Path(encoder).is_absolute() else path.parent.name
    record = {"name": encoder, "revision": commit, "sha256": sha256_of(path), "tensors": names}
    for name, tensor in merge_adapter(own, record).items():
        if not np.allclose(tensor, weights[name], atol=1e-2):  # a checkpoint may have been merged in bf16
            raise ClaimgraphError(f"{name} is not {encoder} plus the adapter. Train the adapter from that encoder.")
    return own, record


def merge_adapter(own: Weights, record: dict[str, Any]) -> Weights:
    path = _encoder_file(record["name"], record["revision"])
    if sha256_of(path) != record["sha256"]:
        raise ClaimgraphError(
            f"{path} is not the {record['name']} that the model was trained on: its checksum differs. "
            f"Delete {path.resolve()}, and try again."
        )
    encoder = load_file(path)
    merged = {name: tensor for name, tensor in own.items() if not name.endswith((_A, _B))}
    for name, their_name in record["tensors"].items():
        layer = name.removesuffix(".weight")
        merged[name] = encoder[their_name].astype(np.float32)
        if layer + _A in own:
            merged[name] += own[layer + _B] @ own[layer + _A]
    return merged


def _their_name(name: str, theirs: list[str]) -> str:
    """A weight's name in the encoder's published file, which may add a prefix or say gamma and beta."""
    old = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")
    return next(their for their in theirs if {name, old} & {their, their.partition(".")[2]})


def _encoder_file(name: str, revision: str | None) -> Path:
    if Path(name).is_absolute():
        return Path(name) / "model.safetensors"
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "model.safetensors", revision=revision))
    except Exception as error:  # the client raises its HTTP library's errors too
        raise ClaimgraphError(
            f"the model needs its encoder, {name}, which could not be downloaded: {first_line(error)}. "
            "Connect to the network once and try again, or use the model small, which works offline."
        ) from None

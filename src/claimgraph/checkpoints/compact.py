"""Weights in a quarter of the space: the encoder's matrices as int8 with a scale per row, the rest as fp16."""

import numpy as np

_SCALE = ":scale"


def compact(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    stored = {}
    for name, tensor in weights.items():
        if name.startswith("encoder.") and tensor.ndim == 2:
            scale = np.maximum(np.abs(tensor).max(axis=1, keepdims=True), 1e-12).astype(np.float32) / 127
            stored[name], stored[name + _SCALE] = np.round(tensor / scale).astype(np.int8), scale
        else:
            stored[name] = tensor.astype(np.float16)
    return stored


def expand(stored: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        name: tensor.astype(np.float32) * stored.get(name + _SCALE, np.float32(1))
        for name, tensor in stored.items()
        if not name.endswith(_SCALE)
    }

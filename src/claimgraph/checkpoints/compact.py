"""Weights in a quarter of the space: the encoder's matrices as int8 with a scale per row, the rest as fp16."""

import numpy as np

_SCALE = ":scale"


def compact(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    stored = {}
    for name, tensor in weights.items():
        if name.startswith("encoder.") and tensor.ndim == 2:
            stored[name], stored[name + _SCALE] = int8_rows(tensor)
        else:
            stored[name] = tensor.astype(np.float16)
    return stored


def expand(stored: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        name: tensor.astype(np.float32) * stored.get(name + _SCALE, np.float32(1))
        for name, tensor in stored.items()
        if not name.endswith(_SCALE)
    }


def int8_rows(matrix: np.ndarray, least_peaks: np.ndarray | float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Levels up to 127, and each row's scale [rows, 1]."""
    peaks = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), least_peaks)
    scales = np.maximum(peaks, 1e-12).astype(np.float32) / np.float32(127)
    return np.round(matrix / scales).astype(np.int8), scales

"""The parser's first stage for ONNX Runtime: an int8 encoder of BERT's shape, which reads one window at a time.

Each token's activations have their own scale, and nothing is padded, so a window's result depends on nothing else.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from claimgraph.inference.onnx_graph import OnnxGraph, Value

# Without VNNI, x86 adds each two products in 16 bits and saturates. 2 * 255 * 64 still fits.
WEIGHT_LIMIT = 64
_LOWEST_GELU = 0.17
_GELU_ZERO = 16  # its results are hardly negative, so most of the 256 levels lie above zero


class _Quantised(NamedTuple):
    levels: Value
    scales: Value
    zero: int


def word_stage(weight: Callable[[str], np.ndarray], encoder: dict[str, Any]) -> bytes:
    """`ClaimgraphParser.score_words`, for `input_ids` [1, L]. `encoder` is the encoder's config."""
    graph = OnnxGraph(weight, {"input_ids": np.int64, "word_index": np.int64})
    hidden = _embeddings(graph, encoder)
    count = encoder["num_hidden_layers"]
    for index in range(count):
        hidden = _layer(graph, f"encoder.encoder.layer.{index}", hidden, encoder, only_words=index == count - 1)
    vectors = graph("Squeeze", hidden, [0])
    return graph.serialised(vectors=vectors, tags=graph("LogSoftmax", graph.linear(vectors, "tag_head")))


def _embeddings(graph: OnnxGraph, encoder: dict[str, Any]) -> Value:
    def weight(name: str) -> np.ndarray:
        return graph.weight(f"encoder.embeddings.{name}")

    levels, scales = _by_row(weight("word_embeddings.weight"), 127)
    words = graph("Mul", graph.as_float(graph("Gather", levels, "input_ids")), graph("Gather", scales, "input_ids"))
    first = 0 if encoder["model_type"] == "bert" else encoder["pad_token_id"] + 1
    places = weight("position_embeddings.weight")[first:] + weight("token_type_embeddings.weight")[0]
    summed = graph("Add", words, graph("Slice", places, [0], graph("Shape", "input_ids", start=1), [0]))
    norm = weight("LayerNorm.weight"), weight("LayerNorm.bias")
    return graph("LayerNormalization", summed, *norm, epsilon=encoder["layer_norm_eps"])


def _layer(graph: OnnxGraph, name: str, hidden: Value, encoder: dict[str, Any], *, only_words: bool) -> Value:
    """With `only_words`, it leaves out the rows of the prefix and of later subwords, which nothing reads."""

    def add_and_norm(x: _Quantised, residual: Value, part: str) -> Value:
        weights = (graph.weight(f"{name}.{part}.{end}") for end in ("LayerNorm.weight", "LayerNorm.bias", "dense.bias"))
        projected = _product(graph, x, f"{name}.{part}.dense")
        return graph("SkipLayerNormalization", projected, residual, *weights, epsilon=encoder["layer_norm_eps"])

    everything = asking = _signed(graph, hidden)
    if only_words:
        hidden = graph("Gather", hidden, "word_index", axis=1)
        asking = _signed(graph, hidden)
    roles = {
        f"{name}.attention.self.{role}": x
        for role, x in [("query", asking), ("key", everything), ("value", everything)]
    }
    projections = [graph("Add", _product(graph, x, role), graph.weight(f"{role}.bias")) for role, x in roles.items()]
    attended = graph("MultiHeadAttention", *projections, num_heads=encoder["num_attention_heads"])
    hidden = add_and_norm(_signed(graph, attended), hidden, "attention.output")
    wide = _product(graph, _signed(graph, hidden), f"{name}.intermediate.dense")
    wide = graph("BiasGelu", wide, graph.weight(f"{name}.intermediate.dense.bias"))
    return add_and_norm(_after_gelu(graph, wide), hidden, "output")


def _signed(graph: OnnxGraph, x: Value) -> _Quantised:
    return _quantised(graph, x, graph("Abs", x), zero=128, least_scale=1e-12)


def _after_gelu(graph: OnnxGraph, x: Value) -> _Quantised:
    return _quantised(graph, x, x, zero=_GELU_ZERO, least_scale=_LOWEST_GELU / _GELU_ZERO)


def _quantised(graph: OnnxGraph, x: Value, sizes: Value, *, zero: int, least_scale: float) -> _Quantised:
    scales = graph("Max", graph("Mul", graph("ReduceMax", sizes, [-1]), 1 / (255 - zero)), least_scale)
    scaled = graph("Mul", x, graph("Reciprocal", scales))
    return _Quantised(graph("QuantizeLinear", scaled, 1.0, np.uint8(zero)), scales, zero)


def _product(graph: OnnxGraph, x: _Quantised, layer: str) -> Value:
    levels, scales = _by_row(graph.weight(f"{layer}.weight"), WEIGHT_LIMIT)
    product = graph("MatMulIntegerToFloat", x.levels, levels.T, 1.0, scales.ravel(), np.uint8(x.zero))
    return graph("Mul", product, x.scales)


def _by_row(matrix: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), np.float32(1e-12)) / np.float32(limit)
    return np.round(matrix / scales).astype(np.int8), scales

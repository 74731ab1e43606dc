"""Put a checkpoint's weights into the parser's export, fuse the encoder's operators and make them compute in int8.

The encoder reads one unpadded window, and each token has its own scale, so a window's result depends on nothing else.
"""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper
from safetensors import safe_open

from claimgraph.checkpoints.compact import int8_rows
from claimgraph.checkpoints.folders import read_config
from claimgraph.errors import needing_full_install
from claimgraph.files import replacing

_FUSED = dict.fromkeys(["BiasGelu", "MatMulIntegerToFloat", "MultiHeadAttention"], "com.microsoft")
_ROW_BY_ROW = {"Add", "Gelu", "LayerNormalization", "MatMul"}
# What gives an activation's size, the level of zero, and the least scale. GELU never goes below -0.17.
_SIGNED, _AFTER_GELU = ("Abs", 128, 1e-12), ("Identity", 16, 0.17 / 16)


def convert(checkpoint: Path, network: Path, *files: Path) -> None:
    """Each file's name ends in that of its stage. Torch is needed only if the export, `network`, must be made."""
    config = read_config(checkpoint)
    with safe_open(checkpoint / "model.safetensors", "numpy") as tensors:
        try:
            onnx.load(network).graph.output[0]
        except Exception:  # it is missing, empty or damaged, and protobuf has its own errors
            with needing_full_install("a model of a new shape"):
                from claimgraph.checkpoints.onnx_export import export_network

            export_network(config, network)
        for file in files:
            graph = _Graph(onnx.load(network), stage := file.stem.rpartition("-")[2], tensors)
            if stage == "words":
                _fuse_attention(graph, config["encoder_config"]["num_attention_heads"])
                _keep_only_words_in_last_layer(graph)
                _quantise_embeddings(graph)
                _quantise_products(graph)
            with replacing(file) as temporary:
                temporary.write_bytes(graph.serialised())


class _Graph:
    """The part of an export that computes one stage, with the means to rewrite it."""

    def __init__(self, network: onnx.ModelProto, stage: str, tensors: Any) -> None:
        self.network, self.tensors = network, tensors
        self.inputs = {value.name: value for value in network.graph.input}
        self.nodes = {value: node for node in network.graph.node for value in node.output if value}
        self.constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in network.graph.initializer}
        self.outputs = {value.name: value for value in network.graph.output if value.name.startswith(f"{stage}/")}

    def weight(self, name: str) -> np.ndarray:
        """Decoding trusts the config, so weights of other sizes would give wrong graphs without a word."""
        array, axes = self.tensors.get_tensor(name), self.inputs[name].type.tensor_type.shape.dim
        if array.shape != tuple(axis.dim_value for axis in axes):
            sys.exit(f"{name} does not have the size that config.json gives it")
        return array.astype(np.float32, copy=False)

    def add(self, operator: str, *inputs: Any, replacing: NodeProto | None = None, **attributes: Any) -> str:
        """Add a node, and return its result's name. An input that is no name becomes a constant."""
        result = replacing.output[0] if replacing else f"{operator}{len(self.nodes)}"
        names = [value if isinstance(value, str) else f"{result}:{place}" for place, value in enumerate(inputs)]
        for name, value in zip(names, inputs, strict=True):
            if not isinstance(value, str):
                self.constants[name] = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self.nodes[result] = helper.make_node(operator, names, [result], domain=_FUSED.get(operator), **attributes)
        return result

    def chain(self, value: str, operator: str, *earlier: str) -> list[NodeProto]:
        """The node that gives `value`, the one that gives its first input, and so on; none if the operators differ."""
        if value not in self.nodes or self.nodes[value].op_type != operator:
            return []
        rest = self.chain(self.nodes[value].input[0], *earlier) if earlier else []
        return [self.nodes[value], *rest] if len(rest) == len(earlier) else []

    def find(self, *operators: str) -> list[list[NodeProto]]:
        """Each `chain` of these operators, from the first to be computed to the last."""
        return [nodes for value in self._needed() if (nodes := self.chain(value, *operators))]

    def _needed(self) -> Iterator[str]:
        """The values that the outputs depend on, each after its own inputs."""
        seen, stack = set(), [(value, False) for value in self.outputs]
        while stack:
            value, is_ready = stack.pop()
            if is_ready:
                yield value
            elif value not in seen:
                seen.add(value)
                inputs = self.nodes[value].input if value in self.nodes else []
                stack += [(value, True), *((name, False) for name in inputs)]

    def serialised(self) -> bytes:
        """With its weights, and without the nodes that nothing reads."""
        needed, model = list(self._needed()), onnx.ModelProto(ir_version=self.network.ir_version)
        model.opset_import.extend([*self.network.opset_import, helper.make_opsetid("com.microsoft", 1)])
        model.graph.node.extend({id(node): node for node in map(self.nodes.get, needed) if node}.values())
        model.graph.output.extend(self.outputs.values())
        for name in needed:
            if name in self.constants:
                model.graph.initializer.append(numpy_helper.from_array(self.constants[name], name))
            elif name in self.inputs and "." in name:  # a weight's key
                model.graph.initializer.append(numpy_helper.from_array(self.weight(name), name))
            elif name in self.inputs:
                model.graph.input.append(self.inputs[name])
        return model.SerializeToString()


def _fuse_attention(graph: _Graph, heads: int) -> None:
    for merged, _, attention in graph.find("Reshape", "Transpose", "Attention"):
        unsplit = [graph.chain(value, "Transpose", "Reshape")[1].input[0] for value in attention.input[:3]]
        graph.add("MultiHeadAttention", *unsplit, num_heads=heads, replacing=merged)  # with no padding to mask


def _keep_only_words_in_last_layer(graph: _Graph) -> None:
    """Nothing reads the rows of the prefix and of later subwords there, except as keys and values."""
    [(picked, flattened)] = graph.find("GatherND", "Reshape")
    [attention] = graph.find("MultiHeadAttention")[-1]
    layer_input = graph.chain(attention.input[1], "Add", "MatMul")[1].input[0]

    @cache
    def word_rows(value: str) -> str:
        if value == layer_input:
            return graph.add("Gather", value, "word_index", axis=1)
        if value in attention.output:
            attention.input[0] = word_rows(attention.input[0])
        elif (node := graph.nodes.get(value)) and node.op_type in _ROW_BY_ROW:
            node.input[:] = [word_rows(name) for name in node.input]
        return value

    graph.add("Squeeze", word_rows(flattened.input[0]), [0], replacing=picked)


def _quantise_embeddings(graph: _Graph) -> None:
    """Positions and token types are summed first: another order rounds otherwise, and int8 would magnify that."""
    with_positions, with_types, lookup = graph.find("Add", "Add", "Gather")[0]
    levels, scales = (graph.add("Gather", part, lookup.input[1]) for part in int8_rows(graph.weight(lookup.input[0])))
    words = graph.add("Mul", graph.add("Cast", levels, to=onnx.TensorProto.FLOAT), scales)
    graph.add("Add", words, graph.add("Add", with_positions.input[1], with_types.input[1]), replacing=with_positions)


def _quantise_products(graph: _Graph) -> None:
    @cache
    def quantised(x: str) -> tuple[str, str, np.uint8]:
        sizes, zero, least = _AFTER_GELU if graph.chain(x, "BiasGelu") else _SIGNED
        peaks = graph.add("ReduceMax", graph.add(sizes, x), [-1])
        scales = graph.add("Max", graph.add("Mul", peaks, 1 / (255 - zero)), least)
        scaled = graph.add("Mul", x, graph.add("Reciprocal", scales))
        return graph.add("QuantizeLinear", scaled, 1.0, np.uint8(zero)), scales, np.uint8(zero)

    for gelu, biased in graph.find("Gelu", "Add"):
        graph.add("BiasGelu", *biased.input, replacing=gelu)
    for [product] in graph.find("MatMul"):
        x, x_scales, zero = quantised(product.input[0])
        [transposed] = graph.chain(product.input[1], "Transpose")
        levels, scales = unsaturating_rows(graph.weight(transposed.input[0]))
        unscaled = graph.add("MatMulIntegerToFloat", x, levels.T, 1.0, scales.ravel(), zero)
        graph.add("Mul", unscaled, x_scales, replacing=product)


def unsaturating_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 rows in which no two neighbours add up to more than 128.

    Without VNNI, x86 adds the products of each two neighbours in 16 bits, and saturates. 255 * 128 still fits.
    Every CPU gets these weights, so that all give the same result.
    """
    pairs = np.add.reduceat(matrix, np.arange(0, matrix.shape[1], 2), axis=1)
    return int8_rows(matrix, least_peaks=np.abs(pairs).max(axis=1, keepdims=True))


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))

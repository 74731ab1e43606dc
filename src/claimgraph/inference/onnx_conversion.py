"""Put a checkpoint's weights into the parser's export, and fuse and quantise the encoder's operators."""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from safetensors import safe_open

from claimgraph.checkpoints.folders import read_config
from claimgraph.errors import needing_full_install
from claimgraph.files import replacing
from claimgraph.inference.onnx_network import Network
from claimgraph.inference.onnx_quantisation import quantise_embeddings, quantise_products

_ROW_BY_ROW = {"Add", "Gelu", "LayerNormalization", "MatMul"}
_PROBE_TOKENS = 64


def convert(checkpoint: Path, export: Path, *files: Path) -> None:
    """Each file's name ends in that of its stage. Torch is needed only if the `export` must be made."""
    config = read_config(checkpoint)
    encoder = config["encoder_config"]
    probe = np.linspace(0, encoder["vocab_size"] - 1, min(_PROBE_TOKENS, config["window"]), dtype=np.int64)[None]
    with safe_open(checkpoint / "model.safetensors", "numpy") as tensors:
        try:
            onnx.load(export).graph.output[0]
        except Exception:  # it is missing, empty or damaged, and protobuf has its own errors
            with needing_full_install("a model of a new shape"):
                from claimgraph.checkpoints.onnx_export import export_network

            export_network(config, export)
        for file in files:
            network = Network(onnx.load(export), stage := file.stem.rpartition("-")[2], tensors)
            if stage == "words":
                _fuse_attention(network, encoder["num_attention_heads"])
                _keep_only_words_in_last_layer(network)
                quantise_embeddings(network)
                quantise_products(network, probe)
            with replacing(file) as temporary:
                temporary.write_bytes(network.serialised())


def _fuse_attention(network: Network, heads: int) -> None:
    for merged, _, attention in network.find("Reshape", "Transpose", "Attention"):
        unsplit = [network.chain(value, "Transpose", "Reshape")[1].input[0] for value in attention.input[:3]]
        # There is no padding to mask.
        network.add("Attention", *unsplit, q_num_heads=heads, kv_num_heads=heads, replacing=merged)


def _keep_only_words_in_last_layer(network: Network) -> None:
    """Nothing reads the rows of the prefix and of later subwords there, except as keys and values."""
    [(picked, flattened)] = network.find("GatherND", "Reshape")
    [attention] = network.find("Attention")[-1]
    layer_input = network.chain(attention.input[1], "Add", "MatMul")[1].input[0]

    @cache
    def word_rows(value: str) -> str:
        if value == layer_input:
            return network.add("Gather", value, "word_index", axis=1)
        if value in attention.output:
            attention.input[0] = word_rows(attention.input[0])
        elif (node := network.nodes.get(value)) and node.op_type in _ROW_BY_ROW:
            node.input[:] = [word_rows(name) for name in node.input]
        return value

    network.add("Squeeze", word_rows(flattened.input[0]), [0], replacing=picked)


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))

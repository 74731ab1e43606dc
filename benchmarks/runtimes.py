"""A bundled parser's encoder on ONNX Runtime and on OpenVINO, on one core. Run it while idle.

pip install --no-deps openvino  # its dependencies would bring its telemetry
CLAIMGRAPH_DATA=... python benchmarks/runtimes.py [MODEL [ESSAYS]]

The error is that of the words' vectors, relative to fp32. OpenVINO's static scales come from the timed windows
themselves, and it has met each shape before it is timed. Both favour it.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import onnx
import onnxruntime
import openvino
from safetensors import safe_open

import claimgraph
from claimgraph.checkpoints.bundles import NETWORK_FILE, WEIGHTS
from claimgraph.checkpoints.compact import int8_rows
from claimgraph.checkpoints.folders import find_checkpoint, read_config
from claimgraph.inference.onnx_backend import converted, onnx_predictor, session_options
from claimgraph.inference.onnx_network import Network
from claimgraph.inference.parser import Parser

VECTORS, ROUNDS = "words/vectors", 3


def windows_of(model: str, essays: int) -> list[dict]:
    checkpoint, windows = find_checkpoint(model), []
    predictor = onnx_predictor(checkpoint, read_config(checkpoint))

    def noted(**arrays):
        windows.append({name: arrays[name] for name in ("input_ids", "word_index")})
        return predictor.word_stage(**arrays)

    Parser(replace(predictor, word_stage=noted))(claimgraph.load_corpus("aaec")["validation"]["text"][:essays])
    return windows


def in_fp32(model: str) -> Network:
    tensors = safe_open(find_checkpoint(model) / "model.safetensors", "numpy")
    network = Network(onnx.load(WEIGHTS / model / NETWORK_FILE), "words", tensors)
    for [attention] in network.find("Attention"):
        del attention.input[3:]  # a window has no padding to mask
    return network


def with_int8_weights(network: Network) -> Network:
    """OpenVINO then quantises the activations as they come."""
    for [product] in network.find("MatMul"):
        transposed = network.nodes[product.input[1]]
        levels, scales = int8_rows(network.weight(transposed.input[0]))
        transposed.input[0] = network.add("Mul", network.add("Cast", levels, to=onnx.TensorProto.FLOAT), scales)
    return network


def with_static_scales(network: Network, windows: list[dict]) -> Network:
    @cache
    def quantised(x: str) -> str:
        low, high = min(own[x].min() for own in seen), max(own[x].max() for own in seen)
        scale = float(high - low) / 255
        zero = np.uint8(round(-low / scale))
        return network.add("DequantizeLinear", network.add("QuantizeLinear", x, scale, zero), scale, zero)

    inputs = sorted({product.input[0] for [product] in network.find("MatMul")})
    session = onnxruntime.InferenceSession(network.serialised(*inputs, VECTORS), session_options())
    seen = [dict(zip(inputs, session.run(inputs, window), strict=True)) for window in windows[:8]]
    for [product] in network.find("MatMul"):
        levels, scales = int8_rows(network.weight(network.nodes[product.input[1]].input[0]))
        weights = network.add("DequantizeLinear", levels.T, scales.ravel(), axis=1)
        product.input[:] = quantised(product.input[0]), weights
    return network


def on_onnx_runtime(network: bytes) -> Callable:
    session = onnxruntime.InferenceSession(network, session_options())
    return lambda window: session.run([VECTORS], window)[0]


def on_openvino(network: Network, precision: str, **settings: int) -> Callable:
    core = openvino.Core()
    settings |= {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": precision}
    request = core.compile_model(core.read_model(network.serialised()), "CPU", settings).create_infer_request()
    return lambda window: request.infer(window)[VECTORS]


def main(model: str = "small", essays: str = "12") -> None:
    checkpoint, windows = find_checkpoint(model), windows_of(model, int(essays))
    shipped = converted(checkpoint, read_config(checkpoint))["words"].read_bytes()
    runtimes = {
        "ONNX Runtime, fp32": on_onnx_runtime(in_fp32(model).serialised()),
        "ONNX Runtime, int8 as shipped": on_onnx_runtime(shipped),
        "OpenVINO, bf16": on_openvino(in_fp32(model), "bf16"),
        "OpenVINO, dynamic int8": on_openvino(
            with_int8_weights(in_fp32(model)), "f32", DYNAMIC_QUANTIZATION_GROUP_SIZE=128
        ),
        "OpenVINO, static int8": on_openvino(with_static_scales(in_fp32(model), windows), "f32"),
    }
    vectors = {name: np.concatenate([run(window) for window in windows]) for name, run in runtimes.items()}
    exact, seconds = vectors["ONNX Runtime, fp32"], Counter()
    for window in windows * ROUNDS:  # in turns, since a machine's speed drifts
        for name, run in runtimes.items():
            start = time.process_time()
            run(window)
            seconds[name] += time.process_time() - start
    print("| Runtime | ms an essay | Error |\n|---|---|---|")
    for name, own in vectors.items():
        error = np.linalg.norm(own - exact) / np.linalg.norm(exact)
        print(f"| {name} | {1000 * seconds[name] / ROUNDS / int(essays):.1f} | {error:.1%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Make the encoder compute in int8.

It reads one unpadded window at a time, and activations take their scales from that window alone. So a window's result
depends on no other text.
"""

from collections import defaultdict

import numpy as np
import onnx
import onnxruntime

from claimgraph.checkpoints.compact import int8_rows
from claimgraph.inference.onnx_backend import session_options
from claimgraph.inference.onnx_network import Network

_GELU_FLOOR, _GELU_ZERO = 0.17, np.uint8(16)  # GELU never goes below -0.17, which needs few of the 256 levels


def quantise_embeddings(network: Network) -> None:
    """Positions and token types are summed first: another order rounds otherwise, and int8 would magnify that."""
    with_positions, with_types, lookup = network.find("Add", "Add", "Gather")[0]
    levels, scales = (
        network.add("Gather", part, lookup.input[1]) for part in int8_rows(network.weight(lookup.input[0]))
    )
    words = network.add("Mul", network.add("Cast", levels, to=onnx.TensorProto.FLOAT), scales)
    network.add(
        "Add", words, network.add("Add", with_positions.input[1], with_types.input[1]), replacing=with_positions
    )


def quantise_products(network: Network, probe: np.ndarray) -> None:
    """`probe` holds token ids [1, tokens], which show the channels that are large for any text."""
    readers = defaultdict(list)
    for biased, product in network.find("Add", "MatMul"):
        readers[product.input[0]].append((biased, product))
    normalised = [x for x in readers if network.chain(x, "LayerNormalization") or network.chain(x, "Gather")]
    peaks = _channel_peaks(network, normalised, probe)
    for x, products in readers.items():
        matrices = [network.weight(network.nodes[product.input[1]].input[0]) for _, product in products]
        factors = _smoothing_factors(peaks[x], np.vstack(matrices)) if x in peaks else 1
        smoothed = network.add("Mul", x, 1 / factors) if x in peaks else x
        for (biased, product), matrix in zip(products, matrices, strict=True):
            levels, scales = unsaturating_rows(matrix * factors)
            weights = levels.T, scales.ravel()
            if network.chain(x, "Gelu"):
                _multiply_by_token(network, product, *weights)
            else:  # one operator quantises, multiplies, rescales and adds the bias
                network.add("DynamicQuantizeMatMul", smoothed, *weights, "", biased.input[1], replacing=biased)


def _channel_peaks(network: Network, values: list[str], probe: np.ndarray) -> dict[str, np.ndarray]:
    """Each value is computed from those before it. A session for all would hold several copies of every weight."""
    tokens, results = {"input_ids": probe, "word_index": np.arange(probe.size)}, dict[str, np.ndarray]()
    for value in values:
        part = network.serialised(value, given=results)
        session = onnxruntime.InferenceSession(part, session_options(), ["CPUExecutionProvider"])
        [results[value]] = session.run(None, {own.name: (tokens | results)[own.name] for own in session.get_inputs()})
    return {value: np.abs(rows).max(axis=0) for value, [rows] in results.items()}


def _smoothing_factors(peaks: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """What to divide each channel by, and to multiply its weights by, as in SmoothQuant (Xiao et al. 2023).

    A few channels are tens of times the size of the rest, and would leave those few levels.
    """
    sizes = np.linalg.norm(matrix, axis=0)
    return np.sqrt(peaks.clip(min=1e-3) / sizes.clip(min=1e-3))


def _multiply_by_token(network: Network, product: onnx.NodeProto, levels: np.ndarray, scales: np.ndarray) -> None:
    """After GELU a few tokens are far larger than the rest, so each token gets a scale of its own."""
    x, zero = product.input[0], int(_GELU_ZERO)
    x_scales = network.add("Mul", network.add("ReduceMax", x, [-1]), 1 / (255 - zero))
    x_scales = network.add("Max", x_scales, _GELU_FLOOR / zero)
    x = network.add("QuantizeLinear", network.add("Mul", x, network.add("Reciprocal", x_scales)), 1.0, _GELU_ZERO)
    network.add(
        "Mul", network.add("MatMulIntegerToFloat", x, levels, 1.0, scales, _GELU_ZERO), x_scales, replacing=product
    )


def unsaturating_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 rows in which no two neighbours add up to more than 128.

    Without VNNI, x86 adds the products of each two neighbours in 16 bits, and saturates. 255 * 128 still fits.
    Every CPU gets these weights, so one converted file serves them all.
    """
    pairs = np.add.reduceat(matrix, np.arange(0, matrix.shape[1], 2), axis=1)
    return int8_rows(matrix, least_peaks=np.abs(pairs).max(axis=1, keepdims=True))

"""Make the encoder compute in int8.

It reads one unpadded window at a time, and activations take their scales from that window alone. So a window's result
depends on no other text.
"""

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
    products = network.find("Add", "MatMul")
    inputs = sorted({product.input[0] for _, product in products})
    normalised = [x for x in inputs if network.chain(x, "LayerNormalization") or network.chain(x, "Gather")]
    factors = _smoothing_factors(network, normalised, probe)
    smoothed = {x: network.add("Mul", x, 1 / own) for x, own in factors.items()}
    for biased, product in products:
        x, [transposed] = product.input[0], network.chain(product.input[1], "Transpose")
        levels, scales = unsaturating_rows(network.weight(transposed.input[0]) * factors.get(x, 1))
        weights = levels.T, scales.ravel()
        if network.chain(x, "Gelu"):
            _multiply_by_token(network, product, *weights)
        else:  # one operator quantises, multiplies, rescales and adds the bias
            network.add("DynamicQuantizeMatMul", smoothed.get(x, x), *weights, "", biased.input[1], replacing=biased)


def _smoothing_factors(network: Network, values: list[str], probe: np.ndarray) -> dict[str, np.ndarray]:
    """What to divide each channel by, and to multiply its weights by, as in SmoothQuant (Xiao et al. 2023).

    A few channels are tens of times the size of the rest, and would leave those few levels. The factors are powers of
    two, so they round nothing, and a CPU's own rounding all but never changes them.
    """
    session = onnxruntime.InferenceSession(network.serialised(*values), session_options(), ["CPUExecutionProvider"])
    arrays = {"input_ids": probe, "word_index": np.arange(probe.size)}
    factors = {}
    for value, [rows] in zip(values, session.run(values, arrays), strict=True):
        sizes = np.maximum(np.linalg.norm(rows, axis=0), 1e-12)
        factors[value] = np.exp2(np.round(np.log2(np.maximum(sizes / np.median(sizes), 1)) / 2))
    return factors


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
    Every CPU gets these weights, so that all give the same result.
    """
    pairs = np.add.reduceat(matrix, np.arange(0, matrix.shape[1], 2), axis=1)
    return int8_rows(matrix, least_peaks=np.abs(pairs).max(axis=1, keepdims=True))

"""The parser's second stage for ONNX Runtime, in fp32. A test holds it equal to `ClaimgraphParser.score_spans`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from claimgraph.inference.onnx_graph import OnnxGraph, Value
from claimgraph.model_code.processing_parser import IMPOSSIBLE


def span_stage(weight: Callable[[str], np.ndarray], config: dict[str, Any]) -> bytes:
    inputs = {"word_vectors": np.float32, "bounds": np.int64, "flags": np.float32, "candidates": np.int64}
    graph = OnnxGraph(weight, inputs)
    spans = _span_vectors(graph)
    pairs = _pair_vectors(graph, spans, config["max_link_distance"])
    links = graph("Squeeze", graph.linear(pairs, "link_head"), [-1])
    links = graph("Where", graph("Less", "candidates", 0), IMPOSSIBLE, links)
    root = graph.linear(spans, "root_head")
    if config["scheme"].get("structure", "forest") == "forest":
        heads = graph("LogSoftmax", graph("Concat", root, links, axis=1))
    else:
        logits = graph("Concat", root, graph("Sub", links, root), axis=1)
        heads = graph("Neg", graph("Softplus", graph("Neg", logits)))
    return graph.serialised(
        types=graph("LogSoftmax", graph.linear(spans, "type_head")),
        stances=graph("LogSoftmax", graph.linear(spans, "stance_head")),
        heads=heads,
        relations=graph("LogSoftmax", graph.linear(pairs, "relation_head")),
    )


def _span_vectors(graph: OnnxGraph) -> Value:
    start, stop = (graph("Gather", "bounds", column, axis=1) for column in (0, 1))
    totals = graph("Pad", graph("CumSum", "word_vectors", 0), [1, 0, 0, 0])
    lengths = graph("Unsqueeze", graph.as_float(graph("Sub", stop, start)), [1])
    mean = graph("Div", graph("Sub", graph("Gather", totals, stop), graph("Gather", totals, start)), lengths)
    before = graph("Gather", "word_vectors", graph("Max", graph("Sub", start, 1), 0))
    before = graph("Mul", before, graph("Sub", 1.0, graph("Gather", "flags", [2], axis=1)))
    parts = graph("Concat", mean, graph("Gather", "word_vectors", start), before, axis=1)
    spans = graph("Gelu", graph.linear(parts, "span_projection"))
    return graph("Add", spans, _in_context(graph, graph("Concat", spans, "flags", axis=1)))


def _in_context(graph: OnnxGraph, spans: Value) -> Value:
    def both_ways(name: str) -> np.ndarray:
        """Torch orders the gates i, f, c, o, and ONNX i, o, f, c."""
        gates = [np.split(graph.weight(f"span_context.{name}_l0{way}"), 4) for way in ("", "_reverse")]
        return np.array([np.concatenate([own[index] for index in (0, 3, 1, 2)]) for own in gates])

    recurrent, biases = both_ways("weight_hh"), np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1)
    inputs = graph("Unsqueeze", spans, [1]), both_ways("weight_ih"), recurrent, biases
    return graph("Flatten", graph("LSTM", *inputs, direction="bidirectional", hidden_size=recurrent.shape[-1]))


def _pair_vectors(graph: OnnxGraph, spans: Value, reach: int) -> Value:
    targets = graph("Gather", spans, graph("Max", "candidates", 0))
    sources = graph("Expand", graph("Unsqueeze", spans, [1]), graph("Shape", targets))
    own = graph("Range", 0, graph("Gather", graph("Shape", "candidates"), 0), 1)
    distances = graph("Clip", graph("Sub", "candidates", graph("Unsqueeze", own, [1])), -reach, reach)
    distances = graph("Gather", graph.weight("distance.weight"), graph("Add", distances, reach))
    parts = graph("Concat", sources, targets, graph("Mul", sources, targets), distances, axis=2)
    return graph("Gelu", graph.linear(parts, "pair_projection"))

"""Where one core's time goes when `small` parses on ONNX Runtime. Run it while idle.

CLAIMGRAPH_DATA=... python benchmarks/breakdown.py
"""

import json
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import onnxruntime

import claimgraph
from claimgraph.checkpoints.folders import find_checkpoint, read_config
from claimgraph.inference.onnx_backend import converted, onnx_predictor, session_options
from claimgraph.inference.parser import Parser

PRODUCTS = "int8 products, with what is fused into them"
PARTS = {
    "DynamicQuantizeMatMul": PRODUCTS,
    "MatMulIntegerToFloat": PRODUCTS,
    "MultiHeadAttention": "attention, in fp32",
    "Gelu": "GELU",
}
OTHER_OPERATORS = "smoothing, rescaling and normalising"


def operator_shares(model: Path, calls: list[dict]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        options = session_options()
        options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        for arrays in calls:
            session.run(None, {item.name: arrays[item.name] for item in session.get_inputs()})
        events = json.loads(Path(session.end_profiling()).read_bytes())
    durations = Counter()
    for event in events:
        if event["cat"] == "Node":
            durations[PARTS.get(event["args"]["op_name"], OTHER_OPERATORS)] += event["dur"]
    return {part: duration / durations.total() for part, duration in durations.items()}


def operations(encoder: dict, calls: list[dict]) -> int:
    """The products' multiplications and additions. The last layer computes only keys and values for every token."""
    width, layers = encoder["hidden_size"], encoder["num_hidden_layers"]
    tokens, words = (sum(arrays[name].size for arrays in calls) for name in ("input_ids", "word_index"))
    keys_and_values, rest = 2 * width * width, 2 * width * (width + encoder["intermediate_size"])
    return 2 * (keys_and_values * layers * tokens + rest * ((layers - 1) * tokens + words))


def main() -> None:
    texts = claimgraph.load_corpus("aaec")["validation"]["text"][:]
    checkpoint = find_checkpoint("small")
    predictor = onnx_predictor(checkpoint, read_config(checkpoint))
    Parser(predictor)(texts)  # to warm the caches
    seconds, calls = Counter(), {"word_stage": [], "span_stage": [], "element_stage": []}

    def timed(name: str):
        def run(**arrays):
            start = time.perf_counter()
            result = getattr(predictor, name)(**arrays)
            seconds[name] += time.perf_counter() - start
            calls[name].append(arrays)
            return result

        return run

    start = time.perf_counter()
    for graph in Parser(replace(predictor, **{name: timed(name) for name in calls})).stream(texts):
        json.dumps(graph.to_dict())
    total = time.perf_counter() - start
    shares = operator_shares(converted(checkpoint, read_config(checkpoint))["words"], calls["word_stage"])
    parts = Counter({part: share * seconds["word_stage"] for part, share in shares.items()})
    parts["the span and element stages"] = seconds["span_stage"] + seconds["element_stage"]
    parts["splitting, decoding and JSON"] = total - seconds.total()
    print("| Part | ms an essay | Share |\n|---|---|---|")
    for part, own in [*parts.most_common(), ("all", total)]:
        print(f"| {part} | {1000 * own / len(texts):.1f} | {own / total:.0%} |")
    rate = operations(read_config(checkpoint)["encoder_config"], calls["word_stage"]) / parts[PRODUCTS]
    print(f"\nThe products run at {rate / 1e9:.0f} billion operations a second.")


if __name__ == "__main__":
    main()

"""Whether a parser is better than `base` on AAEC's validation essays: on each backend, and as an ensemble with it.

CLAIMGRAPH_DATA=... python benchmarks/against_base.py MODEL

Scores are exact `eger` F1. Each gain is over `base` on the same backend, with a paired 95% interval.
"""

import sys

import claimgraph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.report.scores import difference, score_of
from claimgraph.training.distillation import ensemble


def print_row(name: str, scores: dict) -> None:
    measures = [scores["component_100"], scores["relation_100"]]
    gains = [difference(own["versus_baseline"]["f1"]) if "versus_baseline" in own else "" for own in measures]
    attacks = scores["relation_100"]["per_class"]["attacks"]
    print("", name, *(score_of(own, "f1") for own in [*measures, attacks]), *gains, "", sep=" | ", flush=True)


def main(model: str) -> None:
    rows = claimgraph.load_corpus("aaec")["validation"].to_list()
    texts, score = [row["text"] for row in rows], Scorer()
    print("| System | Components | Relations | Attacks | Gain in components | Gain in relations |\n" + "|---" * 6 + "|")
    baselines = {backend: claimgraph.load("base", backend=backend)(texts) for backend in ("torch", "onnx")}
    for backend, baseline in baselines.items():
        print_row(f"base, {backend}", score(baseline, rows, intervals=True))
        graphs = claimgraph.load(model, backend=backend)(texts)
        print_row(f"{model}, {backend}", score(graphs, rows, intervals=True, baseline=baseline))
    print_row("both, onnx", score(ensemble(["base", model])(texts), rows, intervals=True, baseline=baselines["onnx"]))


if __name__ == "__main__":
    main(*sys.argv[1:])

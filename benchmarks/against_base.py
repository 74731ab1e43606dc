"""Whether a parser is better than `base` on validation essays: AAEC's graphs, and PERSUADE's elements.

CLAIMGRAPH_DATA=... python benchmarks/against_base.py MODEL [aaec | persuade]

Graphs are scored by exact `eger` F1, on each backend and as an ensemble with `base`. Elements are scored by
`feedback-prize`, with each model calibrated on these very essays, which flatters both. Each gain is over `base` on the
same backend, with a paired 95% interval.
"""

import sys
from dataclasses import replace

import claimgraph
from claimgraph import Graph
from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.inference.backends import open_backend
from claimgraph.inference.parser import Parser
from claimgraph.report.scores import difference, score_of
from claimgraph.training.calibration import fit_calibration, with_calibration
from claimgraph.training.distillation import ensemble


def print_row(name: str, scores: dict) -> None:
    measures = [scores["component_100"], scores["relation_100"]]
    gains = [difference(own["versus_baseline"]["f1"]) if "versus_baseline" in own else "" for own in measures]
    attacks = scores["relation_100"]["per_class"]["attacks"]
    print("", name, *(score_of(own, "f1") for own in [*measures, attacks]), *gains, "", sep=" | ", flush=True)


def compare_graphs(model: str, rows: list[dict]) -> None:
    texts, score = [row["text"] for row in rows], Scorer()
    print("| System | Components | Relations | Attacks | Gain in components | Gain in relations |\n" + "|---" * 6 + "|")
    baselines = {backend: claimgraph.load("base", backend=backend)(texts) for backend in ("torch", "onnx")}
    for backend, baseline in baselines.items():
        print_row(f"base, {backend}", score(baseline, rows, intervals=True))
        graphs = claimgraph.load(model, backend=backend)(texts)
        print_row(f"{model}, {backend}", score(graphs, rows, intervals=True, baseline=baseline))
    print_row("both, onnx", score(ensemble(["base", model])(texts), rows, intervals=True, baseline=baselines["onnx"]))


def calibrated_graphs(model: str, rows: list[dict]) -> list[Graph]:
    """The encoder's outputs are kept, so that it reads each essay once: 2 GB for a large encoder."""
    backend, outputs = open_backend(find_checkpoint(model), "onnx", None, None, None), {}

    def word_stage(**arrays):
        if (key := tuple(array.tobytes() for array in arrays.values())) not in outputs:
            outputs[key] = backend.predict.word_stage(**arrays)
        return outputs[key]

    remembering = backend._replace(predict=replace(backend.predict, word_stage=word_stage))
    return Parser(with_calibration(remembering, fit_calibration(remembering, rows)))([row["text"] for row in rows])


def compare_elements(model: str, rows: list[dict]) -> None:
    baseline, graphs = (calibrated_graphs(name, rows) for name in ("base", model))
    theirs = Scorer("feedback-prize")(baseline, rows, intervals=True)["element"]
    ours = Scorer("feedback-prize")(graphs, rows, intervals=True, baseline=baseline)["element"]
    gains = ours["versus_baseline"]
    print(f"| | base | {model} | Gain |\n" + "|---" * 4 + "|")
    print(f"| All | {score_of(theirs, 'macro_f1')} | {score_of(ours, 'macro_f1')} | {difference(gains['macro_f1'])} |")
    for name, gain in gains["per_class"].items():
        scores = [score_of(own["per_class"][name], "f1") for own in (theirs, ours)]
        print("", name, *scores, difference(gain), "", sep=" | ")


def main(model: str, corpus: str = "aaec") -> None:
    compare = {"aaec": compare_graphs, "persuade": compare_elements}[corpus]
    compare(model, claimgraph.load_corpus(corpus)["validation"].to_list())


if __name__ == "__main__":
    main(*sys.argv[1:])

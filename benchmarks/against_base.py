"""Whether a parser is better than `base` on validation essays: AAEC's graphs, and PERSUADE's elements.

CLAIMGRAPH_DATA=... python benchmarks/against_base.py MODEL [aaec | persuade]

Graphs are scored by exact `eger` F1, on each backend and as an ensemble with `base`. Elements are scored by
`feedback-prize`, with no calibration, as that is fitted to these very essays. Each gain is over `base` on the same
backend, with a paired 95% interval.
"""

import sys
from dataclasses import replace

import claimgraph
from claimgraph import Graph
from claimgraph.checkpoints.folders import find_checkpoint, read_config
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.inference.backends import open_backend
from claimgraph.inference.parser import Parser
from claimgraph.model_code.settings import ParserSettings
from claimgraph.report.scores import difference, score_of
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


def uncalibrated_graphs(model: str, rows: list[dict]) -> list[Graph]:
    folder = find_checkpoint(model)
    backend = open_backend(folder, "onnx", None, None, None)
    predict = replace(backend.predict, settings=ParserSettings.of(read_config(folder) | {"calibration": None}))
    return Parser(backend._replace(predict=predict))([row["text"] for row in rows])


def compare_elements(model: str, rows: list[dict]) -> None:
    baseline, graphs = (uncalibrated_graphs(name, rows) for name in ("base", model))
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

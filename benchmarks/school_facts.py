"""How often the summary's facts and verdicts are right about school essays, against the labels of PERSUADE's raters.

CLAIMGRAPH_DATA=... python benchmarks/school_facts.py [MODEL [SPLIT]]

A passage counts as the Position when at least half of its words lie in one.
"""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import claimgraph
from claimgraph import Graph
from claimgraph.calibration.verdicts import true_verdicts
from claimgraph.evaluate_metric.counts import RESAMPLES, interval, resampled
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.account import contradictions
from claimgraph.model_code.elements import COUNTERCLAIM, POSITION, REBUTTAL
from claimgraph.model_code.graph import NO, UNSURE, YES
from claimgraph.model_code.processing_document import Document
from claimgraph.report.scores import score_of


def parsed(model: str, texts: list[str]) -> list[Graph]:
    """Through the installed command."""
    with TemporaryDirectory() as folder:
        essays, graphs = Path(folder) / "essays.jsonl", Path(folder) / "graphs.jsonl"
        essays.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        subprocess.run([sys.executable, "-m", "claimgraph", "parse", essays, "-m", model, "-o", graphs], check=True)
        return [Graph.from_dict(json.loads(line) | {"id": None}) for line in graphs.read_bytes().splitlines()]


def is_unmarked(graph: Graph) -> bool:
    return any((graph.verdicts or {}).get(question) == NO for question in ("argument", "english"))


def outcomes(graph: Graph, gold: Graph) -> dict[str, tuple[bool, bool]]:
    """For each figure: whether this essay is right, and whether it counts."""
    summary, verdicts, has = graph.summary(), graph.verdicts or {}, {element.type for element in gold.elements}
    is_right, said = (
        true_verdicts(gold, Document.from_text(gold.text), graph.elements)["thesis"],
        verdicts.get("thesis"),
    )
    figures = {
        "The summary's thesis is the Position": (is_right, POSITION in has),
        'Thesis: "yes" is right': (is_right, said == YES),
        'Thesis: "yes" is said': (said == YES, True),
        'Thesis: an "unsure" one is right': (is_right, said == UNSURE),
    }
    for name, label in (("Counter-argument", COUNTERCLAIM), ("Answer", REBUTTAL)):
        question = name.lower().replace("-", "_")
        found, said = bool(summary[f"{question}_found"]), verdicts.get(question)
        figures |= {
            f"{name} found: precision": (label in has, found),
            f"{name} found: recall": (found, label in has),
            f'{name}: "yes" is right': (label in has, said == YES),
            f'{name}: "no" is right': (label not in has, said == NO),
            f'{name}: "unsure" is said': (said == UNSURE, True),
            f'{name}: essays with one are told "yes"': (said == YES, label in has),
        }
    return figures | {
        "Left unmarked": (is_unmarked(graph), True),
        "Breaks a rule of the one account": (any(contradictions(graph)), True),
    }


def share(pairs: list[tuple[bool, bool]]) -> str:
    counts = np.array([(right and counted, counted) for right, counted in pairs], dtype=np.int64)
    (right, total), samples = counts.sum(0), resampled(counts, RESAMPLES)
    if not total:
        return "-"
    low, high = interval(100 * samples[:, 0] / samples[:, 1].clip(min=1))
    return f"{100 * right / total:.1f} [{low:.1f}, {high:.1f}] of {total}"


def figures(graphs: list[Graph], golds: list[Graph]) -> dict[str, str]:
    results = list(map(outcomes, graphs, golds))
    column = {name: share([essay[name] for essay in results]) for name in results[0]}
    scores = Scorer("feedback-prize")(graphs, golds, intervals=True)["element"]
    by_type = {f"{name}, F1": score_of(own, "f1") for name, own in scores["per_class"].items()}
    return {"Elements, `feedback-prize`": score_of(scores, "macro_f1"), **by_type, **column}


def table(title: str, rows: Iterable[tuple[str, str]]) -> str:
    return f"| {title} | Percent |\n|---|---|\n" + "".join(f"| {name} | {value} |\n" for name, value in rows)


def main(model: str = "small", split: str = "validation") -> None:
    golds = list(map(Graph.from_dict, claimgraph.load_corpus("persuade")[split]))
    print(table("School essays", figures(parsed(model, [gold.text for gold in golds]), golds).items()), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])

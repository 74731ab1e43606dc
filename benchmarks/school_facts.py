"""How often the summary's facts and verdicts are right about school essays, against the labels of PERSUADE's raters.

CLAIMGRAPH_DATA=... python benchmarks/school_facts.py [MODEL [SPLIT [as-saved | one-block]]]

A passage counts as the Position when at least half of its words lie in one.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import claimgraph
from claimgraph import Element, Graph
from claimgraph.evaluate_metric.counts import RESAMPLES, interval, resampled
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.account import contradictions
from claimgraph.model_code.elements import COUNTERCLAIM, POSITION, REBUTTAL, thesis_index
from claimgraph.model_code.graph import NO, UNSURE, YES
from claimgraph.report.scores import score_of


def parsed(model: str, texts: list[str]) -> list[Graph]:
    """Through the installed command."""
    with TemporaryDirectory() as folder:
        essays, graphs = Path(folder) / "essays.jsonl", Path(folder) / "graphs.jsonl"
        essays.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        subprocess.run([sys.executable, "-m", "claimgraph", "parse", essays, "-m", model, "-o", graphs], check=True)
        return [Graph.from_dict(json.loads(line)) for line in graphs.read_bytes().splitlines()]


def quotes_the_position(graph: Graph, gold: Graph) -> bool:
    """Words are counted, so that the two texts may differ in white space."""

    def words(element: Element, text: str) -> set[int]:
        matches = enumerate(re.finditer(r"\S+", text))
        return {number for number, word in matches if word.start() < element.end and element.start < word.end()}

    if (index := thesis_index(graph.elements)) is None:
        return False
    own = words(graph.elements[index], graph.text)
    return any(2 * len(own & words(other, gold.text)) >= len(own) for other in gold.elements if other.type == POSITION)


def outcomes(graph: Graph, gold: Graph) -> dict[str, tuple[bool, bool]]:
    """For each figure: whether this essay is right, and whether it counts."""
    summary, verdicts, has = graph.summary(), graph.verdicts or {}, {element.type for element in gold.elements}
    is_right, said = quotes_the_position(graph, gold), verdicts.get("thesis")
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
        "Left unmarked": (NO in (verdicts.get("argument"), verdicts.get("english")), True),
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


def table(model: str = "small", split: str = "validation", layout: str = "as-saved", corpus: str = "persuade") -> str:
    golds = [Graph.from_dict(row) for row in claimgraph.load_corpus(corpus)[split]]
    layouts = {"as-saved": lambda text: text, "one-block": lambda text: " ".join(text.split())}
    rows = figures(parsed(model, [layouts[layout](gold.text) for gold in golds]), golds)
    return "| | Percent |\n|---|---|\n" + "".join(f"| {name} | {value} |\n" for name, value in rows.items())


if __name__ == "__main__":
    print(table(*sys.argv[1:]), end="")

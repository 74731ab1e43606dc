"""How often the summary's facts are right about school essays, against the labels of PERSUADE's raters.

CLAIMGRAPH_DATA=... python benchmarks/school_facts.py [MODEL [SPLIT [as-saved | one-block | no-title]]]

A span counts as the Position when at least half of its words lie in one. The thesis figures are over the essays that
have a Position. The three topics are those that recipes/small-twelve-topics.yaml leaves out.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import claimgraph
from claimgraph import Graph
from claimgraph.evaluate_metric.counts import RESAMPLES, interval, resampled
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.elements import COUNTERCLAIM, POSITION, REBUTTAL
from claimgraph.model_code.processing_document import Document
from claimgraph.report.facts import Passage, find_facts, is_unsure
from claimgraph.report.scores import score_of

THREE_TOPICS = set((Path(__file__).parent.parent / "recipes" / "three-topics.txt").read_text().split())


def parsed(model: str, texts: list[str]) -> list[Graph]:
    """Through the installed command."""
    with TemporaryDirectory() as folder:
        essays, graphs = Path(folder) / "essays.jsonl", Path(folder) / "graphs.jsonl"
        essays.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        subprocess.run([sys.executable, "-m", "claimgraph", "parse", essays, "-m", model, "-o", graphs], check=True)
        return [Graph.from_dict(json.loads(line)) for line in graphs.read_bytes().splitlines()]


def is_position(span: Passage | None, graph: Graph, gold: Graph) -> bool:
    """Words are counted from the end of the text, so that the two may differ in white space and in their title."""

    def words(item: Passage, text: str) -> set[int]:
        matches = enumerate(reversed(list(re.finditer(r"\S+", text))))
        return {number for number, word in matches if word.start() < item.end and item.start < word.end()}

    own = words(span, graph.text) if span else set()
    positions = [words(element, gold.text) for element in gold.elements if element.type == POSITION]
    return bool(own) and any(2 * len(own & position) >= len(own) for position in positions)


def outcomes(graph: Graph, gold: Graph) -> dict[str, tuple[bool, bool]]:
    """For each figure: whether this essay is right, and whether it counts."""
    facts, summary = find_facts(graph, Document.from_text(graph.text)), graph.summary()
    has = {element.type for element in gold.elements}
    thesis_is_right = is_position(facts.thesis, graph, gold)
    major_claims = [component for component in graph.components if component.type == "MajorClaim"]
    figures = {
        "The summary's thesis is the Position": (thesis_is_right, POSITION in has),
        "A major claim is the Position": (any(is_position(c, graph, gold) for c in major_claims), POSITION in has),
    }
    stated = {
        "Thesis": (facts.theses, thesis_is_right),
        "Counter-argument": (facts.counter_arguments, COUNTERCLAIM in has),
        "Answer": (facts.answers, REBUTTAL in has),
    }
    for name, label in (("Counter-argument", COUNTERCLAIM), ("Answer", REBUTTAL)):
        found = summary[f"{name.lower().replace('-', '_')}_found"]
        figures[f"{name} found: precision"] = (label in has, found)
        figures[f"{name} found: recall"] = (found, label in has)
        figures[f"{name} not found, and there is none"] = (label not in has, not found)
    for name, (passages, is_right) in stated.items():
        unsure = all(map(is_unsure, passages))
        figures[f"{name} is right, where sure"] = (is_right, bool(passages) and not unsure)
        figures[f"{name} is right, where unsure"] = (is_right, bool(passages) and unsure)
    return figures


def share(pairs: list[tuple[bool, bool]]) -> str:
    counts = np.array([(right and counted, counted) for right, counted in pairs], dtype=np.int64)
    (right, total), samples = counts.sum(0), resampled(counts, RESAMPLES)
    if not total:
        return "-"
    low, high = interval(100 * samples[:, 0] / samples[:, 1].clip(min=1))
    return f"{100 * right / total:.1f} [{low:.1f}, {high:.1f}] of {total}"


def element_scores(pairs: list[tuple[Graph, Graph]]) -> dict[str, str]:
    scores = Scorer("feedback-prize")(*zip(*pairs, strict=True), intervals=True)["element"]
    by_type = {f"{name}, F1": score_of(own, "f1") for name, own in scores["per_class"].items()}
    return {"Elements, `feedback-prize`": score_of(scores, "macro_f1"), **by_type}


def table(graphs: list[Graph], gold: list[Graph]) -> None:
    pairs = list(zip(graphs, gold, strict=True))
    groups = [pairs, *([pair for pair in pairs if (pair[1].id in THREE_TOPICS) == is_in] for is_in in (False, True))]
    results = [[outcomes(*pair) for pair in group] for group in groups]
    columns = [{name: share([essay[name] for essay in group]) for name in group[0]} for group in results]
    if any(graph.elements for graph in graphs) and all(a.text.split() == b.text.split() for a, b in pairs):
        columns = [column | element_scores(group) for column, group in zip(columns, groups, strict=True)]
    print("| | All essays | The twelve topics | The three topics |\n|---|---|---|---|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column[name] for column in columns)} |")


def without_title(text: str) -> str:
    document = Document.from_text(text)
    return text[document.words[document.body.start].start :]


def main(model: str = "small", split: str = "validation", layout: str = "as-saved") -> None:
    gold = [Graph.from_dict(row) for row in claimgraph.load_corpus("persuade")[split]]
    layouts = {
        "as-saved": lambda text: text,
        "one-block": lambda text: " ".join(text.split()),
        "no-title": without_title,
    }
    table(parsed(model, [layouts[layout](graph.text) for graph in gold]), gold)


if __name__ == "__main__":
    main(*sys.argv[1:])

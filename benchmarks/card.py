"""Score a bundled parser on the test splits, and write the figures into its card.

CLAIMGRAPH_DATA=... python benchmarks/card.py BUNDLE [SCHOOL GRAPHS WRITING SHORT]

`make base` and `make small` end with this. The corpora are those of school essays with elements, of essays with graphs,
of other writing, and of short arguments. Run it once for a model, when its weights and its calibration are final.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import claimgraph
import returned_comments
from claimgraph import Graph
from claimgraph.calibration.graphs import Outcomes, outcomes
from claimgraph.dataset_script.other_writing import read_writing
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.files import write_text
from claimgraph.model_code.account import contradictions
from claimgraph.model_code.processing_document import Document
from claimgraph.report.scores import score_of
from school_facts import figures, is_unmarked, parsed, share, table

BINS = 10
START, END = "<!-- benchmarks/card.py writes from here -->", "<!-- to here -->"


def calibration_error(items: Outcomes) -> float:
    """The gap between score and accuracy in ten bins of equal width, weighted by their items."""
    scores, right = np.array(items).T
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(items))


def as_one_block(gold: Graph) -> Graph:
    """Blanking the title keeps the offsets."""
    start = Document.from_text(gold.text).paragraph_starts[0]
    return replace(gold, text=" " * start + gold.text[start:].replace("\n", " "))


def graph_rows(model: str, golds: list[Graph]) -> Iterator[tuple[str, str]]:
    graphs = parsed(model, [gold.text for gold in golds])
    scores = Scorer()(graphs, golds, intervals=True)
    blocks = list(map(as_one_block, golds))
    in_blocks = Scorer()(parsed(model, [gold.text for gold in blocks]), blocks, intervals=True)
    for kind, items in outcomes(graphs, golds).items():
        exact = scores[f"{kind}_100"]
        yield f"**{kind.title()}s**, exact F1", score_of(exact, "f1")
        yield from ((name, score_of(own, "f1")) for name, own in exact["per_class"].items() if name != "root")
        yield "at α = 50%", score_of(scores[f"{kind}_50"], "f1")
        yield "exact, as one untitled block", score_of(in_blocks[f"{kind}_100"], "f1")
        if items:
            yield "the gap between `score` and accuracy, over ten bins", f"{100 * calibration_error(items):.1f}"
    yield "Left unmarked", share([(is_unmarked(graph), True) for graph in graphs])
    yield "Breaks a rule of the one account", share([(any(contradictions(graph)), True) for graph in graphs])


def writing_rows(model: str, writing: str, short: str) -> Iterator[tuple[str, str]]:
    sources = [(source.name, source.argues, [own.text for own in source.test]) for source in read_writing(writing)]
    sources.append((Path(short).name, True, claimgraph.load_corpus(short)["train"]["text"][:]))
    for name, argues, texts in sources:
        graphs = parsed(model, texts)
        if argues:
            yield f"Arguments left unmarked: {name}", share([(is_unmarked(graph), True) for graph in graphs])
        else:
            yield f"A thesis is quoted: {name}", share([(bool(graph.summary()["thesis"]), True) for graph in graphs])


def main(
    bundle: str,
    school: str = "persuade",
    linked: str = "aaec",
    writing: str = "other-writing",
    short: str = "microtexts",
) -> None:
    file = Path(bundle, "README.md")
    essays, golds = (list(map(Graph.from_dict, claimgraph.load_corpus(name)["test"])) for name in (school, linked))
    graphs = parsed(bundle, [essay.text for essay in essays])
    tables = [
        table("School essays", figures(graphs, essays).items()),
        table("Handing them back", returned_comments.figures(graphs, essays).items()),
        table("Graphs, under `eger`", graph_rows(bundle, golds)),
        table("Other writing", writing_rows(bundle, writing, short)),
    ]
    card = file.read_text(encoding="utf-8") if file.exists() else START + END
    write_text(file, re.sub(f"(?s)(?<={START}).*(?={END})", lambda _: "\n\n" + "\n".join(tables) + "\n", card))


if __name__ == "__main__":
    main(*sys.argv[1:])

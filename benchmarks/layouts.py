"""Exact `eger` F1 on AAEC's essays as they are, without titles and as one block; and how often a thesis is found.

CLAIMGRAPH_DATA=... python benchmarks/layouts.py [MODEL [SPLIT]]
"""

import sys
from typing import Any

import claimgraph
from claimgraph import Graph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import thesis_sentences
from claimgraph.report.scores import score_of


def untitled(row: dict[str, Any], line_break: str) -> dict[str, Any]:
    """Blanking the title keeps the offsets."""
    start = row["paragraphs"][0]["start"]
    return {**row, "text": " " * start + row["text"][start:].replace("\n", line_break)}


def without_thesis(row: dict[str, Any]) -> str:
    text, document = row["text"], Document.from_text(row["text"])
    for start, end in map(document.offsets, reversed(thesis_sentences(document, Graph.from_dict(row)))):
        text = text[:start] + text[end:].lstrip(" ")
    return text


def main(model: str = "small", split: str = "validation") -> None:
    parser = claimgraph.load(model)
    rows = claimgraph.load_corpus("aaec")[split].to_list()
    layouts = {
        "as they are": rows,
        "no title": [untitled(row, "\n") for row in rows],
        "one untitled block": [untitled(row, " ") for row in rows],
    }
    parsed = {name: parser([row["text"] for row in gold]) for name, gold in layouts.items()}
    for name, graphs in parsed.items():
        scores = Scorer()(graphs, layouts[name], intervals=True)
        component, relation = (score_of(scores[measure], "f1") for measure in ("component_100", "relation_100"))
        print(f"{name}: component {component}, relation {relation}")
    for name, graphs in {"whole": parsed["as they are"], "thesis cut": parser(map(without_thesis, rows))}.items():
        count = sum(all(c.type != "MajorClaim" for c in graph.components) for graph in graphs)
        print(f"{name}: no major claim in {count} of {len(rows)}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Exact `eger` F1 on AAEC's validation essays as they are, without titles, and as one untitled block.

CLAIMGRAPH_DATA=... python benchmarks/layouts.py [MODEL]
"""

import sys
from typing import Any

import claimgraph
from claimgraph.evaluate_metric.scoring import Scorer


def untitled(row: dict[str, Any], line_break: str) -> dict[str, Any]:
    """Blanking the title keeps the offsets."""
    start = row["paragraphs"][0]["start"]
    return {**row, "text": " " * start + row["text"][start:].replace("\n", line_break)}


def main() -> None:
    parser = claimgraph.load(*sys.argv[1:])
    rows = claimgraph.load_corpus("aaec")["validation"].to_list()
    layouts = {
        "as they are": rows,
        "no title": [untitled(row, "\n") for row in rows],
        "one untitled block": [untitled(row, " ") for row in rows],
    }
    for name, gold in layouts.items():
        scores = Scorer()(parser([row["text"] for row in gold]), gold)
        print(f"{name}: component {scores['component_100']['f1']:.1%}, relation {scores['relation_100']['f1']:.1%}")


if __name__ == "__main__":
    main()

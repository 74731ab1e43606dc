"""How many school essays get a comment when they are handed back, and how often each kind is right.

CLAIMGRAPH_DATA=... python benchmarks/returned_comments.py [MODEL [SPLIT [NUMBER OF ESSAYS]]]

By the labels of PERSUADE's raters, a comment that names a part is right when at least half of its words lie in parts
of that type. A question is right when the essay has no such part. Every essay there makes an argument.
"""

import re
import sys
from collections import defaultdict

import claimgraph
from claimgraph import Graph
from claimgraph.model_code.account import EVIDENCE_OF
from claimgraph.model_code.processing_document import Document
from claimgraph.report.handback.comments import KINDS, Comment, comments_on
from claimgraph.report.handback.wording import read_wording
from school_facts import parsed, share, table

TYPES = {KINDS[question]: name for question, name in EVIDENCE_OF.items()}


def is_right(comment: Comment, gold: Graph) -> bool:
    parts = [own for own in gold.elements if own.type == TYPES.get(comment.kind.removeprefix("no "))]
    if comment.kind.startswith("no "):
        return not parts and comment.kind.removeprefix("no ") in TYPES
    words = [word.span() for word in re.compile(r"\S+").finditer(gold.text, comment.start, comment.end)]
    return 2 * sum(any(own.start < end and start < own.end for own in parts) for start, end in words) >= len(words)


def figures(graphs: list[Graph], golds: list[Graph]) -> dict[str, str]:
    """The graphs are of the golds' own texts. Each figure is a percentage, with its 95% interval and its base."""
    wording, commented, judged = read_wording(), [], defaultdict(list)
    for graph, gold in zip(graphs, golds, strict=True):
        comments = comments_on(graph, Document.from_text(graph.text), wording)
        commented.append((bool(comments), True))
        for comment in comments:
            judged[comment.kind].append((is_right(comment, gold), True))
    kinds = [*TYPES, *(f"no {kind}" for kind in KINDS.values())]
    rows = {f'The comment "{kind}" is right': share(judged[kind]) if judged[kind] else "never made" for kind in kinds}
    return {"Essays that get a comment": share(commented), **rows}


def main(model: str = "small", split: str = "validation", count: str | None = None) -> None:
    rows = claimgraph.load_corpus("persuade", split=split)
    golds = list(map(Graph.from_dict, rows.shuffle(seed=0).select(range(int(count))) if count else rows))
    results = figures(parsed(model, [gold.text for gold in golds]), golds)
    print(table("Handing essays back", results.items()), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])

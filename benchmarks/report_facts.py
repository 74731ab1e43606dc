"""Precision and recall of each fact in the report, from raw text, against the gold labels of AAEC's validation essays.

CLAIMGRAPH_DATA=... python benchmarks/report_facts.py [MODEL]

A statement matches a gold one if they share more than half of the longer one's words.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import claimgraph
from claimgraph import Component, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.report.facts import find_facts

Counts = tuple[int, int, int, int]  # stated and right, stated, in the gold and found, in the gold


def overlap(document: Document, a: Component, b: Component) -> bool:
    ours, theirs = (set(document.touched(item.start, item.end)) for item in (a, b))
    return 2 * len(ours & theirs) > max(len(ours), len(theirs))


def by_statement(document: Document, ours: Sequence[Component], theirs: Sequence[Component]) -> Counts:
    right = sum(any(overlap(document, a, b) for b in theirs) for a in ours)
    return right, len(ours), right, len(theirs)


def by_essay(ours: object, theirs: object) -> Counts:
    return bool(ours and theirs), bool(ours), bool(ours and theirs), bool(theirs)


def by_flag(flagged: set, wrong: set) -> Counts:
    return len(flagged & wrong), len(flagged), len(flagged & wrong), len(wrong)


def compare(predicted: Graph, gold: Graph) -> Iterator[tuple[str, Counts]]:
    document = Document.from_text(gold.text)
    ours, theirs = find_facts(predicted, document), find_facts(gold, document)
    statements = partial(by_statement, document)
    right, stated, _, _ = statements([ours.thesis] if ours.thesis else [], theirs.theses)
    yield "The thesis, as quoted in the summary (essays)", (right, stated, right, bool(theirs.theses))
    yield "Claims with no support", statements(ours.unsupported, theirs.unsupported)
    yield "Has a claim with no support (essays)", by_essay(ours.unsupported, theirs.unsupported)
    yield "Has a counter-argument (essays)", by_essay(ours.counter_arguments, theirs.counter_arguments)
    yield "Has no counter-argument (essays)", by_essay(not ours.counter_arguments, not theirs.counter_arguments)
    yield "Answers a counter-argument (essays)", by_essay(ours.answers, theirs.answers)

    twin = {a.id: b for a in predicted.components for b in gold.components if overlap(document, a, b)}
    wrong = {a for a in predicted.components if a.id not in twin or twin[a.id].type != a.type}
    yield "Unsure of a statement, as a sign that its type is wrong", by_flag(set(ours.unsure_statements), wrong)
    yield "(any statement, for comparison)", by_flag(set(predicted.components), wrong)
    links = {(link.source, link.target, link.type) for link in gold.relations}
    ids = defaultdict(lambda: None, {number: component.id for number, component in twin.items()})
    wrong = {link for link in predicted.relations if (ids[link.source], ids[link.target], link.type) not in links}
    yield "Unsure of a link, as a sign that it is wrong", by_flag(set(ours.unsure_links), wrong)
    yield "(any link, for comparison)", by_flag(set(predicted.relations), wrong)


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part} of {whole})" if whole else "- (0 of 0)"


def main() -> None:
    gold = [Graph.from_dict(row) for row in claimgraph.load_corpus("aaec")["validation"]]
    predicted = claimgraph.load(*sys.argv[1:])([graph.text for graph in gold])
    totals: dict[str, Counter[int]] = defaultdict(Counter)
    for pair in zip(predicted, gold, strict=True):
        for name, counts in compare(*pair):
            totals[name].update(dict(enumerate(map(int, counts))))
    print("| Fact | Precision | Recall |\n|---|---|---|")
    for name, total in totals.items():
        print(f"| {name} | {share(total[0], total[1])} | {share(total[2], total[3])} |")


if __name__ == "__main__":
    main()

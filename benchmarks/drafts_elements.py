"""Does `claimgraph.compare` report an element that a student adds, and nothing that the student left alone?

CLAIMGRAPH_DATA=... python benchmarks/drafts_elements.py [MODEL [CASES]]

Each case is an essay of PERSUADE's validation split, whose old draft lacks one Evidence, Counterclaim or Rebuttal.
An element finds the one that was cut if it has its type, and each holds at least half of the other's words.
The second part compares ArgRewrite's real drafts, of the writers that are not held out.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from drafts import pairs_of

import claimgraph
from claimgraph import Comparison, Element, Graph
from claimgraph.evaluate_metric.counts import RESAMPLES, interval, resampled
from claimgraph.model_code.account import contradictions
from claimgraph.model_code.elements import COUNTERCLAIM, EVIDENCE, REBUTTAL


def word_starts(element: Element) -> set[int]:
    return {element.start + word.start() for word in re.finditer(r"\w+", element.text)}


def finds(elements: Sequence[Element], cut: Element) -> bool:
    wanted = word_starts(cut)
    return any(
        2 * len(own & wanted) >= max(len(own), len(wanted))
        for own in (word_starts(e) for e in elements if e.type == cut.type)
    )


def false_changes(changes: Comparison) -> int:
    """The listed elements whose words stand, in order, in both drafts. It does not ask how they were aligned."""

    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "

    def is_false(old: str | None, new: str | None) -> bool:
        if old is not None and new is not None:
            return old == new
        return words(changes.old.text).count(own := old or new or "") == words(changes.new.text).count(own)

    sides = changes.old.elements, changes.new.elements
    return sum(
        is_false(*(None if n is None else words(own[n].text) for own, n in zip(sides, (one.old, one.new), strict=True)))
        for one in changes.elements
    )


def relabelled(changes: Comparison, new: Graph) -> Iterator[bool]:
    """For each unchanged sentence, whether the label of its middle differs between the old graph and `new`."""

    def label(graph: Graph, start: int, end: int) -> str | None:
        return next((own.type for own in graph.elements if own.start <= (start + end) // 2 < own.end), None)

    for passage in changes.passages:
        if passage.change == "same":
            yield label(changes.old, *passage.old[0]) != label(new, *passage.new[0])


def checks(changes: Comparison, apart: Graph) -> Counter[str]:
    return Counter(
        {
            "pairs": 1,
            "pairs whose new graph breaks a rule of the one account": any(contradictions(changes.new)),
            "elements listed": len(changes.elements),
            "elements listed though no word of them changed": false_changes(changes),
            "unchanged sentences": len(list(relabelled(changes, apart))),
            "of those, with another label when parsed apart": sum(relabelled(changes, apart)),
            "of those, with another label when compared": sum(relabelled(changes, changes.new)),
        }
    )


def main(model: str = "small", cases: str = "150") -> None:
    """`cases` is for each of the three types."""
    parser, random, totals = claimgraph.load(model), Random(0), Counter[str]()
    essays = [Graph.from_dict(row) for row in claimgraph.load_corpus("persuade")["validation"]]
    results = {}
    for name in (EVIDENCE, COUNTERCLAIM, REBUTTAL):
        having, rows = [essay for essay in essays if any(own.type == name for own in essay.elements)], []
        for essay in random.sample(having, min(int(cases), len(having))):
            cut = random.choice([own for own in essay.elements if own.type == name])
            old, whole = parser([essay.text[: cut.start] + essay.text[cut.end :], essay.text])
            changes = claimgraph.compare(old, whole)
            added = [changes.new.elements[own.new] for own in changes.elements if own.change == "added"]
            rows.append((finds(whole.elements, cut), finds(added, cut)))
            totals.update(checks(changes, whole))
        results[name] = np.array(rows, np.int64)
    print("| Cut out | Cases | Found in the whole essay | Reported as added | Of those found | Ratio, % |")
    for name, found in (results | {"All": np.concatenate(list(results.values()))}).items():
        (whole, added), samples = found.sum(0), resampled(found, RESAMPLES)
        low, high = interval(100 * samples[:, 1] / samples[:, 0].clip(min=1))
        ratio = f"{100 * added / whole:.1f} [{low:.1f}, {high:.1f}]"
        print(f"| {name} | {len(found)} | {whole} | {added} | {found.all(1).sum()} | {ratio} |")
    real = Counter[str]()
    for pair in pairs_of("tuning"):
        old, new = parser([pair["old"], pair["new"]])
        real.update(checks(claimgraph.compare(old, new), new))
    print(
        "\n| | PERSUADE, cut | ArgRewrite |",
        *(f"| {name} | {totals[name]:,} | {real[name]:,} |" for name in totals),
        sep="\n",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

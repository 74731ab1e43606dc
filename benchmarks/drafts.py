"""How often `claimgraph.compare` aligns a changed sentence as ArgRewrite V.2's annotators did, from the raw text.

CLAIMGRAPH_DATA=... python benchmarks/drafts.py [tuning | held-out]

Every third writer, by number, is held out. A sentence of either draft is changed unless the annotators aligned it with
one identical sentence. It is right if it is aligned with exactly their sentences, or with none if they gave none.
"""

import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from claimgraph.drafts.draft import Draft
from claimgraph.drafts.revision import Revision
from claimgraph.evaluate_metric.counts import RESAMPLES, interval, resampled

SIDES = "old", "new"


def writer(pair: dict) -> int:
    return int(pair["id"].partition("-")[0])


def pairs_of(part: str, folder: Path | None = None) -> list[dict]:
    path = (folder or Path(os.environ["CLAIMGRAPH_DATA"], "drafts")) / "pairs.jsonl"
    pairs = list(map(json.loads, path.read_bytes().splitlines()))
    held_out = sorted(set(map(writer, pairs)))[2::3]
    return [pair for pair in pairs if (writer(pair) in held_out) == {"tuning": False, "held-out": True}[part]]


def located(text: str, sentences: Sequence[dict]) -> Iterator[range]:
    """The annotators' sentences, as offsets. A few differ slightly from the text, so their words are matched."""
    words = list(re.finditer(r"\S+", text))
    theirs = [(word, number) for number, sentence in enumerate(sentences) for word in sentence["text"].split()]
    matcher = SequenceMatcher(None, [word[0] for word in words], [word for word, _ in theirs], autojunk=False)
    found = defaultdict(list)
    for start, other, size in matcher.get_matching_blocks():
        for step in range(size):
            found[theirs[other + step][1]].append(words[start + step])
    for number in range(len(sentences)):
        yield range(own[0].start(), own[-1].end()) if (own := found[number]) else range(0)


def belong_together(sentence: range, offsets: Sequence[tuple[int, int]]) -> bool:
    """Their sentences and ours may end in other places, so it is enough that half of the shorter lies in the other."""
    start, end = offsets[0][0], offsets[-1][1]
    return 2 * (min(end, sentence.stop) - max(start, sentence.start)) > min(len(sentence), end - start)


def outcomes(pair: dict) -> Iterator[tuple[str, bool]]:
    """For each sentence: what the annotators say happened to it, and whether it is aligned as they aligned it."""
    passages = [own for own in Revision(Draft(pair["old"]), Draft(pair["new"])).passages if own.old and own.new]
    places = {side: list(located(pair[side], pair[f"{side}_sentences"])) for side in SIDES}
    members = [
        {
            side: {n for n, own in enumerate(places[side]) if belong_together(own, getattr(passage, side))}
            for side in SIDES
        }
        for passage in passages
    ]
    for side, other in SIDES, SIDES[::-1]:
        for number, sentence in enumerate(pair[f"{side}_sentences"]):
            found = {partner for own in members if number in own[side] for partner in own[other]}
            partners = [pair[f"{other}_sentences"][n] for n in sentence["aligned"]]
            if not partners:
                kind = "Added or removed"
            elif len(partners) > 1 or len(partners[0]["aligned"]) > 1:
                kind = "Split or joined"
            else:
                kind = "Unchanged" if partners[0]["text"].split() == sentence["text"].split() else "Edited"
            yield kind, found == set(sentence["aligned"])


def counts(pairs: Sequence[dict]) -> dict[str, np.ndarray]:
    """For each kind of sentence, each writer's numbers that are right and that there are."""
    found: dict[str, dict[int, np.ndarray]] = defaultdict(lambda: defaultdict(lambda: np.zeros(2, np.int64)))
    for pair in pairs:
        for kind, is_right in outcomes(pair):
            for name in [kind] if kind == "Unchanged" else ["All changed", kind]:
                found[name][writer(pair)] += [is_right, 1]
    return {kind: np.array(list(found[kind].values())) for kind in sorted(found)}


def main(part: str = "tuning") -> None:
    pairs = pairs_of(part)
    print(f"{len(pairs)} pairs of drafts by {len(set(map(writer, pairs)))} writers. Intervals resample the writers.")
    for kind, by_writer in counts(pairs).items():
        (right, total), samples = by_writer.sum(0), resampled(by_writer, RESAMPLES)
        low, high = interval(100 * samples[:, 0] / samples[:, 1])
        print(f"| {kind} | {total:,} | {100 * right / total:.1f} [{low:.1f}, {high:.1f}] |")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""What `claimgraph learn` gains from 30 essays: of a teacher with a scripted habit, and with PERSUADE's own labels.

CLAIMGRAPH_DATA=... python benchmarks/learning.py [MODEL [report|tuning]]

A habit is a rule that rewrites the raters' labels. Settings are chosen on the `tuning` essays, and figures come from
the `report` essays. Both are from the validation split, and they share none. Each draw learns from some of them, and
is scored on the rest. The same rules are also applied to the model's own marks, as by a teacher who changes
nothing else.
"""

import json
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from tabulate import tabulate

import claimgraph
from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.inference.backends import open_backend
from claimgraph.learning.comparison import BETTER, compare
from claimgraph.learning.essays import Reading, agreement
from claimgraph.learning.habits import fit_habits
from claimgraph.model_code.account import marked
from claimgraph.model_code.decoding_habits import allowed_changes
from claimgraph.model_code.elements import CLAIM, CONCLUSION, COUNTERCLAIM, POSITION, SCHOOL_ELEMENTS
from claimgraph.model_code.graph import Element, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_words import split_sentences

_PARTS = {"tuning": range(0, 480, 2), "report": range(720, 951)}
ESSAYS, DRAWS = 30, 10
_CONCESSION = re.compile(
    r"(although|even though|though|even if|while|despite|admittedly|granted|of course|sure|yes|it is true)\b"
    r"|.*\b(some|many|other) (people |students )?(may|might|would|could|will) (say|argue|think|believe)\b",
    re.IGNORECASE | re.DOTALL,
)

Habit = Callable[[Document, list[Element]], list[Element]]


def concessions(document: Document, elements: list[Element]) -> list[Element]:
    """Every sentence that concedes is a Counterclaim, unless it touches one already, or the Position."""
    for sentence in _sentences(document):
        new = Element(type=COUNTERCLAIM, **document.place(sentence))
        touched = {own.type for own in elements if own.start < new.end and new.start < own.end}
        if _CONCESSION.match(new.text) and touched.isdisjoint({COUNTERCLAIM, POSITION}):
            elements = marked(document, elements, sentence, new)
    return elements


def restated_thesis(document: Document, elements: list[Element]) -> list[Element]:
    """The conclusion's sentence that has most of the Position's longer words, and at least a quarter, has no mark."""
    thesis = _longer_words(" ".join(own.text for own in elements if own.type == POSITION))
    closing = {word for own in elements if own.type == CONCLUSION for word in document.touched(own.start, own.end)}
    shared = {
        sentence: len(thesis & _longer_words(document.place(sentence)["text"]))
        for sentence in _sentences(document)
        if 2 * len(closing.intersection(sentence)) > len(sentence)
    }
    best = max(shared, key=shared.__getitem__, default=None)
    return marked(document, elements, best, None) if best and 4 * shared[best] >= len(thesis) > 0 else elements


def listed_reasons(document: Document, elements: list[Element]) -> list[Element]:
    """The Claims that directly follow the Position, in the first paragraph, are part of it."""
    index = next((index for index, own in enumerate(elements) if own.type == POSITION), len(elements))
    stop = document.words[document.paragraphs[0][-1]].end
    last = index
    while last + 1 < len(elements) and elements[last + 1].type == CLAIM and elements[last + 1].end <= stop:
        last += 1
    if last == index:
        return elements
    words = document.touched(elements[index].start, elements[last].end)
    return marked(document, elements, words, Element(type=POSITION, **document.place(words)))


# Each with the classes that it concerns.
HABITS: dict[str, tuple[Habit, list[str]]] = {
    "Every concession is a Counterclaim": (concessions, [COUNTERCLAIM]),
    "The restated thesis is no Conclusion": (restated_thesis, [CONCLUSION]),
    "Reasons listed after the thesis are part of it": (listed_reasons, [POSITION, CLAIM]),
}


def _sentences(document: Document) -> Iterator[range]:
    return (own for paragraph in document.paragraphs for own in split_sentences(document.words, paragraph))


def _longer_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def with_habit(gold: Graph, habit: Habit) -> Graph:
    elements = habit(Document.from_text(gold.text), list(gold.elements))
    return replace(gold, elements=tuple(replace(own, target=None) for own in elements))


def pool(part: str) -> list[Graph]:
    rows = claimgraph.load_corpus("persuade", split="validation")
    return [Graph.from_dict(rows[index]) for index in _PARTS[part]]


def draw(readings: list[Reading], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each type's F1 on the other essays, before and after `learn`."""
    shuffled = random.Random(seed).sample(readings, len(readings))
    own, others = shuffled[:ESSAYS], shuffled[ESSAYS:]
    fitted = fit_habits(own, range(ESSAYS), SCHOOL_ELEMENTS)
    scores = [agreement(others, [[] for _ in others])]
    if compare(own, fitted.held_out)["verdict"] == BETTER:
        scores.append(
            agreement(others, [allowed_changes(one.pieces, SCHOOL_ELEMENTS, fitted.habits) for one in others])
        )
    f1 = 100 * np.array([[score["per_class"][name]["f1"] for name in SCHOOL_ELEMENTS] for score in scores])
    return f1[0], f1[-1]


def figures(readings: list[Reading], concerned: list[str]) -> dict[str, str]:
    before, after = np.stack([draw(readings, seed) for seed in range(DRAWS)], axis=1)
    gains, is_concerned = after - before, np.isin(SCHOOL_ELEMENTS, concerned)
    print(gains.round(1), file=sys.stderr)
    own, others = gains[:, is_concerned].mean(axis=1), gains[:, ~is_concerned]
    row = {
        "Before": f"{before[:, is_concerned].mean():.1f}",
        "Gain": f"{own.mean():+.1f}",
        "Least, most": f"{own.min():+.1f}, {own.max():+.1f}",
        "Draws at +5": f"{(own >= 5).sum()}",
        "Draws with a new model": f"{gains.any(axis=1).sum()}",
    }
    if others.size:
        row["Other types: mean, worst type, worst draw"] = ", ".join(
            f"{value:+.1f}" for value in (others.mean(), others.mean(axis=0).min(), others.mean(axis=1).min())
        )
    return row


def command_seconds(model: str, golds: list[Graph]) -> float:
    with TemporaryDirectory() as folder:
        essays, start = Path(folder) / "essays.jsonl", time.perf_counter()
        essays.write_text("".join(json.dumps(gold.to_dict()) + "\n" for gold in golds))
        command = [sys.executable, "-m", "claimgraph", "learn", essays, "-m", model, "-o", Path(folder) / "new"]
        subprocess.run(command, check=True, stdout=sys.stderr)
        return time.perf_counter() - start


def main(model: str = "small", part: str = "report") -> None:
    parser = open_backend(find_checkpoint(model), "auto", None, None, None).predict
    readings = [Reading.of(parser, gold) for gold in pool(part)]
    own_marks = [own._replace(gold=replace(own.gold, elements=tuple(own.elements))) for own in readings]
    rows = [{"Labels": "the raters'", "Habit": "none", **figures(readings, SCHOOL_ELEMENTS)}]
    for labels, start in (("the raters'", readings), ("the model's", own_marks)):
        for name, (habit, concerned) in HABITS.items():
            taught = [own._replace(gold=with_habit(own.gold, habit)) for own in start]
            rows.append({"Labels": labels, "Habit": name, **figures(taught, concerned)})
    print(tabulate(rows, "keys", "github", disable_numparse=True))
    seconds = command_seconds(model, [with_habit(own.gold, listed_reasons) for own in readings[:ESSAYS]])
    print(f"\nThe command takes {seconds:.0f} s on {ESSAYS} essays.")


if __name__ == "__main__":
    main(*sys.argv[1:])

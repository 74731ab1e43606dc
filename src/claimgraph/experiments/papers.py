"""Figures of the shuffling paper and the EDU-AP paper that no experiment's report holds, as Markdown beside theirs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from claimgraph.errors import ClaimgraphError
from claimgraph.evaluate_metric.counts import RESAMPLES, interval, resampled
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.experiments.report import section
from claimgraph.experiments.results import Record
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_words import split_sentences

_PAPER_COMPONENTS = {"Premise": 73, "Claim": 18, "MajorClaim": 9}  # in percent
_PAPER_RELATIONS = {"supports": 68, "attacks": 4, "For": 23, "Against": 5}
_PARAGRAPHS, _SENTENCES = ("introduction", "body", "conclusion"), ("first", "middle", "last")
# By row, with our recipe's context and whether δ is on: F1, precision and recall, each approximate / exact.
_TABLE_3 = {
    "BiPAM": (None, "37.1 / 13.2", "32.3 / 13.9", "45.4 / 13.1"),
    "EDU-AP": (("none", False), "57.0 / 47.3", "71.6 / 66.1", "48.1 / 37.6"),
    "+ prompt": (("prompt", False), "62.0 / 51.6", "68.0 / 62.1", "57.1 / 44.2"),
    "+ left": (("left", False), "57.2 / 46.8", "68.6 / 62.4", "49.4 / 37.7"),
    "+ all": (("all", False), "57.8 / 47.4", "70.2 / 64.2", "50.2 / 38.5"),
    "+ δ": (("none", True), "62.6 / 53.8", "69.2 / 64.5", "57.5 / 46.4"),
    "+ δ + prompt": (("prompt", True), "64.9 / 55.0", "67.8 / 62.5", "62.3 / 49.2"),
    "+ δ + left": (("left", True), "62.3 / 52.2", "72.8 / 67.7", "55.0 / 42.9"),
    "+ δ + all": (("all", True), "62.8 / 53.0", "69.0 / 63.7", "58.1 / 45.7"),
}


def corpus_statistics(gold: Sequence[Graph]) -> str:
    """As in the shuffling paper, a claim's stance counts as a relation."""
    documents = [Document.from_text(graph.text) for graph in gold]
    sentences = sum(len(split_sentences(own.words, paragraph)) for own in documents for paragraph in own.paragraphs)
    types: Counter[str] = Counter()
    words: Counter[str] = Counter()
    links: Counter[str] = Counter()
    for document, graph in zip(documents, gold, strict=True):
        links.update([*(own.type for own in graph.relations), *(own.stance for own in graph.components if own.stance)])
        for component in graph.components:
            types[component.type] += 1
            words[component.type] += len(document.touched(component.start, component.end))
    rows = [
        ["Essays", f"{len(gold):,}", "402"],
        ["Paragraphs", f"{sum(len(own.paragraphs) for own in documents):,}", "1,833"],
        ["Sentences, with titles", f"{sentences + sum(bool(own.title) for own in documents):,}", "7,116"],
        ["Components", f"{types.total():,}", "6,089"],
        *(
            [name, f"{_share(types, name)} of components, {_share(words, name)} of their words", f"{share}%"]
            for name, share in _PAPER_COMPONENTS.items()
        ),
        ["Relations", f"{links.total():,}", "5,338"],
        *([name, _share(links, name), f"{share}%"] for name, share in _PAPER_RELATIONS.items()),
    ]
    return section("The corpus", ["", "Ours", "The paper's, for AAEC"], rows)


def _share(counts: Counter[str], name: str) -> str:
    return f"{counts[name] / max(1, counts.total()):.1%}"


def errors_by_position(predicted: Sequence[Graph], gold: Sequence[Graph]) -> str:
    """How often a sentence is misclassified, by its place and by its gold class. Intervals are over the essays."""
    essays = [list(_judged_sentences(*pair)) for pair in zip(predicted, gold, strict=True)]
    places = [f"{paragraph}, {sentence} sentence" for paragraph in _PARAGRAPHS for sentence in _SENTENCES]
    classes = sorted({name for essay in essays for _, name, _ in essay})
    rows = []
    for group in ["all", *places, *classes]:
        outcomes = [[is_wrong for *groups, is_wrong in essay if group in ("all", *groups)] for essay in essays]
        counts = np.array([[sum(own), len(own)] for own in outcomes])
        wrong, total = counts.sum(0)
        if total:
            samples = resampled(counts, RESAMPLES)
            samples = samples[samples[:, 1] > 0]
            low, high = interval(100 * samples[:, 0] / samples[:, 1]) or []
            rows.append([group, total, wrong, f"{100 * wrong / total:.1f} [{low:.1f}, {high:.1f}]"])
    table = section("Errors by position", ["Sentences", "Number", "Misclassified", "Percent"], rows)
    return f"{table}\n\nThe paper gives no figure: it says that errors recur in some positions, and with major claims."


def _judged_sentences(predicted: Graph, gold: Graph) -> Iterator[tuple[str, str, bool]]:
    """Each sentence's place, its gold class, and whether the predicted class differs."""
    document = Document.from_text(gold.text)
    for number, paragraph in enumerate(document.paragraphs):
        sentences = split_sentences(document.words, paragraph)
        part = _among(number, len(document.paragraphs), _PARAGRAPHS)
        for index, sentence in enumerate(sentences):
            ours, theirs = (_class_of(document.offsets(sentence), graph) for graph in (predicted, gold))
            yield f"{part}, {_among(index, len(sentences), _SENTENCES)} sentence", theirs, ours != theirs


def _among(index: int, count: int, names: Sequence[str]) -> str:
    return names[0] if index == 0 else names[2] if index == count - 1 else names[1]


def _class_of(sentence: tuple[int, int], graph: Graph) -> str:
    """The type that covers most of a sentence, or Other if it has no component."""
    covered: Counter[str] = Counter()
    for component in graph.components:
        covered[component.type] += max(0, min(sentence[1], component.end) - max(sentence[0], component.start))
    return covered.most_common(1)[0][0] if covered.total() else "Other"


def span_ratio(predicted: Sequence[Graph], gold: Sequence[Graph]) -> str:
    """Predicted over gold components. The paper takes the mean over paragraphs, which must have a gold one."""
    pairs = []
    for graphs in zip(predicted, gold, strict=True):
        for paragraph in Document.from_text(graphs[1].text).paragraph_offsets():
            offsets = range(paragraph["start"], paragraph["end"])
            pairs.append([sum(own.start in offsets for own in graph.components) for graph in graphs])
    if not (ratios := [ours / theirs for ours, theirs in pairs if theirs]):
        raise ClaimgraphError("the corpus has no gold component. Give one that has some, such as aaec.")
    ours, theirs = np.sum(pairs, axis=0)
    rows = [
        [f"Ours, the mean of {len(ratios)} paragraphs", f"{fmean(ratios):.2f}"],
        [f"Ours, {ours} predicted over {theirs} gold", f"{ours / theirs:.2f}"],
        ["The paper's EDU-AP", "1.1"],
        ["BiPAM, as the paper gives it", "2.2"],
    ]
    return section("Span ratio", ["", "Ratio"], rows)


def table_3(folders: Sequence[Path]) -> str:
    """Relation detection, from the finished runs in these experiments' folders. Seeds and folds are pooled."""
    settings = _runs_by_setting(folders)
    rows = []
    for name, (key, *quoted) in _TABLE_3.items():
        own = [runs for runs in settings if (runs[0].recipe["context"], runs[0].recipe["beta"] < 1) == key]
        ours = [_table_3_cells(runs) for runs in own] or [["not run" if key else "not built", "", "", ""]]
        rows += [[name, *cells, *quoted] for cells in ours]
    header = ["Model", "Our runs", "F1", "Precision", "Recall", "Paper: F1", "Precision", "Recall"]
    return section("Relation detection, approximate / exact", header, rows)


def _runs_by_setting(folders: Sequence[Path]) -> list[list[Record]]:
    settings = defaultdict(list)
    for folder in folders:
        if not (folder / "runs").is_dir():
            raise ClaimgraphError(f"{folder} has no folder runs. Give the output_dir of an experiment.")
        for path in sorted((folder / "runs").glob("*.json")):
            record = Record.read(path)
            if (record.recipe["model_type"], record.scoring["protocol"]) != ("claimgraph-edu-ap", "edu-ap"):
                raise ClaimgraphError(f"{path} is no run of EDU-AP under the edu-ap protocol. Leave out {folder}.")
            settings[folder, path.stem.rpartition("_seed")[0].partition("_fold")[0]].append(record)
    return list(settings.values())


def _table_3_cells(runs: Sequence[Record]) -> list[Any]:
    recipe, scoring = runs[0].recipe, runs[0].scoring
    scores = Scorer("edu-ap").summarise([tally for run in runs for tally in run.plain])
    about = [
        f"{len(runs)} of {Path(recipe['encoder'] or recipe['init_from']).name}",
        "folds" if scoring["folds"] else scoring["split"],
        *([f"{recipe.get('delta', 'printed')} δ"] if recipe["beta"] < 1 else []),
    ]
    return [", ".join(about)] + [
        " / ".join(f"{100 * (scores[f'unlabelled_relation_{alpha}'][rate] or 0):.1f}" for alpha in (50, 100))
        for rate in ("f1", "precision", "recall")
    ]

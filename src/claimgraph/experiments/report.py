"""Write an experiment's results as data, as Markdown and as plots."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from typing import Any

from claimgraph.experiments.plan import Plan, Run
from claimgraph.experiments.results import Record, summarise
from claimgraph.files import replacing, write_json, write_text
from claimgraph.report.scores import difference, percent, score_of

logger = logging.getLogger(__name__)
Summary = dict[str, Any]
_COMPARISONS = {
    "versus_baseline": "Gain over the baseline",
    "shuffled_versus_plain": "Change when the scored essays' sentences are shuffled",
    "shuffled_versus_baseline": "Gain over the baseline on shuffled essays",
}


def write_report(plan: Plan, records: Mapping[Run, Record]) -> str:
    """Write results.json, results.md and the plots, and return the Markdown."""
    summary = summarise(plan, records)
    write_json(plan.folder / "results.json", summary)
    plots = [f"![{name}]({name})" for name in _draw_plots(plan, summary)]
    blocks = ["# Results", _method(summary)]
    if summary["settings"]:
        blocks += [_scores(summary), *_comparisons(summary), *plots, _runs(summary), *_classes(summary)]
    markdown = "\n\n".join(blocks) + "\n"
    write_text(plan.folder / "results.md", markdown)
    return markdown


def _draw_plots(plan: Plan, summary: Summary) -> list[str]:
    """Save the figures, and return their file names."""
    if not (plan.design.plots or any("edges" in setting for setting in summary["settings"].values())):
        return []
    if not find_spec("matplotlib"):
        logger.warning("No plots were drawn. Run `pip install matplotlib`, and then this command again.")
        return []
    from claimgraph.experiments.plots import edge_figures, shuffling_figures

    figures = shuffling_figures(summary["settings"], plan.design.plots) | edge_figures(summary["settings"])
    for name, figure in figures.items():
        with replacing(plan.folder / name) as temporary:
            figure.savefig(temporary, dpi=90)
    return list(figures)


def _method(summary: Summary) -> str:
    essays = f"the {summary['split']} split"
    if summary["folds"]:
        which = f"fold {_listed(summary['only_folds'])}" if summary["only_folds"] else "each"
        essays = f"the held-out essays of {which} of {summary['folds']} folds"
        essays += ", which include the test split" * ("fold_test_split" in summary)
    decoding = f" with {summary['decoding']} decoding" if summary["decoding"] else ""
    statistic = "the mean F1 of its classes" if summary["statistic"] == "macro_f1" else "its pooled F1"
    return (
        f"{summary['finished_runs']} of {summary['planned_runs']} runs are finished. "
        f"Protocol `{summary['protocol']}`{decoding}, on {essays}; seeds: {_listed(summary['seeds'])}.\n"
        f"A measure's figure is {statistic}, in percent, with counts pooled over runs.\n"
        "Brackets hold 95% bootstrap intervals over essays, and p-values come from a paired permutation test.\n"
        "Both take the trained models as fixed: for the noise of training, see how far the runs agree."
    )


def _scores(summary: Summary) -> str:
    rows = []
    for name, setting in summary["settings"].items():
        recipe, scores = setting["recipe"], setting["scores"]
        cells = [score_of(scores[measure], summary["statistic"]) for measure in summary["measures"]]
        rows.append([name, recipe["encoder"] or recipe["init_from"], len(setting["runs"]), scores["documents"], *cells])
    return section("Scores", ["Setting", "Encoder", "Runs", "Essays", *summary["measures"]], rows)


def _comparisons(summary: Summary) -> Iterator[str]:
    for key, heading in _COMPARISONS.items():
        rows = []
        for name, setting in summary["settings"].items():
            if tests := setting.get(key):
                label = f"{name} − {setting['baseline']}" if key.endswith("baseline") else name
                cells = [difference(tests[measure][summary["statistic"]]) for measure in summary["measures"]]
                rows.append([label, tests["documents"], *cells])
        if rows:
            yield section(heading, ["Setting", "Essays", *summary["measures"]], rows)


def _runs(summary: Summary) -> str:
    rows = []
    for name, setting in summary["settings"].items():
        for run in setting["runs"]:
            epoch = f"{run['kept_epoch']:.3g}" if run["kept_epoch"] else "last"
            cells = [percent(run["scores"][measure]) for measure in summary["measures"]]
            rows.append([name, "-" if run["fold"] is None else run["fold"], run["seed"], epoch, *cells])
    return section("Runs", ["Setting", "Fold", "Seed", "Epoch kept", *summary["measures"]], rows)


def _classes(summary: Summary) -> Iterator[str]:
    for name, setting in summary["settings"].items():
        rows = [
            [measure, label, *(score_of(entry, score) for score in ("precision", "recall", "f1", "accuracy"))]
            for measure, scores in setting["scores"].items()
            if isinstance(scores, dict)
            for label, entry in scores["per_class"].items()
        ]
        yield section(f"Classes: {name}", ["Measure", "Class", "Precision", "Recall", "F1", "Accuracy"], rows)


def section(heading: str, header: list[str], rows: list[list[Any]]) -> str:
    """A heading with a table."""
    lines = [[str(cell).replace("|", r"\|") for cell in line] for line in [header, ["---"] * len(header), *rows]]
    return f"## {heading}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _listed(values: Iterable[Any]) -> str:
    return ", ".join(map(str, values))

"""Write an experiment's results as data, as Markdown and as plots."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from claimgraph.experiments.plan import Plan, Run
from claimgraph.experiments.results import Record, summarise
from claimgraph.files import write_json, write_text
from claimgraph.report.scores import difference, percent, score_of

logger = logging.getLogger(__name__)
Summary = dict[str, Any]
_COMPARISONS = {
    "versus_baseline": "Gain over the baseline",
    "shuffled_versus_plain": "Change when the scored essays' sentences are shuffled",
    "shuffled_versus_baseline": "Gain over the baseline on shuffled essays",
}


def write_report(plan: Plan, records: Mapping[Run, Record]) -> str:
    summary = summarise(plan, records)
    write_json(plan.folder / "results.json", summary)
    plots = []
    wants_plots = plan.design.plots or any("edges" in setting for setting in summary["settings"].values())
    if wants_plots and find_spec("matplotlib"):
        from claimgraph.experiments.plots import draw_edge_plots, draw_shuffling_plots

        plots = draw_shuffling_plots(summary, plan.design.plots, plan.folder) if plan.design.plots else []
        plots += draw_edge_plots(summary, plan.folder)
    elif wants_plots:
        logger.warning("No plots were drawn. Run `pip install matplotlib`, and then this command again.")
    markdown = experiment_markdown(summary, [plot.name for plot in plots])
    write_text(plan.folder / "results.md", markdown)
    return markdown


def experiment_markdown(summary: Summary, plots: Sequence[str]) -> str:
    blocks = ["# Results", _method(summary)]
    if summary["settings"]:
        blocks += [*_overview(summary), *_comparisons(summary), *(f"![{plot}]({plot})" for plot in plots)]
        blocks += [*_runs(summary), *_classes(summary)]
    return "\n\n".join(blocks) + "\n"


def _method(summary: Summary) -> str:
    essays = f"the {summary['split']} split"
    if summary["folds"]:
        which = f"fold {_listed(summary['only_folds'])}" if summary["only_folds"] else "each"
        essays = f"the held-out essays of {which} of {summary['folds']} folds"
    decoding = f" with {summary['decoding']} decoding" if summary["decoding"] else ""
    statistic = "the mean F1 of its classes" if summary["statistic"] == "macro_f1" else "its pooled F1"
    return (
        f"{summary['finished_runs']} of {summary['planned_runs']} runs are finished. "
        f"Protocol `{summary['protocol']}`{decoding}, on {essays}; seeds: {_listed(summary['seeds'])}.\n"
        f"A measure's figure is {statistic}, in percent, with counts pooled over runs.\n"
        "Brackets hold 95% bootstrap intervals over essays, and p-values come from a paired permutation test.\n"
        "Both take the trained models as fixed: for the noise of training, see how far the runs agree."
    )


def _overview(summary: Summary) -> Iterator[str]:
    yield "## Scores"
    yield _table(
        ["Setting", "Encoder", "Runs", "Essays", *summary["measures"]],
        (
            [
                name,
                setting["recipe"]["encoder"] or setting["recipe"]["init_from"],
                len(setting["runs"]),
                setting["scores"]["documents"],
            ]
            + [score_of(setting["scores"][measure], summary["statistic"]) for measure in summary["measures"]]
            for name, setting in summary["settings"].items()
        ),
    )


def _comparisons(summary: Summary) -> Iterator[str]:
    for key, heading in _COMPARISONS.items():
        rows = [
            [
                f"{name} − {setting['baseline']}" if key.endswith("baseline") else name,
                setting[key]["documents"],
            ]
            + [difference(setting[key][measure][summary["statistic"]]) for measure in summary["measures"]]
            for name, setting in summary["settings"].items()
            if key in setting
        ]
        if rows:
            yield f"## {heading}"
            yield _table(["Setting", "Essays", *summary["measures"]], rows)


def _runs(summary: Summary) -> Iterator[str]:
    yield "## Runs"
    yield _table(
        ["Setting", "Fold", "Seed", "Epoch kept", *summary["measures"]],
        (
            [name, "-" if run["fold"] is None else run["fold"], run["seed"]]
            + [f"{run['kept_epoch']:.3g}" if run["kept_epoch"] else "last"]
            + [percent(run["scores"][measure]) for measure in summary["measures"]]
            for name, setting in summary["settings"].items()
            for run in setting["runs"]
        ),
    )


def _classes(summary: Summary) -> Iterator[str]:
    for name, setting in summary["settings"].items():
        yield f"## Classes: {name}"
        yield _table(
            ["Measure", "Class", "Precision", "Recall", "F1", "Accuracy"],
            (
                [measure, label, *(score_of(entry, score) for score in ("precision", "recall", "f1", "accuracy"))]
                for measure, scores in setting["scores"].items()
                if isinstance(scores, dict)
                for label, entry in scores["per_class"].items()
            ),
        )


def _table(header: list[str], rows: Iterable[list[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def _listed(values: Iterable[Any]) -> str:
    return ", ".join(map(str, values))

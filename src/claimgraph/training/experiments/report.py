"""Write an experiment's results as data, as Markdown and as plots."""

import logging
from collections.abc import Mapping
from importlib.util import find_spec

from claimgraph.files import write_json, write_text
from claimgraph.rendering.experiment_tables import experiment_markdown
from claimgraph.training.experiments.plan import Plan, Run
from claimgraph.training.experiments.records import Record
from claimgraph.training.experiments.summary import summarise

logger = logging.getLogger(__name__)


def write_report(plan: Plan, records: Mapping[Run, Record]) -> str:
    summary = summarise(plan, records)
    write_json(plan.folder / "results.json", summary)
    plots = []
    wants_plots = plan.design.plots or any("edges" in setting for setting in summary["settings"].values())
    if wants_plots and find_spec("matplotlib"):
        from claimgraph.rendering.edge_plots import draw_edge_plots
        from claimgraph.rendering.shuffling_plots import draw_shuffling_plots

        plots = draw_shuffling_plots(summary, plan.design.plots, plan.folder) if plan.design.plots else []
        plots += draw_edge_plots(summary, plan.folder)
    elif wants_plots:
        logger.warning("No plots were drawn. Run `pip install matplotlib`, and then this command again.")
    markdown = experiment_markdown(summary, [plot.name for plot in plots])
    write_text(plan.folder / "results.md", markdown)
    return markdown

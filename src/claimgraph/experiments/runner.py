"""Carry out the runs of a plan that are not on disk yet, and measure each model."""

import logging
import os
import shutil
from pathlib import Path

from claimgraph.checkpoints.models import load_predictor
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.dataset_script.dataset_script import document_splits, rows_of
from claimgraph.dataset_script.folds import Fold, Row, make_folds, single_fold
from claimgraph.dataset_script.shuffling import shuffle_sentences
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.evaluate_metric.counts import Tally
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.experiments.edges import edge_histograms, edge_tally
from claimgraph.experiments.plan import Plan, Run
from claimgraph.experiments.report import write_report
from claimgraph.experiments.results import Record, finished_runs, sources_of
from claimgraph.inference.parser import Parser
from claimgraph.model_code.decoding_edu_ap import EduApPredictor
from claimgraph.training.data import train_and_validation
from claimgraph.training.run import train
from claimgraph.training.run_folder import PLACE_FIELDS

logger = logging.getLogger(__name__)


def run_experiment(plan: Plan) -> str:
    """Train and score what is missing, and return the report's Markdown. The report is written after every run."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise UsageError("an experiment runs in one process. Start it without accelerate launch or torchrun.")
    for path in (plan.folder / "results.json", plan.folder / "results.md"):
        if path.exists() and not (plan.folder / "runs").is_dir():
            raise UsageError(f"{path} is from no experiment, and would be overwritten. Choose another --output_dir.")
    (plan.folder / "runs").mkdir(parents=True, exist_ok=True)
    runs, records = plan.runs(), finished_runs(plan)
    pending = [run for run in runs if run not in records][: plan.design.max_runs]
    if not pending:
        return write_report(plan, records)
    folds = _folds(plan)
    for run, record in records.items():
        if record.essays != [row["id"] for row in folds[run.fold].held_out]:
            raise ClaimgraphError(f"{plan.record_path(run)} scored other essays. Choose another --output_dir.")
    for run in pending:
        logger.info(f"Run {len(records) + 1} of {len(runs)}: {run.name}")
        records[run] = _train_and_score(plan, run, folds[run.fold])
        records[run].write(plan.record_path(run))
        if not plan.design.keep_models:
            shutil.rmtree(plan.recipe_of(run).output_dir)
        report = write_report(plan, records)
    return report


def _folds(plan: Plan) -> dict[int | None, Fold]:
    recipe = next(iter(plan.recipes.values()))
    splits = document_splits(get_corpus(recipe.corpus), recipe.data_dir)
    train, validation = train_and_validation(splits, recipe.corpus)
    if plan.design.split == "test":
        return {None: Fold(train, validation, rows_of(splits, "test", recipe.corpus))}
    if plan.design.folds is None:
        return {None: single_fold(train, validation)}
    test = rows_of(splits, "test", recipe.corpus) if plan.design.fold_test_split else []
    return dict(enumerate(make_folds(train + validation + test, plan.design.folds)))


def _train_and_score(plan: Plan, run: Run, fold: Fold) -> Record:
    recipe = plan.recipe_of(run)
    sources = sources_of(recipe)
    training = train(recipe, (fold.train, fold.early_stopping), held_out=fold.held_out)
    settings = {"decoding": plan.design.decoding} if plan.design.decoding else {}
    predictor = load_predictor(Path(recipe.output_dir), "cpu" if recipe.use_cpu else None, **settings)
    parser = Parser(predictor)

    def tallies(rows: list[Row]) -> list[Tally]:
        graphs = parser([row["text"] for row in rows], prompt=[row["prompt"] for row in rows])
        counts = Scorer(plan.design.protocol).tallies(graphs, rows)
        if plan.design.counts_edges:
            return [{**own, **edge_tally(predictor, row)} for own, row in zip(counts, rows, strict=True)]
        return counts

    probe = plan.design.shuffled_probe
    return Record(
        recipe=recipe.model_dump(exclude=PLACE_FIELDS),
        scoring=plan.scoring,
        training=training or {},
        essays=[row["id"] for row in fold.held_out],
        plain=tallies(fold.held_out),
        shuffled=tallies([shuffle_sentences(row, mode=probe) for row in fold.held_out]) if probe else [],
        edges=edge_histograms(predictor, fold.held_out) if isinstance(predictor, EduApPredictor) else {},
        sources=sources,
    )

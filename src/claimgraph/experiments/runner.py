"""Carry out the runs of a plan that are not on disk yet."""

import logging
import os
import shutil
from pathlib import Path
from typing import Any

from claimgraph.checkpoints.models import load_predictor
from claimgraph.dataset_script.folds import Fold, Row, make_folds, single_fold
from claimgraph.dataset_script.loading import load_split
from claimgraph.dataset_script.shuffling import shuffle_sentences
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.evaluate_metric.counts import Tally
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.experiments.edu_ap import edge_histograms
from claimgraph.experiments.plan import Plan, Run
from claimgraph.experiments.report import write_report
from claimgraph.experiments.results import Record
from claimgraph.inference.parser import Parser
from claimgraph.model_code.decoding_edu_ap import EduApPredictor
from claimgraph.training.data import train_and_validation
from claimgraph.training.recipe import Recipe
from claimgraph.training.run import train
from claimgraph.training.run_folder import PLACE_FIELDS, differences

logger = logging.getLogger(__name__)


def run_experiment(plan: Plan) -> str:
    """Return the report's Markdown. It is written after every run, so a kill leaves it up to date."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise UsageError("an experiment runs in one process. Start it without accelerate launch or torchrun.")
    runs = plan.runs()
    records = {run: _checked_record(plan, run) for run in runs if _record_path(plan, run).exists()}
    pending = [run for run in runs if run not in records][: plan.design.max_runs]
    if not pending:
        return write_report(plan, records)
    folds = _folds(plan)
    for run, record in records.items():
        if record.essays != [row["id"] for row in folds[run.fold].held_out]:
            raise ClaimgraphError(f"{_record_path(plan, run)} scored other essays. Choose another --output_dir.")
    for run in pending:
        logger.info(f"Run {len(records) + 1} of {len(runs)}: {run.name}")
        records[run] = _carry_out(plan, run, folds[run.fold])
        records[run].write(_record_path(plan, run))
        if not plan.design.keep_models:
            shutil.rmtree(plan.recipe_of(run).output_dir)
        report = write_report(plan, records)
    return report


def _record_path(plan: Plan, run: Run) -> Path:
    return plan.folder / "runs" / f"{run.name}.json"


def _scoring(plan: Plan) -> dict[str, Any]:
    return plan.design.model_dump(include={"protocol", "decoding", "folds", "split", "shuffled_probe"})


def _checked_record(plan: Plan, run: Run) -> Record:
    path = _record_path(plan, run)
    record = Record.read(path)
    saved = (
        Recipe(**record.recipe, output_dir="").model_dump(exclude=PLACE_FIELDS) | {"decoding": None} | record.scoring
    )
    if changed := differences(saved, plan.recipe_of(run).model_dump(exclude=PLACE_FIELDS) | _scoring(plan)):
        raise ClaimgraphError(
            f"{path} is a run with other settings ({changed}). Choose another --output_dir, or delete that file."
        )
    return record


def _folds(plan: Plan) -> dict[int | None, Fold]:
    recipe = next(iter(plan.recipes.values()))
    train, validation = train_and_validation(recipe)
    if plan.design.split == "test":
        return {None: Fold(train, validation, load_split(recipe.corpus, "test", recipe.data_dir))}
    if plan.design.folds is None:
        return {None: single_fold(train, validation)}
    return dict(enumerate(make_folds(train + validation, plan.design.folds)))


def _carry_out(plan: Plan, run: Run, fold: Fold) -> Record:
    recipe = plan.recipe_of(run)
    training = train(recipe, (fold.train, fold.early_stopping))
    settings = {"decoding": plan.design.decoding} if plan.design.decoding else {}
    predictor = load_predictor(Path(recipe.output_dir), "cpu" if recipe.use_cpu else None, **settings)
    parser = Parser(predictor)

    def tallies(rows: list[Row]) -> list[Tally]:
        graphs = parser([row["text"] for row in rows], prompt=[row["prompt"] for row in rows])
        return Scorer(plan.design.protocol).tallies(graphs, rows)

    probe = plan.design.shuffled_probe
    return Record(
        recipe=recipe.model_dump(exclude=PLACE_FIELDS),
        scoring=_scoring(plan),
        training=training or {},
        essays=[row["id"] for row in fold.held_out],
        plain=tallies(fold.held_out),
        shuffled=tallies([shuffle_sentences(row, mode=probe) for row in fold.held_out]) if probe else [],
        edges=edge_histograms(predictor, fold.held_out) if isinstance(predictor, EduApPredictor) else {},
    )

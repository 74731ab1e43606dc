"""One training run, from a recipe to a checkpoint folder."""

import logging
import sys
from contextlib import redirect_stdout
from typing import Any

from claimgraph.training.data import Rows, training_data, training_examples
from claimgraph.training.recipe import Recipe
from claimgraph.training.run_folder import RunFolder
from claimgraph.training.starting_model import starting_model
from claimgraph.training.tasks import TASKS, Task
from claimgraph.training.trainer import GraphTrainer, training_arguments

logger = logging.getLogger(__name__)


def train(recipe: Recipe, splits: tuple[Rows, Rows] | None = None) -> dict[str, Any] | None:
    """Train, or resume, and return the validation results; None in all processes but the first.

    `splits` are training and validation rows to use in place of the corpus's own.
    """
    args = training_arguments(recipe)
    with args.main_process_first():
        data = training_data(recipe, splits)
        rows = [*data.train, *data.validation]
        folder = RunFolder(recipe, [[row["text"], row["components"], row["relations"]] for row in rows])
        folder.check()
        if results := folder.results():
            logger.info(f"{folder.path} already holds the finished run.")
            return results if args.should_save else None
        task = TASKS[recipe.model_type](recipe, data.scheme)
        model, tokenizer = starting_model(recipe, task, data.corpus)
        examples = training_examples(data.train, recipe, model.to(args.device))
        if args.should_save:
            folder.begin()
    trainer = GraphTrainer(
        model=model,
        tokenizer=tokenizer,
        args=args,
        recipe=recipe,
        task=task,
        train=examples,
        validation=data.validation,
    )
    if checkpoint := folder.last_checkpoint():
        logger.info(f"Resuming from {checkpoint}.")
    with redirect_stdout(sys.stderr):  # Trainer prints its log
        trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    trainer.accelerator.wait_for_everyone()
    if not args.should_save:
        return None
    model.save_pretrained(folder.path)
    tokenizer.save_pretrained(folder.path)
    folder.finish(_results(trainer, task))
    return folder.results()


def _results(trainer: GraphTrainer, task: Task) -> dict[str, Any]:
    history = [entry for entry in trainer.state.log_history if "eval_score" in entry]
    epochs = [
        {"epoch": entry["epoch"], **{measure: entry[f"eval_{measure}"] for measure in task.measures}}
        for entry in history
    ]
    steps = [entry["step"] for entry in history]
    best = trainer.state.best_global_step if trainer.args.load_best_model_at_end else None
    return {
        "protocol": task.protocol,
        "training_documents": len(trainer.train_dataset),
        "validation_documents": len(trainer.eval_dataset),
        "precision": "bf16" if trainer.args.bf16 else "fp16" if trainer.args.fp16 else "fp32",
        "kept": epochs[steps.index(best)] if best in steps else None,
        "validation_f1": epochs,
    }

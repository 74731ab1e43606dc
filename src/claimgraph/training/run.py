"""One training run, from a recipe to a checkpoint folder with its card, and its pushes to the Hub."""

import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from transformers import TrainerCallback, TrainingArguments

from claimgraph.checkpoints.folders import read_config
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.files import write_text
from claimgraph.hub.cards import Training, model_card, model_card_files
from claimgraph.hub.pushing import model_contents
from claimgraph.hub.repository import Repository
from claimgraph.training.data import Rows, TrainingData, training_data, training_examples
from claimgraph.training.narrowing import narrow
from claimgraph.training.processes import from_main
from claimgraph.training.recipe import Recipe
from claimgraph.training.run_folder import PLACE_FIELDS, RunFolder, begun_recipe
from claimgraph.training.sources import labelled_texts, source_digests
from claimgraph.training.starting_model import parent_settings, starting_model
from claimgraph.training.tasks import make_task
from claimgraph.training.trainer import GraphTrainer, final_results, results_at, training_arguments

logger = logging.getLogger(__name__)


class Pusher:
    """Uploads for a recipe with `push_to_hub`. Only the main process calls `connect`, so only it uploads.

    Trainer's own pushes leave out the model code, include pickles, and fail without a word.
    """

    def __init__(self, recipe: Recipe, args: TrainingArguments) -> None:
        self._wanted, self._args = getattr(recipe, "push_to_hub", False), args
        self._folder = Path(recipe.output_dir)
        self._repository: Repository | None = None
        self._failed_steps: list[int] = []
        if args.hub_strategy not in ("every_save", "end"):
            raise UsageError(
                f"hub_strategy {args.hub_strategy.value} would publish Trainer's pickles. Choose every_save or end."
            )
        if args.hub_revision not in (None, "main"):
            raise UsageError("hub_revision is not supported: a run pushes to the main branch. Remove it.")

    def connect(self) -> None:
        """Create the repository. Call this before training, so that a wrong token or name costs no time."""
        if self._wanted:
            repo_id = str(self._args.hub_model_id or self._folder.resolve().name)
            self._repository = Repository(repo_id, "model", private=self._args.hub_private_repo)

    def push_checkpoint(self, checkpoint: Path, step: int) -> None:
        """Training waits for the upload, and goes on if it fails."""
        if self._repository and self._args.hub_strategy == "every_save":
            try:
                self._repository.upload(model_contents(checkpoint), f"Checkpoint at step {step}")
            except ClaimgraphError as error:
                self._failed_steps.append(step)
                logger.warning(f"At step {step}, {error} Training goes on.")

    def push_model(self) -> None:
        if not self._repository:
            return
        try:
            self._repository.upload(model_contents(self._folder), "Final model")
        except ClaimgraphError as error:
            raise ClaimgraphError(
                f"{error} The model is whole in {self._folder}: the same command pushes it without training again."
            ) from None
        if self._failed_steps:
            raise ClaimgraphError(
                f"the final model is in {self._folder} and at {self._repository.url}, but the checkpoints of these "
                f"steps were not pushed: {', '.join(map(str, self._failed_steps))}. The warnings above say why."
            )
        logger.info(f"Pushed the model to {self._repository.url}.")


def train(
    recipe: Recipe,
    splits: tuple[Rows, Rows] | None = None,
    corpus: Corpus | None = None,
    *,
    held_out: Rows = (),
    callbacks: Sequence[TrainerCallback] = (),
) -> dict[str, Any] | None:
    """Train, or resume, and return the validation results; None in all processes but the first.

    `splits` are training and validation rows to use in place of the corpus's own. `corpus` stands for the recipe's.
    `held_out` are further rows that the model will be scored on, and so must not learn from an extra corpus.
    """
    args = training_arguments(recipe)
    if recipe.init_from:  # a run that has begun keeps the settings that it began with
        recipe = recipe.inheriting(from_main(args, lambda: begun_recipe(recipe) or parent_settings(recipe)))
    pusher = Pusher(recipe, args)
    with args.main_process_first():
        data = training_data(recipe, splits, corpus, held_out)
    sources = from_main(args, lambda: source_digests(recipe, data.extra))
    folder = RunFolder(recipe, labelled_texts([*data.train, *data.validation]), sources)
    from_main(args, folder.check)
    if from_main(args, folder.results):
        logger.info(f"{folder.path} already holds the finished run.")
        from_main(args, pusher.connect)
    else:
        _carry_out(recipe, args, data, folder, pusher, callbacks)
    if args.process_index > 0:
        return None
    folder.remove_checkpoints()
    pusher.push_model()
    return folder.results()


def _carry_out(
    recipe: Recipe,
    args: TrainingArguments,
    data: TrainingData,
    folder: RunFolder,
    pusher: Pusher,
    callbacks: Sequence[TrainerCallback],
) -> None:
    def after_save(checkpoint: Path, step: int) -> None:
        write_card(checkpoint, recipe, data.corpora[0].name, results_at(trainer, step), step)
        pusher.push_checkpoint(checkpoint, step)

    resumed = from_main(args, lambda: folder.last_checkpoint(args.world_size))
    task = make_task(recipe, data.scheme).validated_on(data.validation)
    with args.main_process_first():
        model, tokenizer = starting_model(recipe, task, data.corpora, resumed)
    examples = training_examples(data, recipe, model.to(args.device))
    if recipe.feed_forward_width:
        narrow(model, tokenizer, [*examples.examples, *examples.extra], recipe.feed_forward_width)
    from_main(args, pusher.connect)
    from_main(args, folder.begin)
    trainer = GraphTrainer(
        model=model,
        tokenizer=tokenizer,
        args=args,
        recipe=recipe,
        task=task,
        train=examples,
        validation=data.validation,
        after_save=after_save,
        callbacks=callbacks,
    )
    logger.info(f"Training on {args.device.type} in {trainer.precision}. Processes: {args.world_size}.")
    if resumed:
        logger.info(f"Resuming from {resumed}.")
    with redirect_stdout(sys.stderr):  # Trainer prints its log
        trainer.train(resume_from_checkpoint=resumed and str(resumed))
    trainer.accelerator.wait_for_everyone()
    if args.process_index == 0:
        results = final_results(trainer)
        model.save_pretrained(folder.path)
        tokenizer.save_pretrained(folder.path)
        write_card(folder.path, recipe, data.corpora[0].name, results)
        folder.finish(results)


def write_card(folder: Path, recipe: Recipe, corpus: str, results: dict[str, Any], step: int | None = None) -> None:
    name = Path(str(getattr(recipe, "hub_model_id", None) or Path(recipe.output_dir).resolve())).name
    unset = {field for field in Recipe.model_fields if getattr(recipe, field) is None}
    training = Training(corpus, recipe.model_dump(exclude=PLACE_FIELDS | unset), results, step)
    config = read_config(folder)
    for file, text in model_card_files(model_card(name, config, training), config).items():
        write_text(folder / file, text)

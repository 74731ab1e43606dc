"""Push a run's checkpoints and its final model.

Trainer's own pushes leave out the model code, include pickles, and fail without a word.
"""

import logging
from pathlib import Path

from transformers import TrainingArguments

from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.hub.contents import model_contents
from claimgraph.hub.pushing import Repository
from claimgraph.training.recipe import Recipe

logger = logging.getLogger(__name__)


class Pusher:
    """Uploads for a recipe with `push_to_hub`. Only the main process calls `connect`, so only it uploads."""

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
            self._repository = Repository(repo_id, "model", private=bool(self._args.hub_private_repo))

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

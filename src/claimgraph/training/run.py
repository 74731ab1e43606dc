"""One training run, from a recipe to a checkpoint folder."""

import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase, set_seed

from claimgraph.checkpoints.models import MODELS, quiet_loading
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.dataset_script.loading import load_split
from claimgraph.dataset_script.shuffling import add_shuffled
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.model_code.document import Document
from claimgraph.model_code.graph import Graph
from claimgraph.training.examples import Example
from claimgraph.training.recipe import Recipe
from claimgraph.training.run_folder import RunFolder
from claimgraph.training.tasks import TASKS, Task
from claimgraph.training.trainer import GraphTrainer, training_arguments

Rows = Sequence[dict[str, Any]]

logger = logging.getLogger(__name__)


def train(recipe: Recipe, splits: tuple[Rows, Rows] | None = None) -> dict[str, Any] | None:
    """Train, or resume, and return the validation results; None in all processes but the first.

    `splits` are training and validation rows to use in place of the corpus's own.
    """
    args = training_arguments(recipe)
    with args.main_process_first():
        rows, validation = splits or [load_split(recipe.corpus, s, recipe.data_dir) for s in ("train", "validation")]
        folder = RunFolder(recipe, [[row["text"], row["components"], row["relations"]] for row in [*rows, *validation]])
        folder.check()
        if results := folder.results():
            logger.info(f"{folder.path} already holds the finished run.")
            return results if args.should_save else None
        task = TASKS[recipe.model_type](recipe, get_corpus(recipe.corpus).scheme)
        examples = _examples(rows, recipe)
        model, tokenizer = _fresh_model(recipe, task)
        if args.should_save:
            folder.begin()
    trainer = GraphTrainer(
        model=model,
        tokenizer=tokenizer,
        args=args,
        recipe=recipe,
        task=task,
        train=examples,
        validation=validation,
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


def _examples(rows: Rows, recipe: Recipe) -> list[Example]:
    documents: Sequence[Any] = rows
    if recipe.shuffling != "none":
        documents = add_shuffled(rows, recipe.shuffling_percent, mode=recipe.shuffling, seed=recipe.seed)
    examples = [Example(Document.from_text(row["text"]), Graph.from_dict(row)) for row in documents]
    if lost := sum(len(example.graph.components) - len(example.gold_spans()) for example in examples):
        logger.warning(
            f"{lost} gold components cannot be learnt: they lie in a title, cross a line break, "
            "or share a word with another."
        )
    with_words = [example for example in examples if example.document.paragraphs]
    if not with_words:
        raise ClaimgraphError(f"the training split of {recipe.corpus} holds no text. Check the corpus.")
    if len(with_words) < len(examples):
        logger.warning(f"{len(examples) - len(with_words)} training documents are empty, and are left out.")
    return with_words


def _fresh_model(recipe: Recipe, task: Task) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    source = {"revision": recipe.encoder_revision, "trust_remote_code": False}
    try:
        with quiet_loading():
            encoder = AutoModel.from_pretrained(recipe.encoder, dtype="float32", use_safetensors=True, **source)
            tokenizer = AutoTokenizer.from_pretrained(recipe.encoder, **source)
    except (OSError, ValueError) as error:
        raise ClaimgraphError(
            f"the encoder {recipe.encoder} could not be loaded: {first_line(error)}. "
            "Give --encoder the Hub id or folder of a text encoder with safetensors weights."
        ) from None
    set_seed(recipe.seed)
    window = min(recipe.window, _longest_input(encoder, recipe.window))
    # Without these in the config, Trainer adds them with a warning.
    special_ids = {name: getattr(tokenizer, name) for name in ("pad_token_id", "bos_token_id", "eos_token_id")}
    model = MODELS[recipe.model_type].from_encoder(encoder, window=window, **special_ids, **task.settings)
    model.get_input_embeddings().requires_grad_(not recipe.freeze_word_embeddings)
    if recipe.adapter_rank:
        from claimgraph.training.adapter import add_adapter  # peft is slow to import

        add_adapter(model.encoder, recipe.adapter_rank)
    return model, tokenizer


def _longest_input(encoder: PreTrainedModel, default: int) -> int:
    """RoBERTa's family counts positions from after its padding index."""
    positions = getattr(getattr(encoder, "embeddings", None), "position_embeddings", None)
    padding_index = getattr(positions, "padding_idx", None)
    reserved = 0 if padding_index is None else padding_index + 1
    return getattr(encoder.config, "max_position_embeddings", default) - reserved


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

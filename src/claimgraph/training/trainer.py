"""transformers' Trainer for a recipe, with a rate of its own for the heads and validation on whole graphs."""

import logging
import os
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate.utils import parse_flag_from_env
from transformers import (
    EarlyStoppingCallback,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    Trainer,
    TrainerCallback,
    TrainerState,
    TrainingArguments,
)

from claimgraph.errors import UsageError
from claimgraph.inference.parser import Parser
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_collator import DataCollator
from claimgraph.model_code.processing_windows import FEW_SHAPES
from claimgraph.training.augmentation import TrainingSet
from claimgraph.training.data import Rows, as_examples
from claimgraph.training.freezing import GradualFreezing
from claimgraph.training.processes import check_launcher, map_shared, settle_processes
from claimgraph.training.recipe import Recipe
from claimgraph.training.sampling import LengthSampler
from claimgraph.training.tasks import Task
from claimgraph.training.unpadding import ANY_WIDTHS, can_skip_padding, skip_padding

_COUNTS = ("tp", "fp", "fn", "precision", "recall", "f1")
FORMAT_VERSION = 1

logger = logging.getLogger(__name__)


def training_arguments(recipe: Recipe) -> TrainingArguments:
    check_launcher(sharded=any(getattr(recipe, name, None) for name in ("fsdp", "deepspeed")))
    if getattr(recipe, "train_sampling_strategy", None) == "batch_rebalance":
        raise UsageError("train_sampling_strategy batch_rebalance is not supported. Choose group_by_length.")
    use_cpu = recipe.use_cpu or parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.accelerator.is_available()
    validates = getattr(recipe, "eval_strategy", None) != "no"
    values = {
        "eval_strategy": "epoch",
        "save_strategy": "epoch",
        "logging_strategy": "epoch",
        "save_total_limit": 2,
        "load_best_model_at_end": validates,
        "metric_for_best_model": "score" if validates else None,
        "restore_callback_states_from_checkpoint": True,
        "remove_unused_columns": False,
        "dataloader_pin_memory": not use_cpu,
        "ddp_find_unused_parameters": True,  # a batch with no component leaves the span heads out
        "disable_tqdm": False,
        "report_to": "none",
        **recipe.model_dump(include=set(TrainingArguments.__dataclass_fields__)),
        "use_cpu": use_cpu,
        "bf16": _uses_bf16(recipe, use_cpu),
        "push_to_hub": False,  # Pusher does that
        "save_only_model": False,
    }
    try:
        args = TrainingArguments(**values)
    except (ValueError, TypeError) as error:
        raise UsageError(f"Trainer refuses the recipe: {error}") from None
    settle_processes(args)
    if getattr(recipe, "save_only_model", False):
        logger.warning(
            "save_only_model is ignored: resuming needs the optimiser. The finished run holds only the model."
        )
    return args


def _uses_bf16(recipe: Recipe, use_cpu: bool) -> bool:
    """Whether to train in bf16. `auto` gives way to a precision that the recipe or the launcher names."""
    if recipe.bf16 != "auto":
        return recipe.bf16
    is_named = getattr(recipe, "fp16", False) or os.environ.get("ACCELERATE_MIXED_PRECISION", "no") != "no"
    return not is_named and _has_fast_bf16(use_cpu)


def _has_fast_bf16(use_cpu: bool) -> bool:
    """Whether the hardware has instructions for bf16. Without them it is slower than fp32."""
    if use_cpu:
        return torch.cpu._is_avx512_bf16_supported()
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)


class _CountEpochs(TrainerCallback):
    def __init__(self, train: TrainingSet) -> None:
        self._train = train

    def on_epoch_begin(self, args: TrainingArguments, state: TrainerState, *_: Any, **__: Any) -> None:
        self._train.epoch.fill_(int(state.epoch or 0))


class GraphTrainer(Trainer):
    """Trains any of the models. The main process calls `after_save` with each checkpoint and its step."""

    def __init__(
        self,
        *,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        args: TrainingArguments,
        recipe: Recipe,
        task: Task,
        train: TrainingSet,
        validation: Rows,
        after_save: Callable[[Path, int], None],
        callbacks: Sequence[TrainerCallback] = (),
    ) -> None:
        self._recipe, self.task, self._after_save = recipe, task, after_save
        patience = recipe.early_stopping_patience
        super().__init__(
            model=model,
            args=args,
            train_dataset=train,
            eval_dataset=validation,
            processing_class=tokenizer,
            callbacks=[_CountEpochs(train), *([EarlyStoppingCallback(patience)] if patience else []), *callbacks],
        )
        if recipe.freeze_from is not None:
            self.add_callback(GradualFreezing(model.encoder, recipe.freeze_from))
        bf16_on_cpu = args.use_cpu and args.bf16
        if bf16_on_cpu:  # there the fused kernel's backward pass takes three times as long
            model.encoder.set_attn_implementation("eager")
        has_avx = torch.backends.cpu.get_cpu_capability().startswith("AVX")
        self._in_int8 = recipe.adapter_int8 and args.use_cpu and not args.bf16 and has_avx
        if self._in_int8:
            from claimgraph.training.int8 import use_int8  # peft is slow to import

            use_int8(model.encoder)
        batching = FEW_SHAPES if bf16_on_cpu or self._in_int8 else None
        if args.use_cpu and not args.gradient_checkpointing and can_skip_padding(model):
            skip_padding(model.encoder)
            batching = ANY_WIDTHS
        # Only now is the model on its device.
        self.data_collator = DataCollator(model, tokenizer, _batching=batching)
        # Trainer seeds every process alike, so all would draw the same extra essays and layouts.
        random.seed(args.seed + args.process_index)

    @property
    def precision(self) -> str:
        if self._in_int8:
            return "fp32 with int8"
        return "fp32" if self.accelerator.mixed_precision == "no" else self.accelerator.mixed_precision

    def _get_train_sampler(self, train_dataset: Any = None) -> torch.utils.data.Sampler | None:
        if self.args.train_sampling_strategy == "group_by_length":
            return LengthSampler(self.train_dataset, self.args.train_batch_size, self.args.world_size)
        return super()._get_train_sampler(train_dataset)

    def create_optimizer(self, model: PreTrainedModel | None = None) -> torch.optim.Optimizer:
        model = self.model if model is None else model
        groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
        for name, parameter in model.named_parameters():
            if parameter.requires_grad:
                rate = self.args.learning_rate if "encoder." in name else self._recipe.head_learning_rate
                decay = self.args.weight_decay if parameter.ndim > 1 else 0.0
                groups.setdefault((rate, decay), []).append(parameter)
        optimizer_class, settings = self.get_optimizer_cls_and_kwargs(self.args, model)
        self.optimizer = optimizer_class(
            [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
            **settings,
        )
        return self.optimizer

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        """Parse the validation essays from raw text, as a user would. Each goes to one process."""
        self.model.eval()
        graphs = map_shared(self.args, self._parse, self.eval_dataset)
        scores = self.task.scores(graphs, self.eval_dataset)
        metrics = {f"eval_{measure}": scores[measure]["f1"] or 0.0 for measure in self.task.measures}
        metrics["eval_score"] = fmean(metrics.values())
        if self.args.metric_for_best_model in ("loss", "eval_loss"):
            metrics["eval_loss"] = fmean(map_shared(self.args, self._losses, self.eval_dataset))
        self.log(metrics)
        # In the history, the counts outlast an interruption without being printed.
        self.state.log_history[-1]["validation"] = {
            measure: {name: scores[measure][name] for name in _COUNTS} for measure in self.task.measures
        }
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def _parse(self, rows: Rows) -> list[Graph]:
        parser = Parser(self.model.predictor(self.processing_class))
        return parser([row["text"] for row in rows], prompt=[row.get("prompt") for row in rows])

    @torch.no_grad()
    def _losses(self, rows: Rows) -> list[float]:
        """The validation loss of each essay."""
        batches = (self.data_collator([example]) for example in as_examples(rows, self.model))
        return [self.model(**self._prepare_inputs(batch)).loss.item() for batch in batches]

    def _save_rng_state(self, output_dir: str) -> None:
        """Each process saves its own. Trainer's state, which marks a checkpoint as whole, must wait for them all."""
        super()._save_rng_state(output_dir)
        self.accelerator.wait_for_everyone()

    def _save_checkpoint(self, *args: Any, **kwargs: Any) -> None:
        super()._save_checkpoint(*args, **kwargs)
        if self.args.process_index == 0:
            step = self.state.global_step
            self._after_save(Path(self.args.output_dir) / f"checkpoint-{step}", step)


def results_at(trainer: GraphTrainer, step: int) -> dict[str, Any]:
    """A step's results. `kept` and `validation` describe its weights, and are None if those were not scored."""
    history = {entry["step"]: entry for entry in trainer.state.log_history if "validation" in entry}
    epochs = {
        scored: {"epoch": entry["epoch"], **{measure: entry[f"eval_{measure}"] for measure in trainer.task.measures}}
        for scored, entry in history.items()
    }
    return {
        "format_version": FORMAT_VERSION,
        "protocol": trainer.task.protocol,
        "training_documents": len(trainer.train_dataset),
        "validation_documents": len(trainer.eval_dataset),
        "precision": trainer.precision,
        "processes": trainer.args.world_size,
        "kept": epochs.get(step),
        "validation": history[step]["validation"] if step in history else None,
        "validation_f1": list(epochs.values()),
    }


def final_results(trainer: GraphTrainer) -> dict[str, Any]:
    state = trainer.state
    went_back = trainer.args.load_best_model_at_end and state.best_model_checkpoint
    return results_at(trainer, state.best_global_step if went_back else state.global_step)

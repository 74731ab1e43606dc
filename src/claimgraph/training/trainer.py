"""transformers' Trainer, with a rate of its own for the heads and validation on whole graphs."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
import torch
from accelerate.utils import recursively_apply
from transformers import (
    EarlyStoppingCallback,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    Trainer,
    TrainingArguments,
)

from claimgraph.errors import UsageError
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.inference.parser import Parser
from claimgraph.training.data import as_examples
from claimgraph.training.examples import Example
from claimgraph.training.recipe import Recipe
from claimgraph.training.tasks import Task


class GraphTrainer(Trainer):
    def __init__(
        self,
        *,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        args: TrainingArguments,
        recipe: Recipe,
        task: Task,
        train: Sequence[Example],
        validation: Sequence[dict[str, Any]],
    ) -> None:
        self._recipe, self._task = recipe, task
        patience = recipe.early_stopping_patience
        super().__init__(
            model=model,
            args=args,
            data_collator=self._collate,
            train_dataset=train,
            eval_dataset=validation,
            processing_class=tokenizer,
            callbacks=[EarlyStoppingCallback(patience)] if patience else None,
        )
        self._encode = model.window_encoder(tokenizer)  # now that the model is on its device

    def _collate(self, examples: list[Example]) -> dict[str, Any]:
        return self._batch([e.with_random_layout(self._recipe.drop_title, self._recipe.one_block) for e in examples])

    def _batch(self, examples: list[Example]) -> dict[str, Any]:
        batch = self._task.make_batch(examples, self._encode, self.model.config)
        return recursively_apply(torch.from_numpy, batch, test_type=lambda x: isinstance(x, np.ndarray))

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
        """Parse the validation essays from raw text, as a user would. Every process scores all of them."""
        self.model.eval()
        parser = Parser(self.model.predictor(self.processing_class))
        prompts = [row.get("prompt") for row in self.eval_dataset]
        graphs = parser([row["text"] for row in self.eval_dataset], prompt=prompts)
        scores = Scorer(self._task.protocol)(graphs, self.eval_dataset)
        metrics = {f"eval_{measure}": scores[measure]["f1"] or 0.0 for measure in self._task.measures}
        metrics["eval_score"] = fmean(metrics.values())
        if self.args.metric_for_best_model in ("loss", "eval_loss"):
            metrics["eval_loss"] = fmean(self._validation_losses())
        self.log(metrics)
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    @torch.no_grad()
    def _validation_losses(self) -> list[float]:
        """One for each essay."""
        examples = as_examples(self.eval_dataset, self.model)
        return [self.model(**self._prepare_inputs(self._batch([example])))["loss"].item() for example in examples]


def training_arguments(recipe: Recipe) -> TrainingArguments:
    use_cpu = recipe.use_cpu or not torch.accelerator.is_available()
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
        "disable_tqdm": False,
        "report_to": "none",
        **recipe.model_dump(include=set(TrainingArguments.__dataclass_fields__)),
        "use_cpu": use_cpu,
        "bf16": _has_fast_bf16(use_cpu) if recipe.bf16 == "auto" else recipe.bf16,
    }
    try:
        return TrainingArguments(**values)
    except (ValueError, TypeError) as error:
        raise UsageError(f"Trainer refuses the recipe: {error}") from None


def _has_fast_bf16(use_cpu: bool) -> bool:
    """Without instructions for it, bf16 is slower than fp32."""
    if use_cpu:
        return torch.cpu._is_avx512_bf16_supported()
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)

"""A recipe as transformers' `TrainingArguments`."""

import os

import torch
from accelerate.utils import parse_flag_from_env
from transformers import TrainingArguments

from claimgraph.errors import UsageError
from claimgraph.training.processes import check_launcher, settle_processes
from claimgraph.training.recipe import Recipe


def training_arguments(recipe: Recipe) -> TrainingArguments:
    check_launcher(sharded=any(getattr(recipe, name, None) for name in ("fsdp", "deepspeed")))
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
    }
    try:
        args = TrainingArguments(**values)
    except (ValueError, TypeError) as error:
        raise UsageError(f"Trainer refuses the recipe: {error}") from None
    settle_processes(args)
    return args


def _uses_bf16(recipe: Recipe, use_cpu: bool) -> bool:
    """`auto` gives way to a precision that the recipe or the launcher names."""
    if recipe.bf16 != "auto":
        return recipe.bf16
    is_named = getattr(recipe, "fp16", False) or os.environ.get("ACCELERATE_MIXED_PRECISION", "no") != "no"
    return not is_named and _has_fast_bf16(use_cpu)


def _has_fast_bf16(use_cpu: bool) -> bool:
    """Without instructions for it, bf16 is slower than fp32."""
    if use_cpu:
        return torch.cpu._is_avx512_bf16_supported()
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)

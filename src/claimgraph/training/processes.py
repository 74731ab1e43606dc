"""The processes of a run under `accelerate launch` or torchrun. All of this also works in a single one."""

import atexit
import logging
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch.distributed
from accelerate.utils import broadcast_object_list, gather_object, parse_flag_from_env
from transformers import TrainingArguments

from claimgraph.errors import ClaimgraphError, UsageError

T = TypeVar("T")
U = TypeVar("U")

logger = logging.getLogger(__name__)


def check_launcher(sharded: bool) -> None:
    """Refuse a launch that would not do what it was asked. `sharded` is the recipe's wish for FSDP or DeepSpeed."""
    if sharded or parse_flag_from_env("ACCELERATE_USE_FSDP") or parse_flag_from_env("ACCELERATE_USE_DEEPSPEED"):
        raise UsageError("FSDP and DeepSpeed are not supported: validation needs whole models. Use --multi_gpu.")
    # Asked for several processes without --multi_gpu, accelerate gives them an address, and starts one.
    if {"ACCELERATE_USE_CPU", "MASTER_ADDR"} <= set(os.environ) and not _started_several():
        raise UsageError(
            "accelerate launch was asked for several processes, and started one. Give it --multi_gpu in place of "
            "--cpu; that works on CPUs too. For one process, run train.py with python."
        )


def _started_several() -> bool:
    return any(name in os.environ for name in ("WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE"))


def settle_processes(args: TrainingArguments) -> None:
    """Check that the processes have joined, give each one device, and let only the first log."""
    if args.world_size < (started := int(os.environ.get("WORLD_SIZE", 1))):
        raise UsageError(
            f"{started} processes were started, and did not join each other. Start them with `accelerate launch "
            "--multi_gpu` or torchrun."
        )
    if args.n_gpu > 1:  # Trainer would use DataParallel, which cuts a batch's windows apart from their labels
        logger.warning(f"Only one of {args.n_gpu} GPUs is used. For all, start train.py with `accelerate launch`.")
        args._n_gpu = 1
    if args.process_index > 0:
        logging.getLogger("claimgraph").setLevel(logging.ERROR)
    if args.world_size > 1:
        atexit.register(_leave)


def _leave() -> None:
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def from_main(args: TrainingArguments, call: Callable[[], T]) -> T:
    """Only the main process calls. Every process gets its result or its error, so that none is left waiting."""
    outcome: list[Any] = [None]
    if args.process_index == 0:
        try:
            outcome[0] = call()
        except (ClaimgraphError, OSError) as error:
            outcome[0] = error
    broadcast_object_list(outcome)
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


def map_shared(args: TrainingArguments, call: Callable[[Sequence[T]], list[U]], items: Sequence[T]) -> list[U]:
    """`call(items)`, with each process taking a part. No item is repeated to even the parts out."""
    first, stop = (len(items) * index // args.world_size for index in (args.process_index, args.process_index + 1))
    return gather_object(call(items[first:stop]))

"""Choose what runs a checkpoint on this hardware: ONNX Runtime for a parser on a CPU, and torch for all else."""

import logging
import os
import re
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, Protocol

import loky

from claimgraph.checkpoints.folders import read_config
from claimgraph.errors import ClaimgraphError, UsageError, needing_full_install
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import Scheme

BACKENDS = ("auto", "onnx", "torch")

logger = logging.getLogger(__name__)


class Predictor(Protocol):
    @property
    def scheme(self) -> Scheme: ...

    def __call__(
        self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None
    ) -> list[Graph]: ...


class Backend(NamedTuple):
    """`calls` to `predict` may run at once, each with documents of about `words` words together."""

    predict: Predictor
    name: str = "torch"
    calls: int = 1
    words: int = 8000  # enough to batch by length, and few enough to keep memory flat


def open_backend(folder: Path, backend: str, device: str | None, threads: int | None, decoding: str | None) -> Backend:
    if backend not in BACKENDS:
        raise UsageError(f"there is no backend {backend!r}. Choose one of: {', '.join(BACKENDS)}.")
    if threads is not None and not (isinstance(threads, int) and threads > 0):
        raise UsageError(f"threads is {threads!r}. Give a whole number from 1, or leave it out for all cores.")
    config = read_config(folder)
    suits_onnx = config["model_type"] == "claimgraph-parser" and device in (None, "cpu") and not decoding
    if backend == "onnx" and not suits_onnx:
        raise UsageError("the onnx backend runs only a claimgraph-parser on a CPU. Choose the torch backend.")
    if backend == "onnx" or (backend == "auto" and suits_onnx and (device or not may_have_gpu())):
        from claimgraph.inference.onnx_backend import onnx_predictor

        try:
            return Backend(onnx_predictor(folder, config), "onnx", threads or usable_cores(), words=1)
        except ClaimgraphError as error:
            if backend == "onnx":
                raise ClaimgraphError(f"{folder} cannot run on onnx: {error}. Choose the torch backend.") from None
            logger.warning(f"{folder} runs on torch, which is slower than onnx: {error}.")
    return _torch_backend(folder, device, threads, decoding)


@needing_full_install("the torch backend")
def _torch_backend(folder: Path, device: str | None, threads: int | None, decoding: str | None) -> Backend:
    import torch

    from claimgraph.checkpoints.models import load_predictor

    torch.set_num_threads(threads or min(torch.get_num_threads(), usable_cores()))
    return Backend(load_predictor(folder, device, **({"decoding": decoding} if decoding else {})))


def usable_cores() -> int:
    """This process's share of the cores, within its affinity and a container's quota."""
    return max(1, loky.cpu_count() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


def may_have_gpu() -> bool:
    """Whether a driver is installed, no setting hides its devices, and torch was built for them."""
    if not shutil.which("nvidia-smi") or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    torch = find_spec("torch")
    version = Path(torch.origin).with_name("version.py") if torch and torch.origin else None
    return bool(version and version.exists() and re.search(r"^cuda\b.*= ['\"]", version.read_text(), re.MULTILINE))

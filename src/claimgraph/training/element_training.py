"""Train a parser's element head further while its encoder stays as it is, and store the head in its checkpoint.

The encoder reads each essay once, so an epoch costs a small part of one that trains it too. Calibrate afterwards.
"""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from claimgraph.checkpoints.folders import read_config
from claimgraph.errors import UsageError
from claimgraph.files import replacing
from claimgraph.inference.backends import open_backend
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.modeling_elements import ElementHead, element_loss
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import Example, element_labels
from claimgraph.model_code.processing_parser import element_inputs

_HEAD = "elements."
_EPOCHS, _BATCH, _RATE, _DROPOUT = 3, 16, 1.5e-3, 0.15


class _Essay(NamedTuple):
    vectors: Path
    inputs: dict[str, torch.Tensor]
    labels: dict[str, torch.Tensor]


def train_element_head(checkpoint: Path, rows: Sequence[dict[str, Any]], epochs: int = _EPOCHS) -> None:
    """The essays' word vectors are kept in the checkpoint's `word-vectors` folder, which may be deleted afterwards."""
    config = read_config(checkpoint)
    if config["model_type"] != "claimgraph-parser" or not (types := config["scheme"].get("element_types")):
        raise UsageError(f"{checkpoint} has no element head. Train a parser on essays with elements first.")
    weights = load_file(checkpoint / "model.safetensors")
    head = ElementHead(config["encoder_config"]["hidden_size"], config["element_size"], len(types))
    head.load_state_dict({name.removeprefix(_HEAD): own for name, own in weights.items() if name.startswith(_HEAD)})
    _fit(head, _read(checkpoint, rows, checkpoint / "word-vectors" / _encoder_digest(weights)), epochs)
    with replacing(checkpoint / "model.safetensors") as temporary:
        save_file(weights | head.state_dict(prefix=_HEAD), temporary, metadata={"format": "pt"})


def _encoder_digest(weights: dict[str, torch.Tensor]) -> str:
    """Names the vectors' folder, so that a retrained encoder reads the essays again."""
    digest = hashlib.sha256()
    for name in sorted(name for name in weights if name.startswith("encoder.")):
        digest.update(weights[name].flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()[:12]


def _read(checkpoint: Path, rows: Sequence[dict[str, Any]], folder: Path) -> list[_Essay]:
    """The essays that have something to teach."""
    backend = open_backend(checkpoint, "auto", None, None, None)
    read = partial(_read_one, backend.predict, folder)
    with ThreadPoolExecutor(backend.calls) as pool:
        return [essay for essay in tqdm(pool.map(read, rows), total=len(rows), unit="essay") if essay]


def _read_one(predict: Any, folder: Path, row: dict[str, Any]) -> _Essay | None:
    document = Document.from_text(row["text"])
    if not document.paragraphs or not (
        labels := element_labels(Example(document, Graph.from_dict(row)), predict.scheme, predict.settings)
    ):
        return None
    file = folder / f"{hashlib.sha256(row['text'].encode()).hexdigest()}.npy"
    if not file.exists():
        with replacing(file) as temporary, temporary.open("wb") as stream:
            np.save(stream, predict.read_words([document])[0]["vectors"].astype(np.float16))
    return _Essay(file, _tensors(element_inputs(document)), _tensors(labels))


def _tensors(arrays: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _fit(head: ElementHead, essays: list[_Essay], epochs: int) -> None:
    torch.manual_seed(0)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(essays)).split(_BATCH)]
    optimiser = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=0.1, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 20, len(batches))
    for batch in tqdm(batches, unit="step"):
        for essay in map(essays.__getitem__, batch.tolist()):
            vectors = torch.from_numpy(np.load(essay.vectors)).float()
            vectors *= torch.nn.functional.dropout(torch.ones(vectors.shape[1]), _DROPOUT)
            (element_loss(head(vectors, **essay.inputs), essay.labels) / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()

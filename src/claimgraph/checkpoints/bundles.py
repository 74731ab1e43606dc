"""Unpack the models that ship in the package into ordinary checkpoint folders in the user's cache."""

import hashlib
import json
import logging
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from claimgraph.cache import cache_dir
from claimgraph.checkpoints.compact import Weights, expand, merge_adapter
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.files import replacing

WEIGHTS = Path(__file__).parent / "weights"
COMPACT_FILE = "compact.safetensors"
ENCODER_FILE = "encoder.json"  # only where the bundle is an adapter
SEGMENTER = "edu-segmenter"  # a bundled EDU-AP holds no copy of it
IN_SEGMENTER = "segmenter."  # how its weights' names begin within EDU-AP
NETWORK_FILE = "network.onnx"  # only where the model runs on ONNX Runtime
CHECKPOINT_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json"]
BERT_LIKE = ("bert", "roberta", "xlm-roberta")  # encoders with BERT's own modules, in BERT's order
_NOT_FOR_PARSING = (
    "__init__.py",
    "processing_batches.py",
    "processing_collator.py",
    "processing_labels.py",
    "processing_moved.py",
)

logger = logging.getLogger(__name__)


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in WEIGHTS.glob(f"*/{COMPACT_FILE}"))


def has_onnx_form(config: dict[str, Any]) -> bool:
    encoder = config["encoder_config"]
    is_plain = encoder.get("hidden_act") == "gelu" and encoder.get("position_embedding_type") in (None, "absolute")
    return config["model_type"] == "claimgraph-parser" and encoder["model_type"] in BERT_LIKE and is_plain


def bundles_for(name: str) -> list[str]:
    """The bundle, and any other that it needs."""
    return [name, SEGMENTER] if _borrows_segmenter(WEIGHTS / name) else [name]


def _borrows_segmenter(bundle: Path) -> bool:
    if "segmenter_config" not in json.loads((bundle / "config.json").read_bytes()):
        return False
    with safe_open(bundle / COMPACT_FILE, "numpy") as stored:
        return not any(name.startswith(IN_SEGMENTER) for name in stored.keys())  # noqa: SIM118 - it is no dict


def segmenter_weights() -> Weights:
    """Those of the bundled segmenter, by their names within EDU-AP."""
    weights = load_file(unpacked(SEGMENTER) / "model.safetensors")
    return {IN_SEGMENTER + name: tensor for name, tensor in weights.items()}


def unpacked(name: str | Path) -> Path:
    """A shipped bundle, or the one at a path, as a checkpoint folder. New code needs no second copy."""
    bundle = name.absolute() if isinstance(name, Path) else WEIGHTS / name
    digest = hashlib.sha256(b"".join((bundle / file).read_bytes() for file in [COMPACT_FILE, *CHECKPOINT_FILES]))
    folder = cache_dir() / "models" / f"{bundle.name}-{digest.hexdigest()[:12]}"
    try:
        if not _is_whole(folder / "model.safetensors"):
            _expand_weights(bundle, folder)
        for file, content in _small_files(bundle).items():
            if not (folder / file).exists() or (folder / file).read_bytes() != content:
                with replacing(folder / file) as temporary:
                    temporary.write_bytes(content)
    except (OSError, SafetensorError) as error:
        raise ClaimgraphError(
            f"the model {name} could not be unpacked to {folder}: {first_line(error)}. "
            "Set CLAIMGRAPH_CACHE to a folder that you can write to and that has room."
        ) from None
    return folder


def _is_whole(weights: Path) -> bool:
    """One that a full disk or a copy cut short is unpacked afresh."""
    with suppress(OSError, SafetensorError), safe_open(weights, "numpy"):
        return True
    return False


def _expand_weights(bundle: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(folder.name + ".lock")):
        if _is_whole(folder / "model.safetensors"):  # another process was first
            return
        logger.warning(
            f"The weights of the model {bundle.name} are for non-commercial research only; see its README.md. "
            f"Unpacking it to {folder}."
        )
        weights = expand(load_file(bundle / COMPACT_FILE))
        if (bundle / ENCODER_FILE).exists():
            weights = merge_adapter(weights, json.loads((bundle / ENCODER_FILE).read_bytes()))
        if _borrows_segmenter(bundle):
            weights |= segmenter_weights()
        with replacing(folder / "model.safetensors") as temporary:
            save_file(weights, temporary, metadata={"format": "pt"})


def _small_files(bundle: Path) -> dict[str, bytes]:
    files = [file for file in bundle.iterdir() if file.name not in (COMPACT_FILE, ENCODER_FILE, NETWORK_FILE)]
    return model_code_files() | {file.name: file.read_bytes() for file in files}


def model_code_files() -> dict[str, bytes]:
    """The installed model code, which lets transformers alone open a checkpoint folder."""
    code = resources.files("claimgraph.model_code").iterdir()
    return {own.name: own.read_bytes() for own in code if own.name.endswith(".py") and own.name not in _NOT_FOR_PARSING}

"""Find a checkpoint folder by bundled name, path or Hub id."""

import json
import os
import re
from pathlib import Path
from typing import Any

from claimgraph.cache import digest_of
from claimgraph.checkpoints.bundles import CHECKPOINT_FILES, COMPACT_FILE, bundled_names, unpacked
from claimgraph.errors import ClaimgraphError, UsageError, first_line
from claimgraph.model_code.settings import SETTINGS, Settings

_READABLE_FORMAT_VERSIONS = [1]
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_CONVERT = (
    "python -c \"import torch, safetensors.torch as s; w = torch.load('pytorch_model.bin', 'cpu', weights_only=True); "
    "s.save_file({n: t.contiguous().clone() for n, t in w.items()}, 'model.safetensors', {'format': 'pt'})\""
)


def find_checkpoint(model: str | os.PathLike) -> Path:
    """Unpack or download the model if need be. For a folder named like a bundled model, pass `./small` or a Path."""
    path = Path(model).expanduser()
    if model in bundled_names():
        folder = unpacked(str(model))
    elif (path / COMPACT_FILE).exists():
        folder = unpacked(path)
    elif path.is_dir():
        folder = path
    elif isinstance(model, str) and is_hub_id(model):
        folder = _download(model)
    else:
        raise ClaimgraphError(f"there is no model {os.fspath(model)!r}. {_choices()}")
    read_config(folder)
    refuse_pickles(folder)
    return folder


def lasting_name(model: str | os.PathLike) -> str | Path:
    """What finds the model from any working directory: a bundled name or a Hub id, or else its folder's whole path."""
    path = Path(model).expanduser().absolute()
    return model if isinstance(model, str) and (model in bundled_names() or not path.is_dir()) else path


def refuse_pickles(folder: Path) -> None:
    if (folder / "pytorch_model.bin").exists() and not (folder / "model.safetensors").exists():
        raise ClaimgraphError(
            f"{folder} has its weights as a pickle, pytorch_model.bin, which can run code when it is opened. If you "
            f"trust it, convert it by running this in that folder: {_CONVERT}"
        )


def find_segmenter(name: str | os.PathLike) -> Path:
    folder = find_checkpoint(name)
    if (model_type := read_config(folder)["model_type"]) != "claimgraph-segmenter":
        raise UsageError(f"the segmenter {name} is a {model_type}. Give a claimgraph-segmenter, such as edu-segmenter.")
    return folder


def is_hub_id(name: str) -> bool:
    """Whether it reads OWNER/NAME. If OWNER is a local folder, the name is taken for a mistyped path instead."""
    return bool(_HUB_ID.fullmatch(name)) and not Path(name).parent.is_dir()


def checkpoint_files(folder: Path) -> list[Path]:
    """The weights, the config and the tokenizer: the files that decide what a model does."""
    return [folder / name for name in ("model.safetensors", *CHECKPOINT_FILES)]


def model_digest(folder: Path) -> str:
    return digest_of(checkpoint_files(folder))


def model_version(model: str | os.PathLike, folder: Path) -> str:
    """What tells the weights of a model, found in `folder`, from others. It is the same on every machine.

    A bundled model's folder is named after its packed weights. The unpacked ones may differ by a CPU's rounding.
    """
    return folder.name if model in bundled_names() else model_digest(folder)


def read_config(folder: Path) -> dict[str, Any]:
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError):
        raise ClaimgraphError(f"{folder} has no readable config.json. {_choices()}") from None
    if not isinstance(config, dict) or not str(config.get("model_type")).startswith("claimgraph-"):
        raise ClaimgraphError(f"{folder} holds no claimgraph model. {_choices()}")
    if config.get("format_version") not in _READABLE_FORMAT_VERSIONS:
        raise ClaimgraphError(
            f"{folder} has format_version {config.get('format_version')!r}, which this release cannot read. "
            "Upgrade claimgraph."
        )
    try:
        SETTINGS.get(config["model_type"], Settings).of(config)
    except ValueError as error:
        raise ClaimgraphError(f"{folder / 'config.json'}: {error}.") from None
    return config


def _download(repo_id: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        wanted = ["*.json", "*.safetensors", "README.md", "LICENSE*"]
        return Path(snapshot_download(repo_id, allow_patterns=wanted, ignore_patterns=["*/*"]))
    except Exception as error:  # the client raises its HTTP library's errors too
        raise ClaimgraphError(
            f"{repo_id} is no folder, and could not be fetched from the Hub: {first_line(error)}. {_choices()}"
        ) from None


def _choices() -> str:
    return f"Give a bundled name ({', '.join(bundled_names())}), or the folder or Hub id of a trained model."

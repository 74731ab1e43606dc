"""Find a checkpoint folder by bundled name, path or Hub id."""

import json
import os
import re
from pathlib import Path
from typing import Any

from claimgraph.checkpoints.bundles import CHECKPOINT_FILES, bundled_names, unpacked
from claimgraph.errors import ClaimgraphError, first_line

_READABLE_FORMAT_VERSIONS = [1]
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def find_checkpoint(model: str | os.PathLike) -> Path:
    """A bundled name wins over a folder of that name, which `./small` or a Path reaches."""
    path = Path(model).expanduser()
    if isinstance(model, str) and model in bundled_names():
        folder = unpacked(model)
    elif path.is_dir():
        folder = path
    elif isinstance(model, str) and is_hub_id(model):
        folder = _download(model)
    else:
        raise ClaimgraphError(f"there is no model {os.fspath(model)!r}. {_choices()}")
    read_config(folder)
    return folder


def is_hub_id(name: str) -> bool:
    """A mistyped name inside a folder that exists is not looked up on the Hub."""
    return bool(_HUB_ID.fullmatch(name)) and not Path(name).parent.is_dir()


def checkpoint_files(folder: Path) -> list[Path]:
    """Those that decide what a model does."""
    return [folder / name for name in ("model.safetensors", *CHECKPOINT_FILES)]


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
    return config


def _download(repo_id: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        wanted = ["*.json", "*.safetensors", "README.md"]
        return Path(snapshot_download(repo_id, allow_patterns=wanted, ignore_patterns=["*/*"]))
    except Exception as error:  # the client raises its HTTP library's errors too
        raise ClaimgraphError(
            f"{repo_id} is no folder, and could not be fetched from the Hub: {first_line(error)}. {_choices()}"
        ) from None


def _choices() -> str:
    return f"Give a bundled name ({', '.join(bundled_names())}), or the folder or Hub id of a trained model."

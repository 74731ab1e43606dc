"""Make a bundle from a trained checkpoint."""

import json
from pathlib import Path

import numpy as np
import yaml
from safetensors.numpy import load_file, save_file

from claimgraph.checkpoints.bundles import (
    CHECKPOINT_FILES,
    COMPACT_FILE,
    ENCODER_FILE,
    IN_SEGMENTER,
    NETWORK_FILE,
    WEIGHTS,
    has_onnx_form,
    segmenter_weights,
)
from claimgraph.checkpoints.compact import Weights, compact, factors_of, split_adapter
from claimgraph.checkpoints.folders import read_config
from claimgraph.errors import UsageError
from claimgraph.files import replacing, write_json, write_text


def pack(checkpoint: Path, bundle: Path, english_only: bool = False) -> None:
    if (bundle / "model.safetensors").exists():
        raise UsageError(f"{bundle} holds a checkpoint, whose files would be overwritten. Name another folder.")
    weights = load_file(checkpoint / "model.safetensors")
    if _has_bundled_segmenter(weights):
        weights = {name: tensor for name, tensor in weights.items() if not name.startswith(IN_SEGMENTER)}
    if factors_of(weights):
        recipe = yaml.safe_load((checkpoint / "recipe.yaml").read_bytes())
        weights, record = split_adapter(weights, read_config(checkpoint)["encoder_name"], recipe["encoder_revision"])
        write_json(bundle / ENCODER_FILE, record)
    else:
        (bundle / ENCODER_FILE).unlink(missing_ok=True)
    with replacing(bundle / COMPACT_FILE) as temporary:
        save_file(compact(weights), temporary)
    for name in CHECKPOINT_FILES:
        data = json.loads((checkpoint / name).read_bytes())
        if name == "tokenizer.json":  # indentation would add half to its size
            write_text(bundle / name, json.dumps(data, ensure_ascii=False, separators=(",", ":")))
        else:
            write_json(bundle / name, data | {"language": "en"} if english_only and name == "config.json" else data)
    renew_network(bundle)


def _has_bundled_segmenter(weights: Weights) -> bool:
    if not (own := {name: tensor for name, tensor in weights.items() if name.startswith(IN_SEGMENTER)}):
        return False
    bundled = segmenter_weights()
    return own.keys() == bundled.keys() and all(
        tensor.shape == bundled[name].shape and np.allclose(tensor, bundled[name], atol=1e-5)
        for name, tensor in own.items()
    )


def renew_network(bundle: Path) -> None:
    """Export the network that the bundle's config describes. No other file is read or written."""
    if has_onnx_form(config := read_config(bundle)):
        from claimgraph.checkpoints.onnx_export import export_network

        export_network(config, bundle / NETWORK_FILE)
    else:
        (bundle / NETWORK_FILE).unlink(missing_ok=True)


def renew_networks() -> None:
    for file in WEIGHTS.glob(f"*/{COMPACT_FILE}"):
        renew_network(file.parent)

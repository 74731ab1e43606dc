"""Make a bundle from a trained checkpoint: `python -m claimgraph.checkpoints.pack CHECKPOINT BUNDLE`."""

import json
import sys
from pathlib import Path

import yaml
from safetensors.numpy import load_file, save_file

from claimgraph.checkpoints.adapters import has_adapter, split_adapter
from claimgraph.checkpoints.bundles import CHECKPOINT_FILES, COMPACT_FILE, ENCODER_FILE
from claimgraph.checkpoints.compact import compact
from claimgraph.checkpoints.folders import read_config
from claimgraph.files import replacing, write_json, write_text


def pack(checkpoint: Path, bundle: Path) -> None:
    weights = load_file(checkpoint / "model.safetensors")
    if has_adapter(weights):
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
            write_json(bundle / name, data)


if __name__ == "__main__":
    pack(*map(Path, sys.argv[1:]))

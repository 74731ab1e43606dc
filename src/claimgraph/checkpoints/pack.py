"""Make a bundle from a trained checkpoint: `python -m claimgraph.checkpoints.pack CHECKPOINT BUNDLE`."""

import json
import sys
from pathlib import Path

from safetensors.numpy import load_file, save_file

from claimgraph.checkpoints.bundles import CHECKPOINT_FILES, COMPACT_FILE
from claimgraph.checkpoints.compact import compact
from claimgraph.files import replacing, write_json, write_text


def pack(checkpoint: Path, bundle: Path) -> None:
    with replacing(bundle / COMPACT_FILE) as temporary:
        save_file(compact(load_file(checkpoint / "model.safetensors")), temporary)
    for name in CHECKPOINT_FILES:
        data = json.loads((checkpoint / name).read_bytes())
        if name == "tokenizer.json":  # indentation would add half to its size
            write_text(bundle / name, json.dumps(data, ensure_ascii=False, separators=(",", ":")))
        else:
            write_json(bundle / name, data)


if __name__ == "__main__":
    pack(*map(Path, sys.argv[1:]))

"""Write a parser checkpoint's two stages for ONNX Runtime, without torch.

python -m claimgraph.inference.onnx_conversion CHECKPOINT WORDS_FILE SPANS_FILE
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from claimgraph.checkpoints.folders import read_config
from claimgraph.files import replacing
from claimgraph.inference.onnx_spans import span_stage
from claimgraph.inference.onnx_words import word_stage


def convert(checkpoint: Path, words_file: Path, spans_file: Path) -> None:
    config = read_config(checkpoint)
    with safe_open(checkpoint / "model.safetensors", "numpy") as tensors:

        def weight(name: str) -> np.ndarray:
            return tensors.get_tensor(name).astype(np.float32, copy=False)

        _check_sizes(weight, config)
        stages = {spans_file: span_stage(weight, config), words_file: word_stage(weight, config["encoder_config"])}
    for path, content in stages.items():
        with replacing(path) as temporary:
            temporary.write_bytes(content)


def _check_sizes(weight: Callable[[str], np.ndarray], config: dict[str, Any]) -> None:
    """Decoding trusts the config, so weights of other sizes would give wrong graphs without a word."""
    scheme, size = config["scheme"], config["span_size"]
    expected = {
        "type_head.weight": (len(scheme["component_types"]), size),
        "stance_head.weight": (max(1, len(scheme["stances"])), size),
        "relation_head.weight": (max(1, len(scheme["relation_types"])), size),
        "distance.weight": (2 * config["max_link_distance"] + 1, weight("distance.weight").shape[1]),
    }
    for name, shape in expected.items():
        if weight(name).shape != shape:
            sys.exit(f"{name} does not have the size that config.json gives it")


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))

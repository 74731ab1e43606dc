"""Write a parser checkpoint's two stages for ONNX Runtime, without torch.

python -m claimgraph.inference.onnx_conversion CHECKPOINT WORDS_FILE SPANS_FILE
"""

import sys
from pathlib import Path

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

        stages = {spans_file: span_stage(weight, config), words_file: word_stage(weight, config["encoder_config"])}
    for path, content in stages.items():
        with replacing(path) as temporary:
            temporary.write_bytes(content)


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))

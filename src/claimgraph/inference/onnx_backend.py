"""Run a parser checkpoint on ONNX Runtime. Nothing here imports torch or transformers."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from filelock import FileLock
from tokenizers import Tokenizer

from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.files import cache_dir
from claimgraph.model_code.decoding_parser import ParserPredictor
from claimgraph.model_code.decoding_scores import Stage
from claimgraph.model_code.processing_windows import ONE_BY_ONE, WindowEncoder
from claimgraph.model_code.scheme import Scheme
from claimgraph.model_code.settings import ParserSettings

_ENCODERS = ("bert", "roberta", "xlm-roberta")


def onnx_predictor(checkpoint: Path, config: dict[str, Any]) -> ParserPredictor:
    """Each call uses one core, and any number of threads may call at once."""
    encoder = config["encoder_config"]
    is_plain = encoder.get("hidden_act") == "gelu" and encoder.get("position_embedding_type") in (None, "absolute")
    if encoder["model_type"] not in _ENCODERS or not is_plain:
        raise ClaimgraphError(f"only the standard {', '.join(_ENCODERS)} encoders are converted")
    try:
        words, spans = map(_stage, converted(checkpoint))
        encode = _window_encoder(checkpoint, config["window"])
    except Exception as error:  # ONNX Runtime and tokenizers raise plain ones
        raise ClaimgraphError(first_line(error)) from None
    return ParserPredictor(
        encode=encode,
        word_stage=words,
        span_stage=spans,
        scheme=Scheme(**config["scheme"]),
        settings=ParserSettings.of(config),
    )


def converted(checkpoint: Path) -> list[Path]:
    """One conversion is kept for each checkpoint folder, until its files or the converter change."""
    folder = cache_dir() / "onnx" / _digest(bytes(checkpoint.resolve()))
    weights = (checkpoint / "model.safetensors").stat()
    sources = [checkpoint / "config.json", *sorted(Path(__file__).parent.glob("onnx_*.py"))]
    state = _digest(
        b"%d %d %d" % (weights.st_ino, weights.st_size, weights.st_mtime_ns), *map(Path.read_bytes, sources)
    )
    files = [folder / f"{state}-{stage}.onnx" for stage in ("words", "spans")]
    if not all(file.exists() for file in files):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not all(file.exists() for file in files):  # or another process was first
                for outdated in folder.glob("*.onnx"):
                    outdated.unlink()
                _convert(checkpoint, files)
    return files


def _convert(checkpoint: Path, files: list[Path]) -> None:
    """In a process of its own, which takes its memory with it."""
    command = [sys.executable, "-P", "-m", "claimgraph.inference.onnx_conversion", str(checkpoint), *map(str, files)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise ClaimgraphError(f"its conversion failed: {(result.stderr.splitlines() or ['it was killed'])[-1]}")


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # so it has no thread pool, and survives a fork
    options.enable_mem_pattern = False  # it would keep a plan for each new shape
    # The graph is already fused. Higher levels would add SkipLayerNormalization, at five times the time of its parts.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    return options


def _stage(path: Path) -> Stage:
    try:
        session = onnxruntime.InferenceSession(path, session_options(), providers=["CPUExecutionProvider"])
    except Exception:
        path.unlink()  # it is damaged, and the next load converts again
        raise
    inputs, outputs = ([item.name for item in items] for items in (session.get_inputs(), session.get_outputs()))

    def run(**arrays: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(outputs, session.run(outputs, {name: arrays[name] for name in inputs}), strict=True))

    return run


def _window_encoder(checkpoint: Path, window: int) -> WindowEncoder:
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    special = json.loads((checkpoint / "tokenizer_config.json").read_bytes())
    pad_id, unknown_id = (tokenizer.token_to_id(special[name]) or 0 for name in ("pad_token", "unk_token"))
    return WindowEncoder(tokenizer, window=window, pad_id=pad_id, unknown_id=unknown_id, batching=ONE_BY_ONE)

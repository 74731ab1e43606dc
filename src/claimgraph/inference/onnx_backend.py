"""Run a parser checkpoint on ONNX Runtime. Nothing here imports torch or transformers."""

import hashlib
import json
import re
import subprocess
import sys
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

import onnxruntime
from filelock import FileLock
from tokenizers import Tokenizer

from claimgraph.cache import cache_dir, digest_of, sha256_of
from claimgraph.checkpoints.bundles import BERT_LIKE, NETWORK_FILE, WEIGHTS, has_onnx_form
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.files import write_json
from claimgraph.model_code.decoding_parser import ParserPredictor
from claimgraph.model_code.decoding_scores import Stage
from claimgraph.model_code.processing_windows import ONE_BY_ONE, WindowEncoder
from claimgraph.model_code.scheme import Scheme
from claimgraph.model_code.settings import ParserSettings

# Settings that leave the network as it is. One that is missing here only costs another export.
_NOT_SHAPE = re.compile(
    r".*(loss_weight|_loss|dropout|dropout_prob|_version)|_name_or_path|auto_map|calibration|custom_pipelines"
    r"|encoder_name|min_component_words|rare_label_weight|read_title|thesis_bonus|trained_on|use_cache|dtype|window"
    r"|id2label|label2id|intermediate_size|language|teacher_weight"
)


def onnx_predictor(checkpoint: Path, config: dict[str, Any]) -> ParserPredictor:
    """Each call uses one core, and any number of threads may call at once."""
    if not has_onnx_form(config):
        raise ClaimgraphError(f"only the standard {', '.join(BERT_LIKE)} encoders are converted")
    try:
        stages = {name: _stage(file) for name, file in converted(checkpoint, config).items()}
        encode = _window_encoder(checkpoint, config["window"])
    except Exception as error:  # ONNX Runtime and tokenizers raise plain ones
        raise ClaimgraphError(first_line(error)) from None
    return ParserPredictor(
        encode=encode,
        word_stage=stages["words"],
        span_stage=stages["spans"],
        element_stage=stages.get("elements"),
        scheme=Scheme(**config["scheme"]),
        settings=ParserSettings.of(config),
    )


def converted(checkpoint: Path, config: dict[str, Any]) -> dict[str, Path]:
    """The file of each stage. One set is kept for each checkpoint folder, until its files or the converter change."""
    folder = cache_dir() / "onnx" / _digest(str(checkpoint.resolve()))
    shipped = sorted(WEIGHTS.glob(f"*/{NETWORK_FILE}"))
    model_code = Path(str(resources.files("claimgraph.model_code"))).glob("*.py")
    code = digest_of([*sorted(model_code), *sorted(Path(__file__).parents[1].glob("*/onnx_*.py")), *shipped])
    state = _digest(code, config, _content(checkpoint / "model.safetensors", folder / "weights.json"))
    stages = ["spans", "words", *["elements"] * bool(config["scheme"].get("element_types"))]
    files = {stage: folder / f"{state}-{stage}.onnx" for stage in stages}
    if not all(map(Path.exists, files.values())):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not all(map(Path.exists, files.values())):  # or another process was first
                for outdated in folder.glob("*.onnx"):
                    outdated.unlink()
                networks = {_shape(file.with_name("config.json")): file for file in shipped}
                shape = _shape(checkpoint / "config.json")
                network = networks.get(shape, cache_dir() / "networks" / f"{_digest(code, shape)}.onnx")
                _convert(checkpoint, network, *files.values())
    return files


def _content(weights: Path, memo: Path) -> str:
    """A hash of the weights, remembered while the file stays as it is. A copy in a container keeps its conversion."""
    status = weights.stat()
    key = _digest(status.st_ino, status.st_size, status.st_mtime_ns)
    with suppress(OSError, ValueError, KeyError):
        return json.loads(memo.read_bytes())[key]
    content = sha256_of(weights)
    with suppress(OSError):  # the cache may be read-only
        write_json(memo, {key: content})
    return content


def _convert(*paths: Path) -> None:
    """In a process of its own, which takes its memory with it."""
    command = [sys.executable, "-P", "-m", "claimgraph.inference.onnx_conversion", *map(str, paths)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise ClaimgraphError(f"its conversion failed: {(result.stderr.splitlines() or ['it was killed'])[-1]}")


def _shape(config: Path) -> str:
    """Checkpoints of one shape share their export."""
    text = config.read_bytes()
    return _digest(json.loads(text, object_hook=lambda part: {k: part[k] for k in part if not _NOT_SHAPE.fullmatch(k)}))


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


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
    inputs = [item.name for item in session.get_inputs()]
    outputs = [item.name.partition("/")[2] for item in session.get_outputs()]
    return lambda **arrays: dict(zip(outputs, session.run(None, {name: arrays[name] for name in inputs}), strict=True))


def _window_encoder(checkpoint: Path, window: int) -> WindowEncoder:
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    special = json.loads((checkpoint / "tokenizer_config.json").read_bytes())
    pad_id, unknown_id = (tokenizer.token_to_id(special[name]) or 0 for name in ("pad_token", "unk_token"))
    return WindowEncoder(tokenizer, window=window, pad_id=pad_id, unknown_id=unknown_id, batching=ONE_BY_ONE)

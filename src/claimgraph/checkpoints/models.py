"""Open a checkpoint with torch, using the installed model classes and never the checkpoint's own code."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import logging

from claimgraph.checkpoints.folders import find_segmenter, read_config
from claimgraph.errors import ClaimgraphError, UsageError, first_line
from claimgraph.model_code.modeling_edu_ap import ClaimgraphEduAp
from claimgraph.model_code.modeling_parser import ClaimgraphParser
from claimgraph.model_code.modeling_segmenter import ClaimgraphSegmenter
from claimgraph.model_code.modeling_tagger import ClaimgraphTagger
from claimgraph.model_code.processing_collator import lift_length_limit

MODELS = {
    model.config_class.model_type: model
    for model in [ClaimgraphEduAp, ClaimgraphParser, ClaimgraphSegmenter, ClaimgraphTagger]
}
ClaimgraphEduAp.load_segmenter = staticmethod(lambda name: load_model(find_segmenter(name)))  # type: ignore[assignment]
if hasattr(os, "register_at_fork"):  # OpenMP's threads are not copied, and a child would wait for them for ever
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def load_predictor(folder: Path, device: str | None, **settings: Any) -> Any:
    """Load the model onto a device, as a function from documents to graphs. `settings` override its config."""
    model, tokenizer = load_model(folder)
    if unknown := [name for name in settings if not hasattr(model.config, name)]:
        raise UsageError(f"{folder} holds a {model.config.model_type}, which has no {unknown[0]}. Leave that out.")
    model.config.update(settings)
    try:
        model.to(device or _default_device())
    except (AssertionError, RuntimeError) as error:
        raise ClaimgraphError(f'the device {device} cannot be used: {first_line(error)}. Try device="cpu".') from None
    try:
        return model.eval().predictor(tokenizer)
    except ValueError as error:  # a setting's value
        raise UsageError(str(error)) from None


def _default_device() -> str:
    """A GPU if there is one. Under a launcher, each process gets its own."""
    if not torch.cuda.is_available():
        return "cpu"
    return f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}"


def load_model(folder: Path) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    model_type = read_config(folder)["model_type"]
    if model_type not in MODELS:
        raise ClaimgraphError(f"{folder} holds a {model_type}, which this release lacks. Upgrade claimgraph.")
    if not (folder / "tokenizer.json").is_file():  # transformers would make up an empty vocabulary
        raise ClaimgraphError(f"{folder} has no tokenizer.json. Copy or download the whole checkpoint again.")
    try:
        with quiet_loading():
            model, report = MODELS[model_type].from_pretrained(folder, use_safetensors=True, output_loading_info=True)
            tokenizer = AutoTokenizer.from_pretrained(
                folder, config=model.config.encoder_config, trust_remote_code=False
            )
    except Exception as error:  # each library has its own for a damaged file, and tokenizers raises Exception
        raise ClaimgraphError(
            f"{folder} could not be loaded: {first_line(error)}. Copy or download the checkpoint again."
        ) from None
    if missing := sorted(report["missing_keys"]):
        raise ClaimgraphError(f"{folder} lacks weights, such as {missing[0]}. Copy or download it again.")
    lift_length_limit(tokenizer)
    return model, tokenizer


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Hide transformers' progress bar, and its report of an encoder's unused heads."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()

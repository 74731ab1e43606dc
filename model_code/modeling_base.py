"""What claimgraph's models share: an encoder that gives one vector per word."""

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoModel, PreTrainedModel, PreTrainedTokenizerBase

from .configuration import ClaimgraphConfig
from .decoding_scores import Stage
from .pipeline import ArgumentMiningPipeline  # noqa: F401 - save_pretrained copies only imported files
from .processing_windows import FEW_CALLS, LITTLE_PADDING, Batching, WindowEncoder

IGNORE = -100  # a label that adds nothing to the loss
# All but cuDNN's, which compiles a kernel for each input shape, and nearly every batch has a new one.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_ONEDNN_SWITCH = threading.Lock()  # the switch is one for the whole process


class ClaimgraphModel(PreTrainedModel):
    base_model_prefix = "claimgraph"
    main_input_name = "word_order"  # Trainer counts its elements
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _keys_to_ignore_on_load_unexpected = [r"\.lora_[AB]\."]  # an adapter's factors, already merged into the weights

    def __init__(self, config: ClaimgraphConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config)
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        self.dropout = nn.Dropout(config.dropout)

    @classmethod
    def from_encoder(cls, encoder: PreTrainedModel, **settings: Any) -> Self:
        """A model with a copy of a pretrained encoder and untrained heads."""
        model = cls(cls.config_class(encoder_config=copy.deepcopy(encoder.config), **settings))
        weights = encoder.state_dict()
        model.encoder.load_state_dict({name: weights[name] for name in model.encoder.state_dict()})
        return model

    def _init_weights(self, module: nn.Module) -> None:
        # Torch's defaults suit the heads: at an encoder's 0.02, distances and the LSTM start near zero.
        # The encoder initialises itself, and modules filled from a checkpoint never come here.
        if isinstance(module, nn.Linear | nn.LSTM | nn.Embedding):
            module.reset_parameters()

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def label_heads(self) -> dict[str, list[str]]:
        """The modules whose weights have one row for each label, with those labels."""
        return {}

    def window_encoder(self, tokenizer: PreTrainedTokenizerBase, batching: Batching | None = None) -> WindowEncoder:
        pad_id = tokenizer.pad_token_id or 0
        return WindowEncoder(
            tokenizer.backend_tokenizer,
            window=self.config.window,
            pad_id=pad_id,
            unknown_id=pad_id if tokenizer.unk_token_id is None else tokenizer.unk_token_id,
            batching=batching or (LITTLE_PADDING if self.device.type == "cpu" else FEW_CALLS),
        )

    def encode_words(self, input_ids: Tensor, attention_mask: Tensor, word_index: Tensor) -> Tensor:
        """Windows [B, L] to the vectors [n, H] of the first subwords at `word_index` [n]."""
        with sdpa_kernel(ATTENTION_KERNELS):
            hidden = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        return self.dropout(hidden.flatten(0, 1)[word_index])

    def _numpy_stage(self, stage: Callable[..., dict[str, Tensor]]) -> Stage:
        @torch.inference_mode()
        def run(**arrays: np.ndarray) -> dict[str, np.ndarray]:
            inputs = {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}
            inputs = {name: x.to(self.dtype) if x.is_floating_point() else x for name, x in inputs.items()}
            with _without_onednn() if (self.device.type, self.dtype) == ("cpu", torch.float32) else nullcontext():
                return {name: output.float().cpu().numpy() for name, output in stage(**inputs).items()}

        return run


@contextmanager
def _without_onednn() -> Iterator[None]:
    """Turn oneDNN off. It caches a kernel for each shape, so memory would grow, and in fp32 it is no faster."""
    with _ONEDNN_SWITCH:
        was_enabled = torch.backends.mkldnn.enabled
        torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
        try:
            yield
        finally:
            torch.backends.mkldnn.enabled = was_enabled


def concatenate(outputs: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    return {name: torch.cat([output[name] for output in outputs]) for name in outputs[0]}


def mean_loss(log_probabilities: Tensor, labels: Tensor, smoothing: float = 0.0) -> Tensor:
    """Cross-entropy; zero, not NaN, when there is no label to learn from."""
    total = nn.functional.cross_entropy(
        log_probabilities.float(), labels, ignore_index=IGNORE, reduction="sum", label_smoothing=smoothing
    )
    return total / (labels != IGNORE).sum().clamp(min=1)

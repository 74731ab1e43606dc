"""What claimgraph's models share: an encoder that gives one vector per word, and `forward`."""

import copy
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoModel, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import ModelOutput

from .configuration import ClaimgraphConfig
from .decoding_scores import Stage
from .modeling_peft import keep_heads_whole
from .pipeline import ArgumentMiningPipeline  # noqa: F401 - save_pretrained copies only imported files
from .processing_windows import FEW_CALLS, LITTLE_PADDING, Batching, WindowEncoder, cut_windows

IGNORE = -100  # a label that adds nothing to the loss
# All but cuDNN's, which compiles a kernel for each input shape, and nearly every batch has a new one.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_ONEDNN_SWITCH = threading.Lock()  # the switch is one for the whole process


@dataclass
class ClaimgraphOutput(ModelOutput):
    """`logits` are named by `config.id2label`. `hidden_states` and `attentions` are the encoder's.

    `rows` are those of the collator's batch, passed on for `compute_metrics` and `predicted_graphs`.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None
    rows: Tensor | None = None


class ClaimgraphModel(PreTrainedModel):
    base_model_prefix = "claimgraph"
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _keys_to_ignore_on_load_unexpected = [r"\.lora_[AB]\."]  # an adapter's factors, already merged into the weights

    def __init__(self, config: ClaimgraphConfig) -> None:
        super().__init__(config)
        config.check_labels()
        self.encoder = AutoModel.from_config(config.encoder_config)
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        self.encoder.claimgraph_config = config  # its weights keep their terms when `from_encoder` takes it alone
        self.dropout = nn.Dropout(config.dropout)

    @classmethod
    def from_encoder(cls, encoder: str | os.PathLike | PreTrainedModel, **settings: Any) -> Self:
        """A model with untrained heads, on a copy of a pretrained encoder: a Hub id, a folder or a model.

        `settings` go to the config. The default `scheme` is AAEC's. The `encoder` of one of these models passes on
        that model's `trained_on`. Raises ValueError for a wrong setting.
        """
        known = {own.name for own in fields(cls.config_class)}
        if unknown := [name for name in settings if name not in known and not name.endswith("_token_id")]:
            raise ValueError(f"a {cls.config_class.model_type} has no setting {unknown[0]}. Remove it.")
        if isinstance(encoder, str | os.PathLike):
            encoder = AutoModel.from_pretrained(encoder, dtype="float32", use_safetensors=True, trust_remote_code=False)
        if encoder.config.model_type.startswith("claimgraph-"):  # its class may be a checkpoint's own copy
            raise ValueError(f"a {encoder.config.model_type} is no encoder. Give its `encoder`.")
        settings = {"encoder_name": encoder.name_or_path or None} | settings
        if (parent := getattr(encoder, "claimgraph_config", None)) and parent.trained_on:
            settings["trained_on"] = [*parent.trained_on, *(settings.get("trained_on") or [])]
        config = cls.config_class(encoder_config=copy.deepcopy(encoder.config), **settings)
        config.window = min(config.window, _longest_input(encoder, config.window))
        model = cls(config)
        weights = encoder.state_dict()
        model.encoder.load_state_dict({name: weights[name] for name in model.encoder.state_dict()})
        return model

    def _init_weights(self, module: nn.Module) -> None:
        # Torch's defaults suit the heads: at an encoder's 0.02, distances and the LSTM start near zero.
        # The encoder initialises itself, and modules filled from a checkpoint never come here.
        if isinstance(module, nn.Linear | nn.LSTM | nn.Embedding):
            module.reset_parameters()

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "peft_config":  # PEFT sets it between adding its layers and choosing what else to train
            keep_heads_whole(self, value.values())
        super().__setattr__(name, value)

    def add_adapter(self, adapter_config: Any, *args: Any, **kwargs: Any) -> None:
        keep_heads_whole(self, [adapter_config])  # on this route PEFT chooses before it sets its config
        super().add_adapter(adapter_config, *args, **kwargs)

    @property
    def base_model(self) -> PreTrainedModel:
        return self.encoder

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> nn.Embedding:
        """Make the collator, the pipeline or the parser afterwards: each keeps a copy of the vocabulary."""
        embeddings = self.encoder.resize_token_embeddings(*args, **kwargs)
        self.config.encoder_config.vocab_size = self.encoder.config.vocab_size
        return embeddings

    def label_heads(self) -> dict[str, list[str]]:
        """The modules whose weights have one row for each label, with those labels."""
        return {}

    def marker_ids(self) -> dict[str, int]:
        """The words that the model reads beyond its tokenizer's."""
        return {}

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
        batch: dict[str, Any] | None = None,
        return_dict: bool | None = None,
        inputs_embeds: Tensor | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
    ) -> ClaimgraphOutput | tuple:
        """Score what a tokenizer gives for single texts, or what `DataCollator` gives.

        For a tokenizer's, `logits` are [texts, subwords, labels], and `labels` train only the word's tag. A text that
        is longer than the window is read in several. For the collator's, `logits` are [rows, words, labels], and the
        loss trains the whole model.
        """
        given = {"output_hidden_states": output_hidden_states, "output_attentions": output_attentions}
        asked = {name: True for name, on in given.items() if (getattr(self.config, name) if on is None else on)}
        if [own is not None for own in (input_ids, inputs_embeds, batch)].count(True) != 1:
            raise ValueError(
                "the model needs one of input_ids, inputs_embeds and batch. Use a tokenizer or DataCollator."
            )
        if batch is not None:
            if asked:
                raise ValueError(
                    f"{min(asked)} needs a tokenizer's output, since DataCollator cuts texts into windows."
                )
            words = concatenate([self.score_words(**windows) for windows in batch["windows"]])
            words = {name: values[batch["word_order"]] for name, values in words.items()}
            logits, gold, others = self.word_logits(words)[batch["words"]], batch["gold"], {"rows": batch.get("rows")}
        else:
            name, inputs = ("inputs_embeds", inputs_embeds) if input_ids is None else ("input_ids", input_ids)
            others, gold = self._read_subwords(name, inputs, attention_mask, asked), {}
            logits = others.pop("logits")
        loss = None
        if labels is not None and gold:  # DDP would wait for gradients from logits that the loss does not use
            loss, logits = self.gold_loss(words, **gold), logits.detach()
        elif labels is not None:
            loss = mean_loss(logits.flatten(0, 1), labels.flatten())
        output = ClaimgraphOutput(loss=loss, logits=logits, **others)
        return output if (self.config.return_dict if return_dict is None else return_dict) else output.to_tuple()

    def _read_subwords(self, name: str, inputs: Any, mask: Tensor | None, asked: dict[str, bool]) -> dict[str, Any]:
        """`logits` and what is `asked`, for ids [B, L] or embeddings [B, L, E]. `name` says which they are."""
        mask = torch.ones(inputs.shape[:2], dtype=torch.long, device=inputs.device) if mask is None else mask
        if inputs.shape[1] <= self.config.window:
            encoded = self.encode(**{name: inputs}, attention_mask=mask, **asked)
            vectors = self.dropout(self.subword_vectors(encoded).flatten(0, 1))
            logits = self.word_logits(self.word_scores(vectors)).unflatten(0, mask.shape)
            keys = [option.removeprefix("output_") for option in asked]
            return {"logits": logits, **{key: encoded.get(key) for key in keys}}
        if "output_attentions" in asked:
            raise ValueError(f"attentions are of one window. Give at most {self.config.window} subwords.")
        pieces = [
            piece
            for text, own in zip(inputs, mask.bool(), strict=True)
            for piece in self._in_windows(name, text[own], asked)
        ]
        joined = [torch.cat(column) for column in zip(*pieces, strict=True)]
        logits, *layers = (x.new_zeros(*mask.shape, x.shape[1]).index_put((mask.bool(),), x) for x in joined)
        return {"logits": logits, "hidden_states": tuple(layers) or None}

    def _in_windows(self, name: str, text: Tensor, asked: dict[str, bool]) -> Iterator[list[Tensor]]:
        """The logits and any hidden states of each part of one text. Each window gets its first and last token."""
        room = self.config.window - 2
        starts, cuts = cut_windows(len(text) - 2, room)
        cuts = [-1, *cuts[1:-1], cuts[-1] + 1]
        for start, first, stop in zip(starts, cuts, cuts[1:], strict=False):
            window = torch.cat([text[:1], text[1:-1][start : start + room], text[-1:]])[None]
            read = self._read_subwords(name, window, None, asked)
            yield [x[0, 1 + first - start : 1 + stop - start] for x in (read["logits"], *read.get("hidden_states", ()))]

    def window_encoder(self, tokenizer: PreTrainedTokenizerBase, batching: Batching | None = None) -> WindowEncoder:
        pad_id = tokenizer.pad_token_id or 0
        return WindowEncoder(
            tokenizer.backend_tokenizer,
            window=self.config.window,
            pad_id=pad_id,
            unknown_id=pad_id if tokenizer.unk_token_id is None else tokenizer.unk_token_id,
            batching=batching or (LITTLE_PADDING if self.device.type == "cpu" else FEW_CALLS),
            markers=self.marker_ids(),
        )

    def encode(self, **inputs: Any) -> ModelOutput:
        with sdpa_kernel(_ATTENTION_KERNELS):
            return self.encoder(**inputs, return_dict=True)

    def subword_vectors(self, encoded: ModelOutput) -> Tensor:
        return encoded.last_hidden_state

    def score_words(self, input_ids: Tensor, attention_mask: Tensor, word_index: Tensor) -> dict[str, Tensor]:
        """Windows [B, L] to the model's `word_scores` of the first subwords at `word_index` [n]."""
        vectors = self.subword_vectors(self.encode(input_ids=input_ids, attention_mask=attention_mask))
        return self.word_scores(self.dropout(vectors.flatten(0, 1)[word_index]))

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


def _longest_input(encoder: PreTrainedModel, default: int) -> int:
    """The most subwords that the encoder takes. RoBERTa's family counts positions from after its padding index."""
    positions = getattr(getattr(encoder, "embeddings", None), "position_embeddings", None)
    padding_index = getattr(positions, "padding_idx", None)
    reserved = 0 if padding_index is None else padding_index + 1
    return getattr(encoder.config, "max_position_embeddings", default) - reserved


def concatenate(outputs: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    return {name: torch.cat([output[name] for output in outputs]) for name in outputs[0]}


def mean_loss(log_probabilities: Tensor, labels: Tensor, smoothing: float = 0.0) -> Tensor:
    """Cross-entropy; zero, not NaN, when there is no label to learn from."""
    total = nn.functional.cross_entropy(
        log_probabilities.float(), labels, ignore_index=IGNORE, reduction="sum", label_smoothing=smoothing
    )
    return total / (labels != IGNORE).sum().clamp(min=1)

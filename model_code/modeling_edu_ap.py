"""claimgraph-edu-ap: a biaffine dependency parser over EDUs, with its segmenter.

Equation numbers are those of Saha, Das and Srihari (2022).
"""

import copy
import json
import os
import zlib
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase, PreTrainedTokenizerFast
from transformers.utils import ModelOutput

from .configuration import EduApConfig
from .decoding_edu_ap import EduApPredictor
from .decoding_tagger import SegmenterPredictor
from .modeling_base import IGNORE, ClaimgraphModel, mean_loss
from .modeling_segmenter import ClaimgraphSegmenter
from .processing_edu_ap import MARKERS, edge_labels, edu_classes

_SUMMED_LAYERS = 4
_ATTENTION_LAYERS = 2
_ATTENTION_HEADS = 4


class ContextAttention(nn.Module):
    """Equation 4: nodes + Dropout(MHA(nodes, context))."""

    def __init__(self, size: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(size, heads, batch_first=True)
        self.dropout = nn.Dropout(dropout)

    def forward(self, nodes: Tensor, context: Tensor, is_context: Tensor) -> Tensor:
        """`nodes` [P, N, H] attend to `context` [P, C, H] where `is_context` [P, C]. With none, they stay the same."""
        has_context = is_context.any(dim=1, keepdim=True)
        attended, _ = self.attention(nodes, context, context, key_padding_mask=~is_context & has_context)
        return nodes + self.dropout(attended) * has_context[:, :, None]


class Biaffine(nn.Module):
    """Equation 7: xᵀUy + W(x ⊕ y) + b, for each of K outputs."""

    def __init__(self, size: int, outputs: int) -> None:
        super().__init__()
        self.bilinear = nn.Parameter(torch.zeros(outputs, size, size))
        self.linear = nn.Linear(2 * size, outputs)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        """[P, N, D] twice, to [P, x, y, K]."""
        for_x, for_y = self.linear.weight.chunk(2, dim=1)
        products = torch.einsum("pikd,pjd->pijk", torch.einsum("pic,kcd->pikd", x, self.bilinear), y)
        return products + (x @ for_x.T)[:, :, None] + (y @ for_y.T)[:, None] + self.linear.bias


class PairScorer(nn.Module):
    """Equations 8 to 10: each node as a parent and as a child, and then their biaffine score."""

    def __init__(self, hidden: int, size: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.parent = nn.Sequential(nn.Linear(hidden, size), nn.GELU(), nn.Dropout(dropout))
        self.child = nn.Sequential(nn.Linear(hidden, size), nn.GELU(), nn.Dropout(dropout))
        self.biaffine = Biaffine(size, outputs)

    def forward(self, nodes: Tensor) -> Tensor:
        """[P, N, H] to [P, parent, child, K]."""
        return self.biaffine(self.parent(nodes), self.child(nodes))


def edge_losses(logits: Tensor, gold: Tensor, beta: float, delta: str = "printed") -> Tensor:
    """Equations 12 and 13, for each pair of [..., N, N]: -δ is the BCE of the reverse edge against 1 - y.

    The one-sided δ counts only for a gold edge whose parent is not ROOT.
    """
    own = binary_cross_entropy_with_logits(logits, gold, reduction="none")
    reverse = binary_cross_entropy_with_logits(logits.mT, 1 - gold, reduction="none")
    if delta == "one-sided":
        reverse = reverse * gold * (torch.arange(gold.shape[-1], device=gold.device) > 0)[:, None]
    return beta * own + (1 - beta) * reverse


class ClaimgraphEduAp(ClaimgraphModel):
    """EDU-AP. Its `logits` say if a word is in a component; graphs come from `claimgraph.load` or the pipeline.

    >>> claimgraph.ClaimgraphEduAp.from_encoder(encoder_name, segmenter=segmenter_folder).config.id2label
    {0: 'O', 1: 'I'}
    """

    config_class = EduApConfig

    def __init__(self, config: EduApConfig) -> None:
        super().__init__(config)
        scheme, hidden = config.get_scheme(), self.encoder.config.hidden_size
        inner = config.segmenter_config  # `from_pretrained` passes its dtype down only one level
        inner.encoder_config.dtype = inner.dtype or inner.encoder_config.dtype
        self.segmenter = ClaimgraphSegmenter(inner).requires_grad_(False)
        # Apart from the encoder's vectors, so that they train however much of the encoder is frozen.
        size = self.get_input_embeddings().embedding_dim
        self.markers = nn.Embedding(len(MARKERS), size) if config.own_markers else None
        # Among the weights, so that it travels wherever they do: a checkpoint folder has room for one tokenizer.
        self.register_buffer("segmenter_tokenizer", torch.zeros(config.segmenter_tokenizer_bytes, dtype=torch.uint8))
        layers = 0 if config.context == "none" else _ATTENTION_LAYERS
        self.context_layers = nn.ModuleList(
            ContextAttention(hidden, _ATTENTION_HEADS, config.dropout) for _ in range(layers)
        )
        self.inside_head = nn.Linear(hidden, 1)
        self.class_head = nn.Linear(hidden, len(edu_classes(scheme)))
        self.edge_scorer = PairScorer(hidden, config.biaffine_size, 1, config.dropout)
        self.label_scorer = PairScorer(hidden, config.biaffine_size, len(edge_labels(scheme)), config.dropout)
        self.post_init()

    @classmethod
    def from_encoder(
        cls,
        encoder: str | os.PathLike | PreTrainedModel,
        segmenter: str | os.PathLike = "edu-segmenter",
        **settings: Any,
    ) -> Self:
        """As for the other models. The `segmenter`, a bundled name, folder or Hub id, becomes part of this one."""
        frozen, tokenizer = cls.load_segmenter(segmenter)
        packed = _packed(tokenizer)
        parts = {"segmenter_config": copy.deepcopy(frozen.config), "segmenter_tokenizer_bytes": len(packed)}
        model = super().from_encoder(encoder, **{"own_markers": True} | settings | parts)
        model.config.trained_on = [*(frozen.config.trained_on or []), *(model.config.trained_on or [])] or None
        model.segmenter.load_state_dict(frozen.state_dict())
        model.segmenter_tokenizer.copy_(packed)
        if model.markers:
            vectors = model.get_input_embeddings().weight.data
            model.markers.weight.data = vectors.mean(0) + vectors.std(0) * torch.randn_like(model.markers.weight)
        return model

    @staticmethod
    def load_segmenter(source: str | os.PathLike) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
        """From a folder or a Hub id. claimgraph replaces this by its own loader, which knows the bundled one."""
        segmenter = ClaimgraphSegmenter.from_pretrained(source, use_safetensors=True)
        return segmenter, AutoTokenizer.from_pretrained(source, config=segmenter.config.encoder_config)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, Biaffine):
            nn.init.zeros_(module.bilinear)

    def marker_ids(self) -> dict[str, int]:
        first = self.get_input_embeddings().num_embeddings
        return {marker: first + index for index, marker in enumerate(MARKERS)} if self.markers else {}

    def label_heads(self) -> dict[str, list[str]]:
        scheme = self.config.get_scheme()
        return {"class_head": edu_classes(scheme), "label_scorer.biaffine": edge_labels(scheme)}

    def encode(self, **inputs: Any) -> ModelOutput:
        if self.markers and "input_ids" in inputs:
            inputs["inputs_embeds"] = self._embedded(inputs.pop("input_ids"), self.markers)
        return super().encode(**inputs | {"output_hidden_states": True})

    def subword_vectors(self, encoded: ModelOutput) -> Tensor:
        return torch.stack(encoded.hidden_states[1:][-_SUMMED_LAYERS:]).sum(0)

    def word_scores(self, vectors: Tensor) -> dict[str, Tensor]:
        """Stage one: the words' `vectors` [n, H], and the logit that each is in a component, `inside` [n]."""
        return {"vectors": vectors, "inside": self.inside_head(vectors).squeeze(-1)}

    def _embedded(self, input_ids: Tensor, markers: nn.Embedding) -> Tensor:
        words = self.get_input_embeddings()
        marker = input_ids - words.num_embeddings
        is_marker = marker >= 0
        return torch.where(is_marker[..., None], markers(marker * is_marker), words(input_ids * ~is_marker))

    def score_nodes(self, word_vectors: Tensor, nodes: Tensor, context: Tensor) -> dict[str, Tensor]:
        """Stage two: P blocks, as `EduInputs.padded` gives them, to what `BlockScores` holds."""
        vectors = word_vectors[nodes]  # [P, N, H]
        for layer in self.context_layers:
            vectors = layer(vectors, word_vectors[context], context >= 0)
        return {
            "classes": self.class_head(vectors).log_softmax(-1),
            "edges": self.edge_scorer(vectors).squeeze(-1),
            "labels": self.label_scorer(vectors).log_softmax(-1),
        }

    def word_logits(self, words: dict[str, Tensor]) -> Tensor:
        return torch.stack([torch.zeros_like(words["inside"]), words["inside"]], dim=-1)

    def gold_loss(self, words: dict[str, Tensor], blocks: dict[str, Tensor], **gold: Tensor) -> Tensor:
        """`gold` has `inside` [n], `classes` [P, N], and `edges` and `labels` [P, N, N], padded with IGNORE."""
        return self.total_loss({**self.score_nodes(words["vectors"], **blocks), "inside": words["inside"]}, gold)

    def total_loss(self, scores: dict[str, Tensor], gold: dict[str, Tensor]) -> Tensor:
        """Equations 13 to 16. Labels are learnt on the gold edges."""
        config = self.config
        is_word, is_pair = gold["inside"] != IGNORE, gold["edges"] != IGNORE
        is_edge = gold["edges"].clamp(min=0).float()
        edges = edge_losses(scores["edges"].float(), is_edge, config.beta, config.delta)[is_pair].mean()
        inside = nn.functional.binary_cross_entropy_with_logits(
            scores["inside"][is_word].float(), gold["inside"][is_word].float()
        )
        classes, labels = (
            mean_loss(scores[name].flatten(0, -2), gold[name].flatten(), config.label_smoothing)
            for name in ("classes", "labels")
        )
        others = labels + config.word_loss_weight * inside + classes
        return config.edge_loss_weight * edges + (1 - config.edge_loss_weight) * others

    def segmenter_predictor(self) -> SegmenterPredictor:
        return self.segmenter.eval().predictor(self.unpacked_segmenter_tokenizer())

    def unpacked_segmenter_tokenizer(self) -> PreTrainedTokenizerBase:
        backend, special = json.loads(zlib.decompress(self.segmenter_tokenizer.cpu().numpy().tobytes()))
        return PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(backend), **special)

    def predictor(self, tokenizer: PreTrainedTokenizerBase) -> EduApPredictor:
        return EduApPredictor(
            segmenter=self.segmenter_predictor(),
            encode=self.window_encoder(tokenizer),
            word_stage=self._numpy_stage(self.score_words),
            node_stage=self._numpy_stage(self.score_nodes),
            scheme=self.config.get_scheme(),
            context=self.config.context,
            decoding=self.config.decoding,
            language=self.config.language,
        )


def _packed(tokenizer: PreTrainedTokenizerBase) -> Tensor:
    special = {"pad_token": tokenizer.pad_token, "unk_token": tokenizer.unk_token}
    data = json.dumps([tokenizer.backend_tokenizer.to_str(), special]).encode()
    return torch.frombuffer(bytearray(zlib.compress(data)), dtype=torch.uint8)


ClaimgraphEduAp.register_for_auto_class("AutoModel")

"""claimgraph-edu-ap: a biaffine dependency parser over EDUs, with its segmenter.

Equation numbers are those of Saha, Das and Srihari (2022).
"""

import copy
import json
import zlib
from typing import Any, Self

import torch
from tokenizers import AddedToken, Tokenizer
from torch import Tensor, nn
from torch.nn.attention import sdpa_kernel
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import PreTrainedModel, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from .configuration import EduApConfig
from .decoding_edu_ap import EduApPredictor
from .decoding_tagger import SegmenterPredictor
from .modeling_base import ATTENTION_KERNELS, IGNORE, ClaimgraphModel, concatenate, mean_loss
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


def edge_losses(logits: Tensor, gold: Tensor, beta: float) -> Tensor:
    """Equations 12 and 13, for each pair of [..., N, N]: -δ is the BCE of the reverse edge against 1 - y."""
    own = binary_cross_entropy_with_logits(logits, gold, reduction="none")
    reverse = binary_cross_entropy_with_logits(logits.mT, 1 - gold, reduction="none")
    return beta * own + (1 - beta) * reverse


class ClaimgraphEduAp(ClaimgraphModel):
    config_class = EduApConfig

    def __init__(self, config: EduApConfig) -> None:
        super().__init__(config)
        scheme, hidden = config.get_scheme(), self.encoder.config.hidden_size
        self.segmenter = ClaimgraphSegmenter(config.segmenter_config)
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
    def from_parts(
        cls,
        encoder: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        segmenter: ClaimgraphSegmenter,
        segmenter_tokenizer: PreTrainedTokenizerBase,
        **settings: Any,
    ) -> Self:
        """A model with untrained heads. The encoder and its tokenizer gain the [ROOT] and [EDU] tokens."""
        tokenizer.add_tokens([AddedToken(marker, lstrip=True, special=True, normalized=False) for marker in MARKERS])
        if len(tokenizer) > encoder.get_input_embeddings().num_embeddings:
            encoder.resize_token_embeddings(len(tokenizer), mean_resizing=False)
        packed = _packed(segmenter_tokenizer)
        model = cls.from_encoder(
            encoder, segmenter_config=copy.deepcopy(segmenter.config), segmenter_tokenizer_bytes=len(packed), **settings
        )
        model.segmenter.load_state_dict(segmenter.state_dict())
        model.segmenter.requires_grad_(False)
        model.segmenter_tokenizer.copy_(packed)
        return model

    def label_heads(self) -> dict[str, list[str]]:
        scheme = self.config.get_scheme()
        return {"class_head": edu_classes(scheme), "label_scorer.biaffine": edge_labels(scheme)}

    def score_words(self, input_ids: Tensor, attention_mask: Tensor, word_index: Tensor) -> dict[str, Tensor]:
        """Stage one: windows to `vectors` [n, H], and the logit that a word is in a component, `inside` [n]."""
        with sdpa_kernel(ATTENTION_KERNELS):
            output = self.encoder(input_ids=input_ids, attention_mask=attention_mask, output_hidden_states=True)
        layers = output.hidden_states[1:][-_SUMMED_LAYERS:]
        vectors = self.dropout(torch.stack(layers).sum(0).flatten(0, 1)[word_index])
        return {"vectors": vectors, "inside": self.inside_head(vectors).squeeze(-1)}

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

    def forward(
        self, windows: list[dict[str, Tensor]], word_order: Tensor, blocks: dict[str, Tensor], gold: dict[str, Tensor]
    ) -> dict[str, Tensor]:
        """`gold` has `inside` [n], `classes` [P, N], and `edges` and `labels` [P, N, N], padded with IGNORE."""
        words = concatenate([self.score_words(**batch) for batch in windows])
        scores = self.score_nodes(words["vectors"][word_order], **blocks)
        return {"loss": self.total_loss({**scores, "inside": words["inside"][word_order]}, gold)}

    def total_loss(self, scores: dict[str, Tensor], gold: dict[str, Tensor]) -> Tensor:
        """Equations 13 to 16. Labels are learnt on the gold edges."""
        config = self.config
        is_word, is_pair = gold["inside"] != IGNORE, gold["edges"] != IGNORE
        edges = edge_losses(scores["edges"].float(), gold["edges"].clamp(min=0).float(), config.beta)[is_pair].mean()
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
        return self.segmenter.eval().predictor(_unpacked(self.segmenter_tokenizer))

    def predictor(self, tokenizer: PreTrainedTokenizerBase) -> EduApPredictor:
        return EduApPredictor(
            segmenter=self.segmenter_predictor(),
            encode=self.window_encoder(tokenizer),
            word_stage=self._numpy_stage(self.score_words),
            node_stage=self._numpy_stage(self.score_nodes),
            scheme=self.config.get_scheme(),
            context=self.config.context,
            decoding=self.config.decoding,
        )


def _packed(tokenizer: PreTrainedTokenizerBase) -> Tensor:
    special = {"pad_token": tokenizer.pad_token, "unk_token": tokenizer.unk_token}
    data = json.dumps([tokenizer.backend_tokenizer.to_str(), special]).encode()
    return torch.frombuffer(bytearray(zlib.compress(data)), dtype=torch.uint8)


def _unpacked(packed: Tensor) -> PreTrainedTokenizerBase:
    backend, special = json.loads(zlib.decompress(packed.cpu().numpy().tobytes()))
    return PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(backend), **special)


ClaimgraphEduAp.register_for_auto_class("AutoModel")

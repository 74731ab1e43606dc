"""claimgraph-parser: BIO spans, then type, stance and head scored over the spans, and the losses that train them."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from .configuration import ParserConfig
from .decoding_parser import ParserPredictor
from .modeling_base import IGNORE, ClaimgraphModel, mean_loss
from .modeling_elements import ElementHead, element_loss, in_context, span_means
from .processing_parser import IMPOSSIBLE

_FLAGS = 3
_DISTANCE_SIZE = 32
_ARGUMENT_SCALE = 8  # a channel stays within about ±1
_CHAIN_WEIGHT = 3  # a CRF's loss is about that much smaller than the words' own


class ClaimgraphParser(ClaimgraphModel):
    """claimgraph's own parser. Its `logits` are each word's tag; graphs come from `claimgraph.load` or the pipeline.

    >>> claimgraph.ClaimgraphParser.from_encoder(encoder_name, max_link_distance=8).config.max_link_distance
    8
    """

    config_class = ParserConfig

    def __init__(self, config: ParserConfig) -> None:
        super().__init__(config)
        scheme = config.get_scheme()
        hidden, size = self.encoder.config.hidden_size, config.span_size
        self.tag_head = nn.Linear(hidden, 3)
        self.word_type_head = nn.Linear(hidden, 1 + len(scheme.component_types))  # not used for graphs
        self.span_projection = nn.Linear(3 * hidden, size)
        self.span_context = nn.LSTM(size + _FLAGS, size // 2, bidirectional=True)
        self.type_head = nn.Linear(size, len(scheme.component_types))
        self.stance_head = nn.Linear(size, max(1, len(scheme.stances)))
        self.root_head = nn.Linear(size, 1)
        self.distance = nn.Embedding(2 * config.max_link_distance + 1, _DISTANCE_SIZE)
        self.pair_projection = nn.Linear(3 * size + _DISTANCE_SIZE, size)
        self.link_head = nn.Linear(size, 1)
        self.relation_head = nn.Linear(size, max(1, len(scheme.relation_types)))
        self.elements = (
            ElementHead(hidden, config.element_size, len(scheme.element_types)) if scheme.element_types else None
        )
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if self.elements and module is self.elements.begin_head:
            self.elements.expect_few_beginnings()

    def label_heads(self) -> dict[str, list[str]]:
        scheme = self.config.get_scheme()
        return {
            "word_type_head": ["O", *scheme.component_types],
            "type_head": scheme.component_types,
            "stance_head": scheme.stances,
            "relation_head": scheme.relation_types,
            "elements.type_head": ["O", *scheme.element_types],
            "distance": [str(i) for i in range(-self.config.max_link_distance, self.config.max_link_distance + 1)],
        }

    def word_scores(self, vectors: Tensor) -> dict[str, Tensor]:
        """Stage one: the words' `vectors` [n, H] and the log-probabilities of O, B and I, `tags` [n, 3]."""
        return {"vectors": vectors, "tags": self.tag_head(vectors).log_softmax(-1)}

    def word_logits(self, words: dict[str, Tensor]) -> Tensor:
        types = self.word_type_head(words["vectors"])[:, 1:].log_softmax(-1)
        return torch.cat([words["tags"][:, :1], (types[:, :, None] + words["tags"][:, None, 1:]).flatten(1)], dim=-1)

    def score_spans(
        self, word_vectors: Tensor, bounds: Tensor, flags: Tensor, candidates: Tensor, counts: Sequence[int] = ()
    ) -> dict[str, Tensor]:
        """Stage two: one document's spans, as `span_inputs` gives them, to log-probabilities.

        `types` [N, T], `stances` [N, S], `heads` [N, 1 + K] with the root first, and `relations` [N, K, R].
        In a forest the heads compete. In a graph, each is weighed against the root alone.
        Spans of several documents may stand one after another, with `counts` of each document's.
        """
        spans = self._span_vectors(word_vectors, bounds, flags, counts)  # [N, D]
        targets = spans[candidates.clamp(min=0)]  # [N, K, D]
        sources = spans[:, None].expand_as(targets)
        reach = self.config.max_link_distance
        distances = candidates - torch.arange(spans.shape[0], device=spans.device)[:, None]
        distances = self.distance(distances.clamp(-reach, reach) + reach)
        pairs = self.pair_projection(torch.cat([sources, targets, sources * targets, distances], dim=-1))
        pairs = self.dropout(nn.functional.gelu(pairs))
        links = self.link_head(pairs).squeeze(-1).masked_fill(candidates < 0, IMPOSSIBLE)
        root = self.root_head(spans)
        if self.config.get_scheme().structure == "forest":
            heads = torch.cat([root, links], dim=-1).log_softmax(-1)
        else:
            heads = nn.functional.logsigmoid(torch.cat([root, links - root], dim=-1))
        return {
            "types": self.type_head(spans).log_softmax(-1),
            "stances": self.stance_head(spans).log_softmax(-1),
            "heads": heads,
            "relations": self.relation_head(pairs).log_softmax(-1),
        }

    def _span_vectors(self, words: Tensor, bounds: Tensor, flags: Tensor, counts: Sequence[int]) -> Tensor:
        """A span is its mean, its first word and the word before it, in the context of the other spans."""
        start, mean = bounds[:, 0], span_means(words, bounds)
        before = words[(start - 1).clamp(min=0)] * (1 - flags[:, 2:])
        spans = self.span_projection(torch.cat([mean, words[start], before], dim=-1))
        spans = self.dropout(nn.functional.gelu(spans))
        return self.dropout(
            spans + in_context(self.span_context, torch.cat([spans, flags], dim=-1).to(self.dtype), counts)
        )

    def gold_loss(
        self,
        words: dict[str, Tensor],
        word_labels: dict[str, Tensor],
        spans: dict[str, Any],
        span_labels: dict[str, Tensor],
        elements: dict[str, Any],
        texts: dict[str, Tensor],
    ) -> Tensor:
        """The loss on gold spans. `spans` is what `score_spans` takes, or empty if the batch has none.

        `word_labels` are for the words at its `rows`. `elements` has the `rows`, `inputs` and `labels` of the words
        that teach the element head, or is empty. So may be `texts`, which says of whole texts whether each `argues`.
        """
        vectors = words["vectors"].to(self.dtype)
        # The heads are small and their shapes vary. In bf16, a CPU would compile a kernel for each.
        with torch.autocast(vectors.device.type, enabled=False):
            losses = []
            if word_labels:
                losses.append(self._word_loss(vectors[word_labels["rows"]], word_labels))
            if spans:
                losses.append(self._span_loss(self.score_spans(vectors, **spans), span_labels, spans))
            if elements and self.elements:
                scores = self.elements(vectors[elements["rows"]], **elements["inputs"])
                losses.append(self.config.element_loss_weight * element_loss(scores, elements["labels"]))
            if texts:
                losses.append(argument_loss(vectors, **texts))
        return torch.stack(losses).sum()

    def _word_loss(self, vectors: Tensor, labels: dict[str, Tensor]) -> Tensor:
        scores, tags = self.tag_head(vectors).log_softmax(-1), labels["tags"]
        tag_loss = _CHAIN_WEIGHT * chain_loss(scores, tags) if self.config.structured_loss else mean_loss(scores, tags)
        return self.config.tag_loss_weight * tag_loss + mean_loss(self.word_type_head(vectors), labels["types"])

    def _span_loss(self, scores: dict[str, Tensor], labels: dict[str, Tensor], spans: dict[str, Any]) -> Tensor:
        """Each part is a mean over the components."""
        polarity = sum(self._label_loss(scores[name], labels[name]) for name in ("stances", "relations"))
        is_forest = self.config.get_scheme().structure == "forest"
        if is_forest and self.config.structured_loss:
            heads = forest_loss(scores["heads"], spans["candidates"], labels["heads"], spans["counts"])
        elif is_forest:
            heads = mean_loss(scores["heads"], labels["heads"])
        else:
            linked = scores["heads"][:, 1:].float()
            unlinked = (-linked.clamp(max=-1e-6).expm1()).log()
            heads = -torch.where(labels["relations"] != IGNORE, linked, unlinked).sum(dim=1).mean()
        return mean_loss(scores["types"], labels["types"]) + self.config.head_loss_weight * heads + polarity

    def _label_loss(self, log_probabilities: Tensor, gold: Tensor) -> Tensor:
        """The first stance and relation type, For and supports, weigh 1; the others `rare_label_weight`."""
        losses = nn.functional.nll_loss(log_probabilities.flatten(0, -2).float(), gold.flatten(), reduction="none")
        return (losses * torch.where(gold.flatten() > 0, self.config.rare_label_weight, 1.0)).sum() / len(gold)

    def predictor(self, tokenizer: PreTrainedTokenizerBase) -> ParserPredictor:
        return ParserPredictor(
            encode=self.window_encoder(tokenizer),
            word_stage=self._numpy_stage(self.score_words),
            span_stage=self._numpy_stage(self.score_spans),
            scheme=self.config.get_scheme(),
            settings=self.config,
            element_stage=self.elements and self._numpy_stage(self.elements),
        )


ClaimgraphParser.register_for_auto_class("AutoModel")


def argument_loss(vectors: Tensor, bounds: Tensor, argues: Tensor) -> Tensor:
    """Teach the first channel of a text's mean word vector whether the text argues.

    That needs no weights of its own: calibration fits a regression on the whole mean vector.
    """
    logits = _ARGUMENT_SCALE * span_means(vectors[:, :1], bounds)[:, 0].float()
    return nn.functional.binary_cross_entropy_with_logits(logits, argues)


def chain_loss(scores: Tensor, tags: Tensor) -> Tensor:
    """A CRF over O, B and I [n, 3], whose one rule is that I cannot follow O. The mean over words."""
    scores = scores.float()
    rule = scores.new_zeros(3, 3)
    rule[0, 2] = IMPOSSIBLE
    steps = scores[:, None] + rule
    while len(steps) > 1:  # pairwise products take log n calls, where the forward algorithm takes n
        even = len(steps) // 2 * 2
        steps = torch.cat([(steps[0:even:2, :, :, None] + steps[1:even:2, None]).logsumexp(2), steps[even:]])
    return (steps[0, 0].logsumexp(0) - scores.gather(1, tags[:, None]).sum()) / len(tags)


def forest_loss(scores: Tensor, candidates: Tensor, heads: Tensor, counts: Sequence[int] = ()) -> Tensor:
    """The mean loss of the gold forest among all, for `scores` [N, 1 + K], root first. A negative head is unknown.

    `counts` are the numbers of spans of several documents.
    """
    weights = scores.cpu().double().exp() + 1e-12  # not every accelerator has doubles
    candidates, heads, sizes = candidates.cpu(), heads.cpu()[:, None], torch.tensor(counts or [len(scores)])
    allowed = (heads < 0) | (heads == torch.arange(scores.shape[1]))
    loss = _log_total(weights, candidates, sizes) - _log_total(weights * allowed + 1e-24, candidates, sizes)
    return (loss / len(heads)).float().to(scores.device)


def _log_total(weights: Tensor, candidates: Tensor, sizes: Tensor) -> Tensor:
    """The summed weight of a document's forests is a determinant, by the matrix-tree theorem."""
    first, longest = (sizes.cumsum(0) - sizes).repeat_interleave(sizes)[:, None], int(sizes.max())
    columns = torch.cat([torch.arange(len(weights))[:, None], candidates], dim=1) - first
    links = weights[:, 1:] * (candidates >= 0)
    entries = torch.cat([weights[:, :1] + links.sum(1, keepdim=True), -links], dim=1)
    rows = weights.new_zeros(len(weights), longest).scatter_add(1, columns.clamp(min=0), entries)
    matrices = torch.eye(longest, dtype=rows.dtype).repeat(len(sizes), 1, 1)
    return matrices.index_put((torch.arange(longest) < sizes[:, None],), rows).slogdet().logabsdet.sum()

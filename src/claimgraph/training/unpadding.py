"""Train a BERT-like encoder on a batch's tokens alone, since a CPU pays as much for padding as for text.

The windows stand one after another, so each product is one large one. Only attention takes them apart.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput

from claimgraph.model_code.modeling_edu_ap import ClaimgraphEduAp
from claimgraph.model_code.processing_windows import Batching
from claimgraph.training.bert_like import is_bert_like

ANY_WIDTHS = Batching(max_tokens=3072, min_fill=0)
_ROW_STEP = 16  # an int8 or bf16 product is compiled for each number of rows


def can_skip_padding(model: Any) -> bool:
    """EDU-AP cannot, as it reads several layers."""
    return is_bert_like(model.encoder) and not isinstance(model, ClaimgraphEduAp)


def skip_padding(encoder: Any) -> None:
    """In training, the padding's vectors are then zero. Validation, and a call that asks for more, go the usual way."""
    encoder.forward = partial(_forward, encoder)


def _forward(encoder: Any, *arguments: Any, **inputs: Any) -> Any:
    if not encoder.training or inputs.keys() - {"return_dict"} != {"input_ids", "attention_mask"}:
        return type(encoder).forward(encoder, *arguments, **inputs)
    is_token, embedded = inputs["attention_mask"].bool(), encoder.embeddings(inputs["input_ids"])
    lengths = is_token.sum(1).tolist()
    spare = -sum(lengths) % _ROW_STEP
    hidden = nn.functional.pad(embedded[is_token], (0, 0, 0, spare))
    for layer in encoder.encoder.layer:
        attended = _attended(layer.attention.self, hidden, [*lengths, spare] if spare else lengths)
        hidden = layer.feed_forward_chunk(layer.attention.output(attended, hidden))
    return BaseModelOutput(hidden.new_zeros(embedded.shape).index_put((is_token,), hidden[: sum(lengths)]))


def _attended(attention: Any, hidden: Tensor, lengths: list[int]) -> Tensor:
    """Self-attention within each window of `hidden` [n, H]. It is in fp32, which needs no compiling for a length."""
    projected = [linear(hidden).float() for linear in (attention.query, attention.key, attention.value)]
    windows = (own.view(1, len(hidden), attention.num_attention_heads, -1).split(lengths, 1) for own in projected)
    attend = partial(nn.functional.scaled_dot_product_attention, dropout_p=attention.dropout.p)
    with torch.autocast("cpu", enabled=False):
        parts = [attend(*(own.transpose(1, 2) for own in qkv)).transpose(1, 2) for qkv in zip(*windows, strict=True)]
    return torch.cat(parts, 1).view_as(hidden)

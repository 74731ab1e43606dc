"""Narrow the feed-forward layers of a BERT-like encoder, where two thirds of its multiplications are.

Layer by layer, the neurons that the others can best stand in for are dropped. Least squares then fits those that stay
to the whole encoder's output, which also makes up for some of the error in the layers below.
"""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from claimgraph.errors import UsageError
from claimgraph.model_code.processing_labels import Example
from claimgraph.model_code.processing_parser import parser_passages
from claimgraph.model_code.processing_windows import ONE_BY_ONE
from claimgraph.training.bert_like import bert_layers

_ESSAYS, _DROPPED_AT_ONCE, _RIDGE, _ROWS_AT_ONCE = 200, 32, 1e-5, 4096


@torch.no_grad()
def narrow(model: Any, tokenizer: PreTrainedTokenizerBase, examples: Sequence[Example], width: int) -> None:
    """Change the model and its config in place, fitting on a sample of the examples."""
    config, layers = model.encoder.config, bert_layers(model.encoder, "feed_forward_width")
    if width > config.intermediate_size:
        raise UsageError(
            f"feed_forward_width is {width}, but the encoder is {config.intermediate_size} wide. Lower it."
        )
    sample = random.Random(0).sample(examples, min(len(examples), _ESSAYS))
    passages = [own for example in sample for own in parser_passages(example.document, model.config)]
    windows = model.eval().window_encoder(tokenizer, ONE_BY_ONE)(passages).batches
    exact = narrowed = [
        model.encoder.embeddings(torch.from_numpy(own["input_ids"]).to(model.device)) for own in windows
    ]
    for layer in layers:
        attended = [layer.attention(own)[0] for own in exact]
        targets = [own + layer.output.dense(layer.intermediate(own)) for own in attended]
        inputs = [layer.attention(own)[0] for own in narrowed]
        _narrow_layer(layer, torch.cat(inputs, 1)[0], torch.cat(targets, 1)[0], width)
        exact, narrowed = list(map(layer.output.LayerNorm, targets)), list(map(layer.feed_forward_chunk, inputs))
    config.intermediate_size = model.config.encoder_config.intermediate_size = width


def _narrow_layer(layer: Any, inputs: Tensor, targets: Tensor, width: int) -> None:
    gram: Any = 0
    moments: Any = 0
    for own, target in zip(inputs.split(_ROWS_AT_ONCE), targets.split(_ROWS_AT_ONCE), strict=True):
        neurons = nn.functional.pad(layer.intermediate(own), (0, 1), value=1)
        gram, moments = (
            gram + (neurons.T @ neurons).cpu().double(),
            moments + (neurons.T @ (target - own)).cpu().double(),
        )
    kept, weights = _best_fit(gram, moments, width)
    up, down = layer.intermediate.dense, layer.output.dense
    up.weight.data, up.bias.data = up.weight[kept], up.bias[kept]
    down.weight.data, down.bias.data = weights[:-1].T.contiguous().to(inputs), weights[-1].to(inputs)
    up.out_features = down.in_features = width


def _best_fit(gram: Tensor, moments: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """The neurons to keep, and their weights. The last row is the bias, which always stays."""
    inverse = torch.linalg.inv(gram + _RIDGE * gram.diagonal().mean() * torch.eye(len(gram)))
    kept, weights = torch.arange(len(gram)), inverse @ moments
    while surplus := len(kept) - 1 - width:
        cost = (weights.square().sum(1) / inverse.diagonal())[:-1]  # the error that dropping each one adds
        order = torch.cat([cost.argsort(), torch.tensor([len(cost)])])
        gone, stay = order.tensor_split([min(surplus, _DROPPED_AT_ONCE)])
        shift = torch.linalg.solve(inverse[gone][:, gone], inverse[gone][:, stay]).T
        weights, inverse = (
            weights[stay] - shift @ weights[gone],
            inverse[stay][:, stay] - shift @ inverse[gone][:, stay],
        )
        kept = kept[stay]
    return kept[:-1], weights

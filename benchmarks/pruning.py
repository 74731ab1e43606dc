"""Write a copy of `small` whose feed-forward layers are narrower, to measure what that gains and costs.

CLAIMGRAPH_DATA=... python benchmarks/pruning.py WIDTH OUT [LAYER...]

Layer by layer, it drops the neurons that the others can best stand in for. Least squares then fits those that stay to
the whole model's output, which also makes up for some of the error in the layers below. A LAYER, counted
from 1, is dropped, and the one below it is fitted to its output.
"""

import random
import sys
from itertools import pairwise

import torch
from torch import Tensor, nn

import claimgraph
from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.checkpoints.models import load_model
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_parser import parser_passages
from claimgraph.model_code.processing_windows import ONE_BY_ONE

ESSAYS_PER_CORPUS, DROPPED_AT_ONCE, RIDGE = 250, 8, 1e-5


def training_windows(model, tokenizer) -> list[Tensor]:
    corpora = [claimgraph.load_corpus(name)["train"]["text"][:] for name in ("aaec", "persuade")]
    texts = [text for corpus in corpora for text in random.Random(0).sample(corpus, ESSAYS_PER_CORPUS)]
    passages = [own for text in texts for own in parser_passages(Document.from_text(text), model.config.read_title)]
    encoded = model.window_encoder(tokenizer, ONE_BY_ONE)(passages)
    return [torch.from_numpy(batch["input_ids"]) for batch in encoded.batches]


def best_fit(gram: Tensor, moments: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """The neurons to keep, and their weights. The last row is the bias, which always stays."""
    gram = gram + RIDGE * gram.diagonal().mean() * torch.eye(len(gram))
    kept = torch.arange(len(gram))
    while True:
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram[kept][:, kept]))
        weights = inverse @ moments[kept]
        if not (surplus := len(kept) - 1 - width):
            return kept[:-1], weights.float()
        cost = (weights.square().sum(1) / inverse.diagonal())[:-1]  # the error that dropping each one adds
        kept = torch.cat([kept[cost.argsort()[min(surplus, DROPPED_AT_ONCE) :]], kept[-1:]])


def narrow(layer: nn.Module, inputs: Tensor, targets: Tensor, width: int) -> None:
    gram = moments = 0
    for own, target in zip(inputs.split(4096), targets.split(4096), strict=True):
        neurons = nn.functional.pad(layer.intermediate(own), (0, 1), value=1)
        gram, moments = gram + (neurons.T @ neurons).double(), moments + (neurons.T @ (target - own)).double()
    kept, weights = best_fit(gram, moments, width)
    up, down = layer.intermediate.dense, layer.output.dense
    up.weight.data, up.bias.data = up.weight[kept], up.bias[kept]
    down.weight.data, down.bias.data = weights[:-1].T.contiguous(), weights[-1].clone()


def before_last_norm(layers: list[nn.Module], states: Tensor) -> Tensor:
    for layer in layers[:-1]:
        states = layer.feed_forward_chunk(layer.attention(states)[0])
    attended = layers[-1].attention(states)[0]
    return attended + layers[-1].output.dense(layers[-1].intermediate(attended))


@torch.no_grad()
def main(width: str, out: str, *dropped: str) -> None:
    model, tokenizer = load_model(find_checkpoint("small"))
    exact = pruned = [model.encoder.embeddings(ids) for ids in training_windows(model.eval(), tokenizer)]
    layers, kept = list(model.encoder.encoder.layer), nn.ModuleList()
    starts = [index for index in range(len(layers)) if index == 0 or str(index + 1) not in dropped]
    for start, stop in pairwise([*starts, len(layers)]):
        targets = [before_last_norm(layers[start:stop], own) for own in exact]
        layer = layers[start]
        layer.output.LayerNorm = layers[stop - 1].output.LayerNorm
        inputs = [layer.attention(own)[0] for own in pruned]
        narrow(layer, torch.cat(inputs, 1)[0], torch.cat(targets, 1)[0], int(width))
        exact, pruned = list(map(layer.output.LayerNorm, targets)), list(map(layer.feed_forward_chunk, inputs))
        error = (torch.cat(pruned, 1) - torch.cat(exact, 1)).norm() / torch.cat(exact, 1).norm()
        print(f"Error after layer {stop}: {error:.1%}", flush=True)
        kept.append(layer)
    model.encoder.encoder.layer = kept
    model.config.encoder_config.update({"intermediate_size": int(width), "num_hidden_layers": len(kept)})
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)


if __name__ == "__main__":
    main(*sys.argv[1:])

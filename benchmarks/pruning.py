"""Write a copy of `small` whose feed-forward layers are narrower, to measure what that gains and costs.

CLAIMGRAPH_DATA=... python benchmarks/pruning.py WIDTH EPOCHS OUT [LAYER...]

Layer by layer, it drops the neurons that the others can best stand in for. Least squares then fits those that stay to
the whole model's output, which also makes up for some of the error in the layers below. A LAYER, counted
from 1, is dropped, and the one below it is fitted to its output.

The copy then learns to give the whole encoder's vectors, for EPOCHS passes over the training essays. The heads stay.
"""

import copy
import random
import sys
from dataclasses import replace
from itertools import pairwise

import torch
from torch import Tensor, nn
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

import claimgraph
from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.checkpoints.models import load_model
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_parser import parser_passages
from claimgraph.model_code.processing_windows import ONE_BY_ONE, Batching

ESSAYS_PER_CORPUS, DROPPED_AT_ONCE, RIDGE = 250, 8, 1e-5
AAEC_REPEATS, ONE_BLOCK, RATE, BATCHING = 3, 0.08, 3e-4, Batching(max_tokens=2048, min_fill=0.75, width_step=8)


def training_texts() -> list[list[str]]:
    return [claimgraph.load_corpus(name)["train"]["text"][:] for name in ("aaec", "persuade")]


def batches_of(documents: list[Document], model, tokenizer, batching: Batching) -> list[dict[str, Tensor]]:
    passages = [own for document in documents for own in parser_passages(document, model.config.read_title)]
    batches = model.window_encoder(tokenizer, batching)(passages).batches
    return [{name: torch.from_numpy(own[name]) for name in ("input_ids", "attention_mask")} for own in batches]


def training_windows(model, tokenizer) -> list[Tensor]:
    texts = [text for corpus in training_texts() for text in random.Random(0).sample(corpus, ESSAYS_PER_CORPUS)]
    return [own["input_ids"] for own in batches_of(list(map(Document.from_text, texts)), model, tokenizer, ONE_BY_ONE)]


def one_epoch(documents: list[Document], model, tokenizer) -> list[dict[str, Tensor]]:
    varied = [
        replace(own, title=range(0), paragraphs=[own.body]) if random.random() < ONE_BLOCK else own for own in documents
    ]
    batches = batches_of(random.sample(varied, len(varied)), model, tokenizer, BATCHING)
    return random.sample(batches, len(batches))


def distil(model, tokenizer, teacher: nn.Module, epochs: int) -> None:
    random.seed(0)
    aaec, persuade = training_texts()
    documents = [Document.from_text(text) for text in aaec * AAEC_REPEATS + persuade]
    batches = [batch for _ in range(epochs) for batch in one_epoch(documents, model, tokenizer)]
    optimiser = torch.optim.AdamW(model.encoder.encoder.parameters(), RATE, weight_decay=0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 30, len(batches))
    model.encoder.embeddings.requires_grad_(False)
    model.encoder.set_attn_implementation("eager")  # the fused kernel's backward pass is slow in bf16
    for batch in (progress := tqdm(batches, unit="step", smoothing=0)):
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            with torch.no_grad():
                target = teacher(**batch).last_hidden_state
            errors = model.encoder(**batch).last_hidden_state - target
        loss = errors[batch["attention_mask"].bool()].square().mean()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        progress.set_postfix(error=f"{(loss / target.square().mean()).sqrt():.1%}", refresh=False)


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
def prune(model, tokenizer, width: int, dropped: tuple[str, ...]) -> None:
    exact = pruned = [model.encoder.embeddings(ids) for ids in training_windows(model, tokenizer)]
    layers, kept = list(model.encoder.encoder.layer), nn.ModuleList()
    starts = [index for index in range(len(layers)) if index == 0 or str(index + 1) not in dropped]
    for start, stop in pairwise([*starts, len(layers)]):
        targets = [before_last_norm(layers[start:stop], own) for own in exact]
        layer = layers[start]
        layer.output.LayerNorm = layers[stop - 1].output.LayerNorm
        inputs = [layer.attention(own)[0] for own in pruned]
        narrow(layer, torch.cat(inputs, 1)[0], torch.cat(targets, 1)[0], width)
        exact, pruned = list(map(layer.output.LayerNorm, targets)), list(map(layer.feed_forward_chunk, inputs))
        error = (torch.cat(pruned, 1) - torch.cat(exact, 1)).norm() / torch.cat(exact, 1).norm()
        print(f"Error after layer {stop}: {error:.1%}", flush=True)
        kept.append(layer)
    model.encoder.encoder.layer = kept
    model.config.encoder_config.update({"intermediate_size": width, "num_hidden_layers": len(kept)})


def main(width: str, epochs: str, out: str, *dropped: str) -> None:
    model, tokenizer = load_model(find_checkpoint("small"))
    teacher = copy.deepcopy(model.eval().encoder)
    prune(model, tokenizer, int(width), dropped)
    distil(model, tokenizer, teacher, int(epochs))
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)


if __name__ == "__main__":
    main(*sys.argv[1:])

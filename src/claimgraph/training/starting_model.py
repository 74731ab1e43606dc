"""The model that a run starts from."""

from pathlib import Path
from typing import Any

import torch
from safetensors.numpy import load_file
from transformers import AutoModel, AutoTokenizer, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase, set_seed

from claimgraph.checkpoints.bundles import COMPACT_FILE, WEIGHTS, bundled_names
from claimgraph.checkpoints.compact import Weights, expand, factors_of
from claimgraph.checkpoints.folders import find_checkpoint, read_config, refuse_pickles
from claimgraph.checkpoints.models import MODELS, load_model, quiet_loading
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.dataset_script.other_writing import about_writing
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.model_code.processing_edu_ap import MARKERS
from claimgraph.model_code.processing_tagger import UNTYPED
from claimgraph.model_code.settings import SETTINGS
from claimgraph.training.recipe import Recipe
from claimgraph.training.tasks import Task

_FITTED = ("calibration", "language")  # settings that hold for the parent alone
_DROPOUTS = {  # a recipe's field, and its names in encoders' configs
    "attention_dropout": ("attention_probs_dropout_prob", "attention_dropout"),
    "hidden_dropout": ("hidden_dropout_prob", "mlp_dropout", "dropout"),
}


def parent_settings(recipe: Recipe) -> dict[str, Any]:
    """What the config of `init_from` holds, if that is a model of the same type."""
    config = read_config(find_checkpoint(str(recipe.init_from)))
    if config["model_type"] != recipe.model_type:
        return {}
    return config | ({"labels": 3} if config["scheme"]["component_types"] == [UNTYPED] and "level" in config else {})


def starting_model(
    recipe: Recipe, task: Task, corpora: list[Corpus], resumed: Path | None = None
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    parent: Any = None
    if recipe.init_from:
        parent, tokenizer = load_model(find_checkpoint(recipe.init_from))
        encoder = parent.encoder
    else:
        encoder, tokenizer = _load_encoder(recipe)
    for field, rate in recipe.model_dump(include=set(_DROPOUTS), exclude_none=True).items():
        _set_dropout(encoder.config, field, rate)
    set_seed(recipe.seed)
    settings = {
        "encoder_name": parent.config.encoder_name if parent else recipe.encoder,
        # Without these in the config, Trainer adds them with a warning.
        **{name: getattr(tokenizer, name) for name in ("pad_token_id", "bos_token_id", "eos_token_id")},
        **task.settings,
    }
    is_same_type = parent is not None and parent.config.model_type == recipe.model_type
    if is_same_type:
        inherited = vars(SETTINGS[recipe.model_type].of(vars(parent.config)))
        settings = {name: value for name, value in inherited.items() if name not in _FITTED} | settings
    if recipe.model_type == "claimgraph-edu-ap":
        has_own_markers = not resumed or read_config(resumed).get("own_markers", False)
        settings |= {"segmenter": recipe.segmenter, "own_markers": has_own_markers}
        if resumed and not has_own_markers:  # a run goes on in the form that it began in
            begun, tokenizer = load_model(resumed)
            encoder.resize_token_embeddings(begun.get_input_embeddings().num_embeddings, mean_resizing=False)
    model = MODELS[recipe.model_type].from_encoder(encoder, **settings)
    if getattr(model, "markers", None) and MARKERS[0] in tokenizer.get_vocab():  # the parent's are in its encoder
        model.markers.weight.data = encoder.get_input_embeddings().weight.data[tokenizer.convert_tokens_to_ids(MARKERS)]
    if is_same_type:
        _copy_heads(parent, model)
    sources = [part.config for part in (parent, getattr(model, "segmenter", None)) if part is not None]
    model.config.trained_on = _corpora(sources, corpora)
    if recipe.other_writing and (entry := about_writing(recipe.other_writing)) not in model.config.trained_on:
        model.config.trained_on.append(entry)
    model.get_input_embeddings().requires_grad_(not recipe.freeze_word_embeddings)
    if recipe.adapter_rank:
        from claimgraph.training.adapter import add_adapter, take_up_factors  # peft is slow to import

        add_adapter(model.encoder, recipe.adapter_rank)
        if recipe.continue_adapter:
            take_up_factors(model, _parent_factors(str(recipe.init_from), recipe.adapter_rank))
    return model, tokenizer


def _parent_factors(parent: str, rank: int) -> Weights:
    packed = (WEIGHTS / parent if parent in bundled_names() else Path(parent).expanduser()) / COMPACT_FILE
    if packed.exists():  # its unpacked folder holds only the merged weights
        factors = factors_of(expand(load_file(packed)))
    else:
        factors = factors_of(load_file(find_checkpoint(parent) / "model.safetensors"))
    if {min(factor.shape) for factor in factors.values()} != {rank}:
        raise ClaimgraphError(f"{parent} has no adapter of rank {rank}. Remove continue_adapter, or set adapter_rank.")
    return factors


def _load_encoder(recipe: Recipe) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    refuse_pickles(Path(str(recipe.encoder)))
    source = {"revision": recipe.encoder_revision, "trust_remote_code": False}
    try:
        with quiet_loading():
            encoder = AutoModel.from_pretrained(recipe.encoder, dtype="float32", use_safetensors=True, **source)
            return encoder, AutoTokenizer.from_pretrained(recipe.encoder, **source)
    except (OSError, ValueError) as error:
        raise ClaimgraphError(
            f"the encoder {recipe.encoder} could not be loaded: {first_line(error)}. "
            "Give --encoder the Hub id or folder of a text encoder with safetensors weights."
        ) from None


def _set_dropout(config: PreTrainedConfig, field: str, rate: float) -> None:
    names = [name for name in _DROPOUTS[field] if hasattr(config, name)]
    if not names:
        raise ClaimgraphError(f"a {config.model_type} encoder has no {field}. Remove it from the recipe.")
    config.update(dict.fromkeys(names, rate))


@torch.no_grad()
def _copy_heads(parent: PreTrainedModel, model: PreTrainedModel) -> None:
    """Copy the parent's heads. A label that it has keeps its weights, and a new label starts untrained."""
    theirs, their_labels = dict(parent.named_parameters()), parent.label_heads()
    for name, weights in model.named_parameters():
        if name.startswith(("encoder.", "segmenter.")) or name not in theirs:
            continue
        head = next((head for head in their_labels if name.startswith(head + ".")), None)
        if head is None:
            weights.copy_(theirs[name])
            continue
        for row, label in enumerate(model.label_heads()[head]):
            if label in their_labels[head]:
                weights[row] = theirs[name][their_labels[head].index(label)]


def _corpora(configs: list[PreTrainedConfig], corpora: list[Corpus]) -> list[dict[str, str]]:
    """The credit and terms of these corpora, and of those behind every checkpoint that goes into the model."""
    entries = [entry for config in configs for entry in config.trained_on or []]
    entries += [{"name": corpus.name, "credit": corpus.credit, "terms": corpus.terms} for corpus in corpora]
    return [entry for index, entry in enumerate(entries) if entry not in entries[:index]]

"""The model that a run starts from."""

from transformers import AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase, set_seed

from claimgraph.checkpoints.models import MODELS, quiet_loading
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.training.recipe import Recipe
from claimgraph.training.tasks import Task


def starting_model(recipe: Recipe, task: Task, corpus: Corpus) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    source = {"revision": recipe.encoder_revision, "trust_remote_code": False}
    try:
        with quiet_loading():
            encoder = AutoModel.from_pretrained(recipe.encoder, dtype="float32", use_safetensors=True, **source)
            tokenizer = AutoTokenizer.from_pretrained(recipe.encoder, **source)
    except (OSError, ValueError) as error:
        raise ClaimgraphError(
            f"the encoder {recipe.encoder} could not be loaded: {first_line(error)}. "
            "Give --encoder the Hub id or folder of a text encoder with safetensors weights."
        ) from None
    set_seed(recipe.seed)
    window = min(recipe.window, _longest_input(encoder, recipe.window))
    # Without these in the config, Trainer adds them with a warning.
    special_ids = {name: getattr(tokenizer, name) for name in ("pad_token_id", "bos_token_id", "eos_token_id")}
    model = MODELS[recipe.model_type].from_encoder(encoder, window=window, **special_ids, **task.settings)
    model.config.trained_on = [{"name": corpus.name, "credit": corpus.credit, "terms": corpus.terms}]
    model.get_input_embeddings().requires_grad_(not recipe.freeze_word_embeddings)
    if recipe.adapter_rank:
        from claimgraph.training.adapter import add_adapter  # peft is slow to import

        add_adapter(model.encoder, recipe.adapter_rank)
    return model, tokenizer


def _longest_input(encoder: PreTrainedModel, default: int) -> int:
    """RoBERTa's family counts positions from after its padding index."""
    positions = getattr(getattr(encoder, "embeddings", None), "position_embeddings", None)
    padding_index = getattr(positions, "padding_idx", None)
    reserved = 0 if padding_index is None else padding_index + 1
    return getattr(encoder.config, "max_position_embeddings", default) - reserved

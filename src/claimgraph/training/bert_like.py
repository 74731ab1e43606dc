"""The encoders whose layers training may take apart."""

from typing import Any

from claimgraph.checkpoints.bundles import BERT_LIKE
from claimgraph.errors import UsageError


def is_bert_like(encoder: Any) -> bool:
    return encoder.config.model_type in BERT_LIKE and not encoder.config.is_decoder


def bert_layers(encoder: Any, field: str) -> Any:
    """The encoder's layers, which the recipe's `field` needs."""
    if not is_bert_like(encoder):
        raise UsageError(f"{field} needs a BERT-like encoder ({', '.join(BERT_LIKE)}). Remove it.")
    return encoder.encoder.layer

"""The encoders whose layers training may take apart, since they have BERT's own modules in BERT's order."""

from typing import Any

from claimgraph.errors import UsageError

_FAMILIES = ("bert", "roberta", "xlm-roberta")


def is_bert_like(encoder: Any) -> bool:
    return encoder.config.model_type in _FAMILIES and not encoder.config.is_decoder


def bert_layers(encoder: Any, field: str) -> Any:
    """The encoder's layers, which the recipe's `field` needs."""
    if not is_bert_like(encoder):
        raise UsageError(f"{field} needs a BERT-like encoder ({', '.join(_FAMILIES)}). Remove it.")
    return encoder.encoder.layer

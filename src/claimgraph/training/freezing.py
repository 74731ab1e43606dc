"""Freeze the encoder from the bottom up, late in a run, when its lower layers hardly change any more.

A frozen layer needs no backward pass, which is more than half of its cost.
"""

from typing import Any

from transformers import TrainerCallback, TrainerState, TrainingArguments

from claimgraph.training.bert_like import bert_layers


class GradualFreezing(TrainerCallback):
    """The steps after `start`, a share of all, are cut into equal parts. Each part after the first freezes a layer.

    The top layer never is frozen: a text that teaches only whether it argues has no other weights to train.
    """

    def __init__(self, encoder: Any, start: float) -> None:
        self._layers = bert_layers(encoder, "freeze_from")
        self._embeddings, self._start = encoder.embeddings, start

    def on_step_begin(self, args: TrainingArguments, state: TrainerState, *_: Any, **__: Any) -> None:
        """It goes by the step alone, so a resumed run freezes the same layers."""
        progress = (state.global_step / state.max_steps - self._start) / (1 - self._start)
        if (frozen := int(progress * (len(self._layers) + 1))) > 0:
            self._embeddings.requires_grad_(False)
            self._layers[:-1][:frozen].requires_grad_(False)

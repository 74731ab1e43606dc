import json
import shutil

import pytest
from transformers import AutoModel, TrainerCallback

from claimgraph import ClaimgraphError
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train

PARTS = ["encoder.embeddings.", "encoder.encoder.layer.0.", "encoder.encoder.layer.1.", "tag_head."]


class Changes(TrainerCallback):
    """For each step, the parts whose weights it changed."""

    def __init__(self):
        self.steps = []

    def on_step_begin(self, args, state, control, model, **_):
        self.before = {name: own.detach().clone() for name, own in model.named_parameters()}

    def on_step_end(self, args, state, control, model, **_):
        changed = [name for name, own in model.named_parameters() if not own.equal(self.before[name])]
        self.steps.append([part for part in PARTS if any(name.startswith(part) for name in changed)])


def test_the_layers_stop_learning_from_the_bottom_up_but_the_top_one_and_the_heads_go_on(
    tiny_recipe, tiny_encoder, tmp_path
):
    encoder = shutil.copytree(tiny_encoder(), tmp_path / "two-layers")
    AutoModel.from_pretrained(tiny_encoder(), num_hidden_layers=2).save_pretrained(encoder)
    changes, settings = Changes(), {"freeze_from": 0.25, "max_steps": 8, "warmup_steps": 0, "eval_strategy": "no"}
    train(load_recipe(tiny_recipe, settings | {"encoder": str(encoder)}), callbacks=[changes])
    assert changes.steps == [PARTS] * 4 + [PARTS[2:]] * 4


def test_a_late_batch_that_has_only_other_writing_still_has_weights_to_train(tiny_recipe, tmp_path):
    (writing := tmp_path / "writing").mkdir()
    story = {"text": "My aunt drove home. Then she fell asleep.", "split": "train", "argues": False}
    (writing / "stories.jsonl").write_text(json.dumps(story) + "\n")
    texts = {"other_writing": str(writing), "other_per_epoch": 9, "max_train_documents": 1}
    changes, settings = Changes(), {"freeze_from": 0, "per_device_train_batch_size": 1, "eval_strategy": "no"}
    train(load_recipe(tiny_recipe, texts | settings), callbacks=[changes])
    assert [PARTS[1]] in changes.steps[5:]


def test_an_encoder_with_other_layers_is_refused(tiny_recipe, tiny_encoder):
    with pytest.raises(ClaimgraphError, match="freeze_from needs a BERT-like encoder"):
        train(load_recipe(tiny_recipe, {"freeze_from": 0.5, "encoder": str(tiny_encoder("modernbert"))}))

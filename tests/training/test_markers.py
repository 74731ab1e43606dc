"""EDU-AP's [ROOT] and [EDU]."""

import pytest
import torch

from claimgraph import DataCollator
from claimgraph.checkpoints.models import load_model
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.model_code.scheme import ESSAY_SCHEME
from claimgraph.training.recipe import load_recipe
from claimgraph.training.starting_model import starting_model
from claimgraph.training.tasks import make_task
from support import ROOT, graph

RELEASED = ROOT / "tests" / "frozen" / "edu-ap-v1"


@pytest.fixture
def start(tiny_recipe, segmenter_folder):
    def make(resumed=None, **fields):
        recipe = load_recipe(
            tiny_recipe, {"model_type": "claimgraph-edu-ap", "segmenter": str(segmenter_folder)} | fields
        )
        return starting_model(recipe, make_task(recipe, ESSAY_SCHEME), [get_corpus(recipe.corpus)], resumed)

    return make


@pytest.mark.parametrize("fields", [{"freeze_word_embeddings": True}, {"adapter_rank": 2}])
def test_the_markers_learn_when_the_encoders_words_are_frozen(start, fields):
    model, tokenizer = start(**fields)
    model(**DataCollator(model, tokenizer)([graph("So [C+ tea is good], as [P+0 it is warm].")])).loss.backward()
    assert model.markers.weight.grad.any(dim=1).all() and model.get_input_embeddings().weight.grad is None


def test_fine_tuning_takes_the_markers_from_a_checkpoint_that_has_them_in_its_encoder(start):
    parent, tokenizer = load_model(RELEASED)
    rows = parent.get_input_embeddings().weight[tokenizer.convert_tokens_to_ids(["[ROOT]", "[EDU]"])]
    assert torch.equal(start(init_from=str(RELEASED))[0].markers.weight, rows)


def test_a_run_that_began_with_the_markers_in_its_encoder_resumes_so(start):
    (model, tokenizer), (begun, _) = start(resumed=RELEASED), load_model(RELEASED)
    assert model.state_dict().keys() == begun.state_dict().keys() and "[EDU]" in tokenizer.get_vocab()
    assert model.get_input_embeddings().weight.shape == begun.get_input_embeddings().weight.shape

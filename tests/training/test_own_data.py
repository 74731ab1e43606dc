"""Training on other labels, links and starting points than AAEC's."""

import json

import pytest
import torch

import claimgraph
from claimgraph.checkpoints.models import load_model
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.model_code.scheme import Scheme
from claimgraph.training.data import training_data
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train
from claimgraph.training.starting_model import starting_model
from claimgraph.training.tasks import make_task
from support import ROOT, SAMPLES, graph, structure, untrained

PARENT = ROOT / "tests" / "frozen" / "parser-v1"
UNTIL_LEARNT = {"num_train_epochs": 80, "eval_strategy": "no", "save_strategy": "no", "head_learning_rate": 1e-2}


def review(*links):
    """Two paragraphs with labels of their own."""
    essay = graph("I say [M buy the bike], and [M sell the car].\nWell, [M it is fast], and [M it is cheap].", "review")
    for component, name in zip(essay["components"], ["Advice", "Advice", "Fact", "Fact"], strict=True):
        component["type"] = name
    return essay | {"relations": [{"source": a, "target": b, "type": name} for a, b, name in links]}


@pytest.mark.parametrize(
    ("essay", "expected"),
    [(review((2, 0, "why"), (3, 1, "but")), "forest"), (review((2, 0, "why"), (2, 1, "but"), (3, 0, "why")), "graph")],
)
def test_the_parser_learns_own_labels_and_links_across_paragraphs(tiny_recipe, tmp_path, essay, expected):
    assert train(load_recipe(tiny_recipe, UNTIL_LEARNT), ([essay], [essay]))["protocol"] == "graph"
    parser = claimgraph.load(tmp_path / "run", backend="torch")
    assert parser._scheme.structure == expected
    assert structure(parser(essay["text"])) == structure(essay)


def test_edu_ap_learns_and_leaves_its_segmenter_as_it_was(tiny_recipe, tiny_encoder, tmp_path):
    segmenter, essay = tmp_path / "segmenter", graph("So [C- tea costs a lot], as [P+0 it comes from far].")
    model, tokenizer = untrained("claimgraph-segmenter", tiny_encoder("roberta"))
    model.start_head.bias.data.fill_(9)  # every word is an EDU, so each component needs Append
    for part in (model, tokenizer):
        part.save_pretrained(segmenter)
    settings = {"model_type": "claimgraph-edu-ap", "segmenter": str(segmenter), "head_learning_rate": 1e-3}
    train(load_recipe(tiny_recipe, UNTIL_LEARNT | settings), ([essay], [essay]))
    for decoding in ("valid", "paper"):
        assert structure(claimgraph.load(tmp_path / "run", decoding=decoding)(essay["text"])) == structure(essay)
    inside, original = load_model(tmp_path / "run")[0].segmenter.state_dict(), load_model(segmenter)[0].state_dict()
    assert all(torch.equal(inside[name], weights) for name, weights in original.items())


def test_init_from_keeps_the_weights_of_the_labels_that_stay(tiny_recipe):
    recipe = load_recipe(tiny_recipe, {"init_from": str(PARENT), "max_link_distance": 13})
    scheme = Scheme(["Premise", "Fact"], relation_types=["attacks"], links={"Premise": ["Fact"]})
    model, _ = starting_model(recipe, make_task(recipe, scheme), [get_corpus("cdcp")])
    parent, _ = load_model(PARENT)
    assert torch.equal(model.type_head.weight[0], parent.type_head.weight[2])
    assert not any(torch.equal(model.type_head.weight[1], row) for row in parent.type_head.weight)
    assert torch.equal(model.relation_head.weight[0], parent.relation_head.weight[1])
    assert torch.equal(model.distance.weight[1:-1], parent.distance.weight)
    assert torch.equal(model.tag_head.weight, parent.tag_head.weight)
    assert torch.equal(model.get_input_embeddings().weight, parent.get_input_embeddings().weight)


@pytest.mark.parametrize(("start", "corpora"), [({"init_from": "small"}, {"aaec", "essays"}), ({}, {"essays"})])
def test_only_a_fine_tuned_model_inherits_terms(tiny_recipe, start, corpora):
    recipe = load_recipe(tiny_recipe, start | {"model_type": "claimgraph-tagger"})
    model, _ = starting_model(recipe, make_task(recipe, Scheme(["Fact"])), [get_corpus(str(SAMPLES))])
    names = {entry["name"] for entry in model.config.trained_on}
    assert names >= corpora and ("aaec" in names) == ("aaec" in corpora)


def test_a_plain_folder_trains_and_is_evaluated(tiny_recipe, tmp_path, cli):
    trained = cli("train", tiny_recipe, "--corpus", SAMPLES / "train", "--max_train_documents", 5)
    assert trained.code == 0 and "2 training documents serve as one" in trained.err
    assert json.loads((tmp_path / "run" / "results.json").read_bytes())["training_documents"] == 5
    scores = json.loads(
        cli("evaluate", "-m", tmp_path / "run", "--corpus", SAMPLES / "train", "--json", "--backend", "torch").out
    )
    assert scores["documents"] == scores["valid_graphs"] == 18


def test_what_cannot_be_learnt_is_counted_by_cause(tiny_recipe, tmp_path, cli):
    odd = graph("[M Tea]\n\n[P+0 Good]. [C+ A.\nB]. [C+ c] [P+3 d] [P+3 e] [P+5 f].", "odd")
    odd["components"].append({"id": 7, "type": "Premise", "start": len(odd["text"]) - 2, "end": len(odd["text"])})
    odd["relations"].append({"source": 4, "target": 5, "type": "supports"})
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "train.json").write_text(json.dumps([odd, {"text": "", "components": []}]))
    (tmp_path / "corpus" / "dev.json").write_text(json.dumps(graph("[M Go]")))
    flags = ["--corpus", tmp_path / "corpus", "--structure", "forest", "--max_link_distance", 1]
    result = cli("train", tiny_recipe, *flags)
    assert result.code == 0
    assert (
        "6 gold annotations cannot be learnt (components in a title: 1; components that cross a paragraph break: 1; "
        "components that overlap another: 1; relations of such components: 1; "
        "relations longer than max_link_distance: 1; further relations from one component, in a forest: 1)"
    ) in " ".join(result.err.split())
    assert "1 training documents are empty" in result.err


def test_labels_that_differ_only_in_spelling_are_pointed_out(tiny_recipe, caplog):
    essay = review((2, 0, "why"), (3, 1, "Why. "))
    training_data(load_recipe(tiny_recipe), ([essay], [essay]))
    assert "'Why. ' and 'why' are learnt as two labels" in caplog.text


def test_fine_tuning_inherits_the_settings_that_the_recipe_does_not_name(tiny_recipe, tiny_encoder, tmp_path):
    settings = {"read_title": False, "min_component_words": 2, "thesis_bonus": 5, "structured_loss": True}
    settings |= {"rare_label_weight": 2, "max_link_distance": 5, "head_loss_weight": 0.25}
    for part in untrained("claimgraph-parser", tiny_encoder(), **settings, calibration={"component": [1, 2]}):
        part.save_pretrained(tmp_path / "parent")
    flags = {"init_from": str(tmp_path / "parent"), "min_component_words": 1, "max_train_documents": 2}
    for _ in range(2):  # the second time, it finds its own finished run
        train(load_recipe(tiny_recipe, flags))
    config = json.loads((tmp_path / "run" / "config.json").read_bytes())
    expected = settings | {"min_component_words": 1, "window": 64, "calibration": None}
    assert {name: config[name] for name in expected} == expected
    assert load_recipe(tmp_path / "run" / "recipe.yaml").thesis_bonus == 5

"""What goes into the bundled parsers besides AAEC: augmentation, a teacher's labels, and narrowing."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch

import claimgraph
from claimgraph import Graph
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import Example, element_labels
from claimgraph.training.augmentation import TrainingSet, without_thesis
from claimgraph.training.data import TrainingData, as_examples, training_examples
from claimgraph.training.labelling import with_probabilities, write_labelled
from claimgraph.training.narrowing import narrow
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train
from support import ESSAY, ROOT, SAMPLES, graph, sample_graphs, school_essay, school_parser, untrained

FROZEN = ROOT / "tests" / "frozen"


def augmented(markup, recipe, **settings):
    data = graph(markup)
    random.seed(0)
    return TrainingSet(
        [Example(Document.from_text(data["text"]), Graph.from_dict(data))], [], load_recipe(recipe, settings)
    )[0]


def test_dropping_the_thesis_cuts_its_sentences_and_keeps_the_other_components(tiny_recipe):
    example = augmented("Tea\n\nI say [M drink it].\nWell, [C+ it calms]. So [M do].", tiny_recipe, drop_thesis=1)
    words = [word.form for word in example.document.words]
    assert (" ".join(words), example.document.paragraphs) == ("Tea Well , it calms .", [range(1, 6)])
    assert example.gold_spans() == {1: range(3, 5)}


def test_misspelling_changes_forms_and_no_span(tiny_recipe):
    example = augmented("So [C+ water calms].", tiny_recipe, misspell=1)
    assert [word.form in ("So", "water", "calms", ".") for word in example.document.words] == [True, False, False, True]
    assert example.gold_spans() == {0: range(1, 3)}


def test_labelled_essays_join_each_epoch_and_pass_on_their_terms(tiny_recipe, tmp_path):
    write_labelled(str(SAMPLES), tmp_path / "labelled", FROZEN / "parser-v1")
    recipe = load_recipe(tiny_recipe, {"extra_corpus": str(tmp_path / "labelled"), "extra_per_epoch": 4})
    assert train(recipe)["training_documents"] == 18 + 4
    [_, extra] = json.loads((tmp_path / "run" / "config.json").read_bytes())["trained_on"]
    assert extra["credit"].endswith("model-labelled graphs")


def test_an_essay_in_which_the_teacher_finds_no_thesis_is_left_out_and_counted(tmp_path):
    (tmp_path / "texts").mkdir()
    rows = [Graph(id="essay", text=ESSAY), Graph(id="greeting", text="Hello.")]
    (tmp_path / "texts" / "train.jsonl").write_text("".join(json.dumps(row.to_dict()) + "\n" for row in rows))
    assert write_labelled(str(tmp_path / "texts"), tmp_path / "labelled", "small") == 1
    assert claimgraph.load_corpus(str(tmp_path / "labelled"))["train"]["id"][:] == ["essay"]


def test_a_teachers_probabilities_stay_with_their_words_and_their_types(
    cli, tiny_encoder, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("HOME", str(tmp_path))
    essay = school_essay("[Position Schools should start later.] [Claim Teenagers need more sleep.]", "essay")
    (tmp_path / "train.json").write_text(json.dumps([essay]))
    assert cli("label", tmp_path / "train.json", tmp_path / "labelled", "--model", "small").code == 0
    model, corpus = school_parser(tiny_encoder())[0], get_corpus("~/labelled")
    [untaught] = with_probabilities(as_examples([essay], model), corpus, SCHOOL_ELEMENTS[::-1])
    [example] = with_probabilities([untaught], corpus, SCHOOL_ELEMENTS)
    assert caplog.text.count("for 1 of 1 essays, so those teach only their labels") == 1
    cut = replace(example, document=without_thesis(example.document, example.graph))
    whole, rest = (element_labels(own, model.config.get_scheme(), model.config)["taught"] for own in (example, cut))
    assert untaught.taught is None and whole[1].argmax() == 1 + SCHOOL_ELEMENTS.index("Position")
    np.testing.assert_allclose(whole.sum(axis=1), model.config.teacher_weight, atol=1e-2)
    assert (rest == whole[5:]).all()


def test_narrowing_drops_the_neurons_that_others_stand_in_for(tiny_encoder, monkeypatch):
    monkeypatch.setattr("claimgraph.training.narrowing._DROPPED_AT_ONCE", 1)
    model, tokenizer = untrained("claimgraph-parser", tiny_encoder())
    [layer], ids = model.encoder.encoder.layer, torch.tensor([tokenizer("We should plant trees.")["input_ids"]])
    with torch.no_grad():
        layer.intermediate.dense.weight.normal_()[1::2] = layer.intermediate.dense.weight[::2]
        layer.output.dense.weight.normal_()
    before = model.encoder(ids).last_hidden_state
    narrow(model, tokenizer, as_examples(sample_graphs(), model), 16)
    assert layer.output.dense.weight.shape == (16, 16) and model.config.encoder_config.intermediate_size == 16
    torch.testing.assert_close(model.encoder(ids).last_hidden_state, before, atol=1e-2, rtol=0)


@pytest.mark.parametrize(("family", "width", "cause"), [("modernbert", 8, "BERT-like"), ("bert", 33, "is 32 wide")])
def test_narrowing_refuses_other_layers_and_a_greater_width(tiny_encoder, family, width, cause):
    with pytest.raises(claimgraph.ClaimgraphError, match=cause):
        narrow(*untrained("claimgraph-parser", tiny_encoder(family)), [], width)


def test_a_batch_of_essays_has_the_elements_scores_of_each_alone(tiny_encoder):
    model, tokenizer = school_parser(tiny_encoder())
    essays = [school_essay("[Lead Look up, now. Do.] [Position Plant trees.]"), school_essay("[Position Go. Go on.]")]

    def scores(rows):
        gold = claimgraph.DataCollator(model, tokenizer)(rows)["batch"]["gold"]["elements"]
        vectors = torch.cat([torch.linspace(0, 1, 16 * len(Document.from_text(row["text"]).words)) for row in rows])
        return model.elements(vectors.view(-1, 16), **gold["inputs"])["types"]

    torch.testing.assert_close(scores(essays), torch.cat([scores([essay]) for essay in essays]))


def test_essays_with_a_counterclaim_can_come_more_often(tiny_recipe, tiny_encoder):
    plain, rare = school_essay("[Position Go now.]", "plain"), school_essay("[Counterclaim Not yet.]", "rare")
    model, recipe = school_parser(tiny_encoder())[0], load_recipe(tiny_recipe, {"repeat_rare_essays": 2})
    scheme = model.config.get_scheme()
    data = TrainingData([*map(get_corpus, ["aaec", "persuade"])], scheme, [plain], [], {"persuade": [plain, rare]})
    extra = training_examples(data, recipe, model).extra
    assert [example.graph.id for example in extra] == ["plain", "rare", "rare", "rare"]

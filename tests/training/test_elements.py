"""Training the element head, alone and beside graphs."""

import json
from dataclasses import replace

import pytest
from safetensors.numpy import load_file, save_file

import claimgraph
from claimgraph import Graph
from claimgraph.model_code.account import contradictions
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.processing_document import Document
from claimgraph.training.augmentation import TrainingSet
from claimgraph.training.data import as_examples
from claimgraph.training.element_training import train_element_head
from claimgraph.training.labelling import write_labelled
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train
from support import ROOT, SAMPLES, graph, school_essay, school_parser, structure

PARENT = ROOT / "tests" / "frozen" / "parser-v1"
SCHOOL = school_essay(
    "[Lead Have you slept?] [Position We should start later.]\n"
    "[Counterclaim Some say that it costs a lot.] [Rebuttal But the buses are free.]"
)
FORUM = graph("I say that [M we should drink tea].\nWell, [C+ it is cheap], as [P+1 it is only water].", "forum")


def corpus(folder, *essays):
    folder.mkdir()
    for split in ("train", "validation"):
        (folder / f"{split}.json").write_text(json.dumps([e | {"id": f"{split}{n}"} for n, e in enumerate(essays)]))
    return str(folder)


def spans(elements):
    return [(element["type"], element["start"], element["end"]) for element in elements]


def test_one_recipe_learns_graphs_from_one_corpus_and_elements_from_others(tiny_recipe, tmp_path):
    closing = school_essay("[Position Cats are best.]\n[Concluding Statement So get a cat today.]")
    extra = [corpus(tmp_path / "school", SCHOOL), corpus(tmp_path / "closing", closing)]
    settings = {"num_train_epochs": 120, "eval_strategy": "no", "save_strategy": "no", "head_learning_rate": 3e-3}
    settings |= {"corpus": corpus(tmp_path / "forum", FORUM), "extra_corpus": extra, "extra_per_epoch": 2}
    train(load_recipe(tiny_recipe, settings))
    for backend in ("torch", "onnx"):
        parser = claimgraph.load(tmp_path / "run", backend=backend)
        for essay in (SCHOOL, closing):
            assert spans(parser(essay["text"]).to_dict()["elements"]) == spans(essay["elements"])
        # A graph teaches which words are a Position, but not where elements begin. So each head is asked alone.
        predict, document = parser._backend.predict, Document.from_text(FORUM["text"])
        graphs_alone = replace(predict, element_stage=None, scheme=replace(predict.scheme, element_types=[]))
        assert structure(graphs_alone([document])[0]) == structure(FORUM)
        found = predict.element_scores(document, *predict.read_words([document]))
        thesis = Graph.from_dict(FORUM).components[0]
        assert found.of_type("Position")[found.rows(thesis)].min() > 0.5
        assert not list(contradictions(parser(FORUM["text"])))
    trained_on = json.loads((tmp_path / "run" / "config.json").read_bytes())["trained_on"]
    assert [entry["name"] for entry in trained_on] == ["forum", "school", "closing"]
    assert str(tmp_path) not in (tmp_path / "run" / "README.md").read_text()


def test_the_element_head_learns_alone_and_no_other_weight_changes(tiny_encoder, tmp_path):
    for part in school_parser(tiny_encoder()):
        part.save_pretrained(tmp_path)
    before = load_file(tmp_path / "model.safetensors")
    train_element_head(tmp_path, [SCHOOL, FORUM, school_essay("Nothing is marked here.")], epochs=700)
    after = load_file(tmp_path / "model.safetensors")
    changed = {name for name in before if (before[name] != after[name]).any()}
    assert changed == {name for name in after if name.startswith("elements.")}
    assert spans(claimgraph.load(tmp_path)(SCHOOL["text"]).to_dict()["elements"]) == spans(SCHOOL["elements"])
    retrained = {name: 2 * own if name.startswith("encoder.") else own for name, own in after.items()}
    for weights, readings in ((after, 1), (retrained, 2)):
        save_file(weights, tmp_path / "model.safetensors")
        train_element_head(tmp_path, [SCHOOL], epochs=1)
        assert len(list((tmp_path / "word-vectors").iterdir())) == readings
    with pytest.raises(claimgraph.ClaimgraphError, match="has no element head"):
        train_element_head(PARENT, [SCHOOL])


@pytest.mark.parametrize(
    ("essay", "taught"), [(SCHOOL, {"elements"}), (graph("So [C+ tea]."), {"elements", "tag_head"})]
)
def test_an_essay_feeds_only_the_heads_that_it_has_labels_for(tiny_encoder, essay, taught):
    model, tokenizer = school_parser(tiny_encoder())
    model(**claimgraph.DataCollator(model, tokenizer)([essay])).loss.backward()
    reached = {name.split(".")[0] for name, weights in model.named_parameters() if weights.grad is not None}
    assert reached & {"elements", "tag_head"} == taught


def test_own_elements_fine_tune_a_checkpoint_and_are_validated(tiny_recipe, tmp_path, cli):
    own = corpus(tmp_path / "own", school_essay("[Hook Have you slept?] [Point We should start later.]"))
    result = cli("train", tiny_recipe, "--init_from", PARENT, "--corpus", own)
    assert result.code == 0 and "No corpus has graphs" in result.err and "element" in result.out + result.err
    scheme = json.loads((tmp_path / "run" / "config.json").read_bytes())["scheme"]
    assert (scheme["component_types"][0], scheme["element_types"]) == ("MajorClaim", ["Hook", "Point"])
    flags = ["--corpus", own, "--split", "train", "--json", "--backend", "torch"]
    scores = json.loads(cli("evaluate", "-m", tmp_path / "run", *flags).out)
    assert (scores["protocol"], scores["element"]["tp"] + scores["element"]["fn"]) == ("feedback-prize", 2)


def test_elements_alone_and_no_checkpoint_are_refused_with_the_remedy(tiny_recipe, tmp_path, cli):
    result = cli("train", tiny_recipe, "--corpus", corpus(tmp_path / "own", SCHOOL))
    assert result.code == 1 and "init_from: small" in result.err


def test_fine_tuning_on_graphs_alone_says_that_the_elements_go(tiny_recipe, tiny_encoder, tmp_path, cli):
    for part in school_parser(tiny_encoder()):
        part.save_pretrained(tmp_path / "parent")
    assert claimgraph.load(tmp_path / "parent", backend="torch")._scheme.element_types == SCHOOL_ELEMENTS
    result = cli("train", tiny_recipe, "--init_from", tmp_path / "parent", "--corpus", SAMPLES)
    assert "the new model will give none" in result.err
    assert "elements" not in claimgraph.load(tmp_path / "run", backend="torch")("Go.").to_dict()


def test_a_teacher_keeps_gold_elements_and_gives_graphs_that_agree_with_them(tmp_path):
    write_labelled(corpus(tmp_path / "school", SCHOOL), tmp_path / "labelled", "small")
    labelled = json.loads((tmp_path / "labelled" / "train.jsonl").read_bytes())
    assert spans(labelled["elements"]) == spans(SCHOOL["elements"])
    [thesis] = [item["text"] for item in labelled["components"] if item["type"] == "MajorClaim"]
    assert thesis in "We should start later."


def test_every_extra_essay_comes_once_before_any_comes_again(tiny_recipe, tiny_encoder):
    extra = as_examples([graph(f"[M Essay {n}]", str(n)) for n in range(10)], school_parser(tiny_encoder())[0])
    epochs, drawn = TrainingSet([], extra, load_recipe(tiny_recipe, {"extra_per_epoch": 4})), []
    for epoch in range(5):
        epochs.epoch.fill_(epoch)
        drawn += [epochs[index].graph.id for index in range(4)]
    assert len(set(drawn[:10])) == len(set(drawn[10:])) == 10 and drawn[:10] != drawn[10:]

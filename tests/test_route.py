"""The stock Hugging Face calls. tests/test_package.py runs this file again, on an installed wheel."""

import json
import pickle
from importlib import resources

import pytest
import torch
from transformers import AutoTokenizer, Trainer, TrainingArguments

import claimgraph
from claimgraph import ClaimgraphEduAp, ClaimgraphParser, ClaimgraphTagger, DataCollator
from support import ESSAY, ROOT, SAMPLES

FROZEN = ROOT / "tests" / "frozen"
TAGS = ["O", "B-MajorClaim", "I-MajorClaim", "B-Claim", "I-Claim", "B-Premise", "I-Premise"]

CALL = """
import torch
from transformers import AutoModel, AutoTokenizer

model = AutoModel.from_pretrained(folder, trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
inputs = tokenizer([text, "Ban cars."], return_tensors="pt", padding=True)
output = model(**inputs, labels=torch.zeros_like(inputs["input_ids"]))
assert inputs["input_ids"].shape[1] > 2 * model.config.window
assert output.logits.shape == (*inputs["input_ids"].shape, model.config.num_labels) and output.loss > 0
"""
CLASSIFY = """
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

model = AutoModelForTokenClassification.from_pretrained(folder, trust_remote_code=True)
inputs = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)("Ban cars.", return_tensors="pt")
model(**inputs, labels=inputs["attention_mask"]).loss.backward()
assert model.tag_head.weight.grad.any()
tag = pipeline("token-classification", model=folder, trust_remote_code=True, aggregation_strategy="first")
groups = tag(text, ignore_labels=[])
"""


@pytest.mark.parametrize(("name", "labels"), [("parser", TAGS), ("tagger", TAGS), ("edu-ap", ["O", "I"])])
def test_an_exported_model_takes_what_its_tokenizer_gives(tmp_path, cli, stranger, name, labels):
    assert cli("export", FROZEN / f"{name}-v1", tmp_path / name).code == 0
    assert stranger(CALL, "list(model.config.id2label.values())", folder=tmp_path / name, text=ESSAY) == labels


def test_the_tagger_is_a_token_classifier_that_reads_to_the_end(tmp_path, cli, stranger):
    limited = tmp_path / "limited"
    assert cli("export", FROZEN / "tagger-v1", limited).code == 0
    settings = json.loads((limited / "tokenizer_config.json").read_bytes())
    (limited / "tokenizer_config.json").write_text(json.dumps(settings | {"model_max_length": 64}))
    assert cli("export", limited, tmp_path / "out").code == 0
    result = "groups[-1]['end'], [group['entity_group'] for group in groups]"
    end, names = stranger(CLASSIFY, result, folder=str(tmp_path / "out"), text=ESSAY)
    assert end == len(ESSAY.rstrip()) and set(names) <= {"O", "MajorClaim", "Claim", "Premise"}


@pytest.mark.parametrize(
    ("model_class", "view", "measure"),
    [
        (ClaimgraphTagger, "bio", "word_bio"),
        (ClaimgraphEduAp, "edu", "unlabelled_relation_100"),
        (ClaimgraphParser, "document", "relation_100"),
    ],
)
def test_the_stock_trainer_trains_scores_and_saves(
    tmp_path, tiny_encoder, segmenter_folder, stranger, model_class, view, measure
):
    name, options = str(tiny_encoder()), {"segmenter": segmenter_folder} if view == "edu" else {}  # offline
    model, tokenizer = model_class.from_encoder(name, **options), AutoTokenizer.from_pretrained(name)
    corpus = claimgraph.load_corpus(SAMPLES, view, **options)
    trainer = Trainer(
        model,
        TrainingArguments(tmp_path, remove_unused_columns=False, max_steps=4, use_cpu=True),
        train_dataset=corpus["train"],
        eval_dataset=corpus["validation"],
        data_collator=pickle.loads(pickle.dumps(DataCollator(model, tokenizer))),
        compute_metrics=claimgraph.make_compute_metrics(model, tokenizer),
    )
    before = trainer.evaluate()
    trainer.train()
    after = trainer.evaluate()
    assert after["eval_loss"] < before["eval_loss"] and 0 <= after[f"eval_{measure}_f1"] <= 1

    saved = tmp_path / "checkpoint-4"
    expected = claimgraph.Parser(model.eval().predictor(tokenizer))(ESSAY)
    assert claimgraph.load(saved, backend="torch")(ESSAY) == expected
    logits = stranger(CALL, "output.logits[0].tolist()", folder=saved, text=ESSAY)
    torch.testing.assert_close(torch.tensor(logits), model(**tokenizer(ESSAY, return_tensors="pt")).logits[0])


def test_train_takes_a_recipe_keywords_and_a_corpus_in_memory(tmp_path, tiny_recipe, segmenter_folder):
    corpus = claimgraph.load_corpus(SAMPLES, "edu", segmenter=segmenter_folder)
    parser = claimgraph.train(tiny_recipe, corpus=corpus, model_type="claimgraph-tagger", output_dir=tmp_path / "mine")
    assert parser(ESSAY) == claimgraph.load(tmp_path / "mine")(ESSAY)
    results = json.loads((tmp_path / "mine" / "results.json").read_bytes())
    assert (results["training_documents"], results["validation_documents"]) == (18, 6)


def test_the_metric_takes_tags_graphs_and_rows(segmenter_folder):
    import evaluate

    metric = evaluate.load(str(resources.files("claimgraph.evaluate_metric")))
    scores = metric.compute(predictions=[["B-Claim", "I-Claim", "O"]], references=[["B-Claim", "I-Claim", "I-Claim"]])
    assert (scores["component_100"]["f1"], scores["component_50"]["f1"]) == (0, 1)
    rows = claimgraph.load_corpus(SAMPLES)["validation"]
    flat = metric.compute(predictions=[claimgraph.Graph.from_dict(row) for row in rows], references=rows, flat=True)
    assert flat["component_100_f1"] == 1 and set(flat.values()) == {1.0}
    for view, options, protocol in [("bio", {}, "shuffling"), ("edu", {"segmenter": segmenter_folder}, "edu-ap")]:
        rows = claimgraph.load_corpus(SAMPLES, view, **options)["validation"]
        scores = metric.compute(predictions=rows.to_list(), references=rows)
        assert (scores["protocol"], scores["span_100"]["f1"]) == (protocol, 1)

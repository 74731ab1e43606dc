import pytest
from datasets import Dataset
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

import claimgraph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.model_code.pipeline import ArgumentMiningPipeline
from support import ESSAY, sample_graphs, structure, untrained

TEXTS, PROMPTS = ["Ban cars, since they pollute.", "Plant trees, as they cool us."], ["Should we ban cars?", None]
TAG = """
from transformers import pipeline

tag = pipeline("token-classification", model=folder, trust_remote_code=True, aggregation_strategy="first")
"""


@pytest.fixture(scope="module")
def edu_ap(tiny_encoder):
    model, tokenizer = untrained("claimgraph-edu-ap", tiny_encoder())
    model.inside_head.bias.data += 10  # or its random heads may find nothing
    model.class_head.bias.data[1:] += 10
    return ArgumentMiningPipeline(model=model, tokenizer=tokenizer)


def test_it_takes_texts_as_a_data_set_holds_them(edu_ap):
    rows, expected = Dataset.from_dict({"text": TEXTS}), [edu_ap(text) for text in TEXTS]
    for texts in (rows["text"], rows, rows.to_pandas()["text"], tuple(TEXTS)):
        assert edu_ap(texts) == expected
    for texts in (KeyDataset(rows, "text"), rows.to_iterable_dataset()["text"], iter(TEXTS)):
        assert list(edu_ap(texts)) == expected
    assert edu_ap(rows.select([])["text"]) == []
    with pytest.raises(TypeError, match="got a DataFrame"):  # or it would parse the names of the columns
        edu_ap(rows.to_pandas(), prompt=PROMPTS[:1])


def test_each_row_may_have_its_prompt(edu_ap):
    rows = Dataset.from_dict({"text": TEXTS, "prompt": PROMPTS})
    expected = [edu_ap(text, prompt=prompt) for text, prompt in zip(TEXTS, PROMPTS, strict=True)]
    assert expected[0] != edu_ap(TEXTS[0]) and edu_ap(rows[0]) == expected[0]
    assert edu_ap(rows["text"], prompt=rows["prompt"]) == edu_ap(rows) == expected
    assert list(map(structure, edu_ap(rows, batch_size=2))) == list(map(structure, expected))
    with pytest.raises(ValueError, match="2 texts and 1 prompts"):
        edu_ap(TEXTS, prompt=PROMPTS[:1])


def test_decoding_is_chosen_for_a_call_or_a_pipeline(edu_ap, tiny_encoder, tmp_path):
    edu_ap.save_pretrained(tmp_path)
    expected = claimgraph.load(tmp_path, decoding="paper")(ESSAY).to_dict()
    own = ArgumentMiningPipeline(model=edu_ap.model, tokenizer=edu_ap.tokenizer, decoding="paper")
    assert edu_ap(ESSAY, decoding="paper") == own(ESSAY) == expected != edu_ap(ESSAY)
    with pytest.raises(ValueError, match="claimgraph-tagger has no decoding"):
        ArgumentMiningPipeline(*untrained("claimgraph-tagger", tiny_encoder()), decoding="paper")


def test_token_classification_scores_as_evaluate_does(tiny_recipe, tiny_encoder, tmp_path, stranger):
    """On RoBERTa's kind of tokenizer, where the stock pipeline joins each full stop to the word before it."""
    essays = sample_graphs()[:2]
    corpus = {"train": essays, "validation": [essays[0] | {"id": "again"}]}
    fields = {"num_train_epochs": 30, "eval_strategy": "no", "save_strategy": "no", "head_learning_rate": 1e-2}
    parser = claimgraph.train(
        tiny_recipe, model_type="claimgraph-tagger", encoder=tiny_encoder("roberta"), corpus=corpus, **fields
    )
    texts = [essay["text"] for essay in essays]
    found = stranger(TAG, "tag(texts, batch_size=2)", folder=str(tmp_path / "run"), texts=texts)
    graphs = [{"components": [group | {"type": group["entity_group"]} for group in groups]} for groups in found]
    ours, theirs = (Scorer("shuffling")(side, essays)["component_100"]["f1"] for side in (graphs, parser(texts)))
    assert ours == theirs > 0.5


def test_token_classification_gives_words_and_takes_them(tiny_encoder):
    model, tokenizer = untrained("claimgraph-tagger", tiny_encoder("roberta"))
    tag = pipeline("token-classification", model=model, tokenizer=tokenizer, pipeline_class=model.pipeline_class)
    words = tag(TEXTS[0], ignore_labels=[])
    assert [word["word"] for word in words] == ["Ban", "cars", ",", "since", "they", "pollute", "."]
    assert tag(Dataset.from_dict({"text": TEXTS})["text"])[0] == [word for word in words if word["entity"] != "O"]
    parsed = claimgraph.Parser(model.predictor(tokenizer))(TEXTS[0])
    assert Scorer("shuffling")([[word["entity"] for word in words]], [parsed])["component_100"]["f1"] == 1
    [given] = tag(["Ban", "e-bikes"], is_split_into_words=True, ignore_labels=[])
    assert [word["word"] for word in given] == ["Ban", "e-bikes"]

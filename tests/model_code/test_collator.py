import pytest
import torch
from torch.utils.data import DataLoader

from claimgraph import ClaimgraphTagger, DataCollator, load_corpus
from support import ESSAY, FAMILIES, SAMPLES, graph, untrained


@pytest.mark.parametrize(("kind", "view"), [("claimgraph-tagger", "bio"), ("claimgraph-edu-ap", "edu")])
def test_a_views_rows_give_the_loss_of_their_essay(tiny_encoder, kind, view):
    model, tokenizer = untrained(kind, tiny_encoder("roberta"))
    options = {"segmenter": f"{tiny_encoder('roberta')}-segmenter"} if view == "edu" else {}
    essay = load_corpus(SAMPLES)["train"][0]
    rows = [row for row in load_corpus(SAMPLES, view, **options)["train"] if row["essay_id"] == essay["id"]]
    collate = DataCollator(model, tokenizer)
    assert len(rows) > 1
    assert model(**collate(rows)).loss.item() == pytest.approx(model(**collate([essay])).loss.item(), rel=1e-4)


def test_a_spawned_worker_makes_the_same_batch(tiny_encoder):
    collate, rows = DataCollator(*untrained("claimgraph-edu-ap", tiny_encoder())), load_corpus(SAMPLES)["validation"]
    [batch] = DataLoader(rows.to_list(), 6, collate_fn=collate, num_workers=1, multiprocessing_context="spawn")
    torch.testing.assert_close(batch, collate(rows.to_list()))


@pytest.mark.parametrize("kind", ["claimgraph-parser", "claimgraph-tagger"])
def test_labels_and_logits_are_named_by_the_config(tiny_encoder, kind):
    model, tokenizer = untrained(kind, tiny_encoder())
    batch = DataCollator(model, tokenizer)([graph("So [C+ ban cars] as [P+0 noisy]."), graph("[M Yes].")])
    assert [[model.config.id2label.get(label) for label in row] for row in batch["labels"].tolist()] == [
        ["O", "B-Claim", "I-Claim", "O", "B-Premise", "O"],
        ["B-MajorClaim", "O", None, None, None, None],
    ]
    torch.testing.assert_close(model(**batch).logits.exp().sum(-1), torch.ones(2, 6))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_long_text_is_read_in_windows_that_keep_their_special_tokens(tiny_encoder, family):
    model, tokenizer = untrained("claimgraph-edu-ap", tiny_encoder(family))
    ids = tokenizer(ESSAY, return_tensors="pt")["input_ids"]
    first, last = torch.cat([ids[:, :63], ids[:, -1:]], 1), torch.cat([ids[:, :1], ids[:, -63:]], 1)
    logits = model(ids).logits
    torch.testing.assert_close(logits[:, :20], model(first).logits[:, :20])
    torch.testing.assert_close(logits[:, -20:], model(last).logits[:, -20:])


@pytest.mark.parametrize(
    ("kind", "settings", "row", "message"),
    [
        ("claimgraph-parser", {}, {"tokens": ["a"], "ner_tags": [0]}, "Use the document view"),
        ("claimgraph-edu-ap", {"context": "all"}, {"tokens": ["a"], "edus": []}, "Use the document view"),
        ("claimgraph-tagger", {}, {"tokens": ["a"], "ner_tags": [7]}, "its label 7 is none of O, B-MajorClaim"),
        ("claimgraph-tagger", {}, {"tokens": ["a"], "ner_tags": [0, 0]}, "1 tokens and 2 ner_tags"),
        ("claimgraph-tagger", {}, {"id": "x", "tokens": [], "ner_tags": []}, "row x .* has no word"),
        ("claimgraph-tagger", {}, {"labels": [0]}, "remove_unused_columns=False"),
        ("claimgraph-parser", {"scheme": {"component_types": ["Fact"]}}, graph("[M a]"), "MajorClaim is not in"),
    ],
)
def test_a_row_that_does_not_suit_the_model_is_refused(tiny_encoder, kind, settings, row, message):
    with pytest.raises(ValueError, match=message):
        DataCollator(*untrained(kind, tiny_encoder(), **settings))([row])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"window": 4}, "window is 4. Make it a whole number that is at least 16"),
        ({"level": "page"}, "one of sentence, paragraph, essay"),
        ({"dropout": 1.0}, "at least 0 and below 1"),
        ({"beta": 0.9}, "claimgraph-tagger has no setting beta"),
    ],
)
def test_a_wrong_setting_is_refused_at_once(tiny_encoder, settings, message):
    with pytest.raises(ValueError, match=message):
        ClaimgraphTagger.from_encoder(tiny_encoder(), **settings)

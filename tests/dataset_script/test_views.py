import json
import shutil

import pytest

from claimgraph import ClaimgraphError, load_corpus
from support import SAMPLES, graph


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "train").mkdir()
    essay = graph("Tea\n\n[M Drink tea]. It’s good.\nSo [C+ it calms. A lot] [P+1 always]", "tea")
    (tmp_path / "train" / "tea.json").write_text(json.dumps(essay))
    return tmp_path


def tagged(corpus, **options):
    split = load_corpus(corpus, "bio", **options)["train"]
    names = split.features["ner_tags"].feature.names
    return [" ".join(names[tag] for tag in row["ner_tags"]) for row in split]


def test_the_default_is_seven_labels_by_paragraph(corpus):
    assert tagged(corpus) == ["B-MajorClaim I-MajorClaim O O O O O O", "O B-Claim" + " I-Claim" * 4 + " B-Premise"]


def test_a_component_that_crosses_sentences_begins_anew_in_each(corpus, caplog):
    rows = [row.replace("-Argument", "") for row in tagged(corpus, labels=3, level="sentence")]
    assert rows == ["B I O", "O O O O O", "O B I I", "B I B"]
    assert "of 3 gold spans, 1 cross the end of a sentence, and are split there" in caplog.text


@pytest.mark.parametrize(
    ("markup", "level", "message"),
    [
        (
            "我认为[M 应该禁车]。" * 3,
            "paragraph",
            "3 begin or end inside a word.*Put spaces",
        ),
        ("[C+ Es gibt z. B. Lärm]. " * 3, "sentence", "3 cross the end of a sentence.*level above sentence"),
    ],
)
def test_a_view_that_would_move_many_spans_is_refused(tmp_path, markup, level, message):
    (tmp_path / "mine.json").write_text(json.dumps(graph(markup)))
    with pytest.raises(ClaimgraphError, match=f"the train split of .*, of 3 gold spans, {message}"):
        load_corpus(tmp_path, "bio", level=level)
    assert len(load_corpus(tmp_path, split="train")[0]["components"]) == 3


def test_a_split_is_asked_for_as_in_load_dataset():
    whole = load_corpus(SAMPLES, "bio")
    assert load_corpus(SAMPLES, "bio", split="validation").to_list() == whole["validation"].to_list()
    assert len(load_corpus(SAMPLES, split="train[:2]+validation")) == 8
    with pytest.raises(ClaimgraphError, match=r"no split 'test'\. Its splits are: train, validation"):
        load_corpus(SAMPLES, split="test")


@pytest.mark.parametrize("level", ["sentence", "paragraph", "essay"])
def test_each_level_holds_the_words_of_the_body_with_their_offsets(level):
    documents = {row["id"]: row for row in load_corpus(SAMPLES)["validation"]}
    seen = dict.fromkeys(documents, "")
    rows = load_corpus(SAMPLES, "bio", level=level)["validation"]
    for row in rows:
        assert [documents[row["essay_id"]]["text"][start:end] for start, end in row["offsets"]] == row["tokens"]
        seen[row["essay_id"]] += "".join(row["tokens"])
    assert seen == {name: "".join(row["text"].removeprefix(row["title"]).split()) for name, row in documents.items()}
    assert (len(rows) == len(documents)) == (level == "essay")


@pytest.mark.parametrize(
    ("view", "options"),
    [
        ("bio", {"labels": 5}),
        ("bio", {"level": "word"}),
        ("tree", {}),
        ("bio", {"label": 3}),
        ("document", {"level": "essay"}),
    ],
)
def test_a_wrong_view_or_option_lists_the_choices(corpus, view, options):
    with pytest.raises(ClaimgraphError, match="Choose"):
        load_corpus(corpus, view, **options)


def test_an_id_may_not_be_used_twice(corpus):
    shutil.copytree(corpus / "train", corpus / "test")
    with pytest.raises(ClaimgraphError, match="two essays with the id tea"):
        load_corpus(corpus)


def test_shuffling_adds_to_the_training_split_only():
    plain = load_corpus(SAMPLES, "bio", level="essay")
    shuffled = load_corpus(SAMPLES, "bio", level="essay", shuffling="open", shuffling_percent=50)
    assert (shuffled["train"][:18], len(shuffled["train"])) == (plain["train"][:], 27)
    assert shuffled["validation"][:] == plain["validation"][:]
    with pytest.raises(ClaimgraphError, match="one paragraph at a time"):
        load_corpus(SAMPLES, "bio", shuffling="open", shuffling_percent=50)

import json
import re

import pytest

from claimgraph import ClaimgraphError, load_corpus
from claimgraph.checkpoints import models
from support import ROOT, SAMPLES, graph, tiny_segmenter

ESSAY = graph("Tea\n\n[M Drink tea]; [C- it costs].\nSo [C+ it calms; it warms]; [P-2 or] [P+2 it does]; yes.", "tea")


def at_semicolons(text):
    return [match.end() for match in re.finditer(";", text)]


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "tea.json").write_text(json.dumps(ESSAY))
    return tmp_path


@pytest.mark.parametrize("segmenter", [at_semicolons, {"tea": at_semicolons(ESSAY["text"])}])
def test_a_row_holds_a_paragraphs_edus_tags_classes_edges_and_context(corpus, segmenter):
    rows = load_corpus(corpus, "edu", segmenter=segmenter)["train"]
    features = rows.features.to_dict()
    names = re.findall(r'"names": (\[.*?\])', json.dumps(features))
    assert list(map(json.loads, names)) == [
        ["O", "I"],
        ["NA", "MajorClaim", "Claim", "Premise"],
        ["Append", "Def", "For", "Agn", "Sup", "Att"],
    ]
    first, second = rows
    assert [tuple(edge.values()) for edge in first["edges"]] == [(0, 1, 1), (1, 2, 3)]
    assert [tuple(edu.values()) for edu in second["edus"]] == [(0, 4, 2), (4, 7, 2), (7, 11, 3), (11, 13, 0)]
    assert second["io_tags"] == [0, 1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0]  # "or" lost its EDU to the longer premise
    assert [tuple(edge.values()) for edge in second["edges"]] == [(2, 1, 0), (0, 2, 2), (2, 3, 4)]
    assert (second["prompt"], second["paragraphs_before"]) == ("Tea", ["Drink tea; it costs."])


@pytest.mark.parametrize(
    ("segmenter", "cause"),
    [
        ({}, "lack the essay tea"),
        ({"tea": [999]}, "no offset"),
        (ROOT / "tests/frozen/parser-v1", "is a claimgraph-parser"),
    ],
)
def test_wrong_boundaries_are_refused(corpus, segmenter, cause):
    with pytest.raises(ClaimgraphError, match=cause):
        load_corpus(corpus, "edu", segmenter=segmenter)


def test_segmentation_is_cached_for_each_segmenters_weights(tiny_encoder, tmp_path, monkeypatch):
    segmenter = tiny_segmenter(tiny_encoder(), tmp_path)
    before = load_corpus(SAMPLES, "edu", segmenter=segmenter)["train"]["edus"][:]
    with monkeypatch.context() as patch:
        patch.setattr(models, "load_predictor", None)
        assert load_corpus(SAMPLES / "train", "edu", segmenter=segmenter)["train"]["edus"][:] == before
    tiny_segmenter(tiny_encoder("roberta"), segmenter)
    assert load_corpus(SAMPLES, "edu", segmenter=segmenter)["train"]["edus"][:] != before

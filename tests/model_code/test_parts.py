import pytest

import claimgraph
from claimgraph.model_code.decoding_parts import parts_of
from claimgraph.model_code.processing_document import Document
from support import ESSAY, school_parser

LAYOUTS = [ESSAY, " ".join(ESSAY.split()), "word " * 300]


@pytest.fixture(autouse=True)
def short_parts(monkeypatch):
    monkeypatch.setattr("claimgraph.model_code.decoding_parts.MAX_WORDS", 70)


@pytest.mark.parametrize("text", LAYOUTS)
def test_the_parts_are_bounded_and_hold_every_word_once(text):
    document = Document.from_text(text)
    parts = parts_of(document)
    assert max(len(part.body) for part in parts) <= 70
    assert [word for part in parts for paragraph in part.paragraphs for word in paragraph] == list(document.body)
    if "." in text:
        assert {document.words[part.body[-1]].form for part in parts} == {"."}


@pytest.mark.parametrize("text", LAYOUTS)
def test_a_long_text_gives_one_valid_graph_of_what_its_parts_give(tiny_encoder, text):
    model, tokenizer = school_parser(tiny_encoder())
    predict = model.predictor(tokenizer)
    short, whole = claimgraph.Parser(predict)(["Ban cars.", text])
    own = predict(parts_of(Document.from_text(text)))
    assert short.text == "Ban cars." and predict.scheme.problems(whole) == []
    assert [c.start for c in whole.components] == [c.start for graph in own for c in graph.components] != []
    assert len(whole.relations) == sum(len(graph.relations) for graph in own)

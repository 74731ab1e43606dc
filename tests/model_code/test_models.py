from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph import ClaimgraphError, Parser
from support import ESSAY, sample_graphs, structure, untrained

MODELS = {
    "parser": ("claimgraph-parser", {}),
    "edu-ap": ("claimgraph-edu-ap", {"context": "all"}),
    "segmenter": ("claimgraph-segmenter", {}),
    **{f"{level} tagger": ("claimgraph-tagger", {"level": level}) for level in ("sentence", "paragraph", "essay")},
}


@pytest.fixture(scope="module", params=MODELS)
def parser(request, tiny_encoder):
    model_type, options = MODELS[request.param]
    model, tokenizer = untrained(model_type, tiny_encoder(), **options)
    return Parser(model.predictor(tokenizer))


@settings(max_examples=40)
@given(st.text(st.characters()) | st.text("ab C.\n\u200b", max_size=200))
def test_any_text_gives_a_valid_graph(parser, text):
    parsed = parser(text)
    assert parsed.text == text
    assert parser._scheme.problems(parsed) == []


def test_empty_text_gives_an_empty_graph(parser):
    assert [parsed.components for parsed in parser(["", " \n"])] == [(), ()]
    assert parser([]) == []


def test_a_block_of_many_windows_is_read_to_its_end(parser):
    text = " ".join(ESSAY.split() * 3)
    parsed = parser(text)
    assert parsed.components[-1].end > len(text) - 60
    assert parser._scheme.problems(parsed) == []


def test_a_graph_does_not_depend_on_the_other_texts(parser):
    texts = [ESSAY, "", "Ban cars now", *(essay["text"] for essay in sample_graphs()[:3])]
    assert [structure(parsed) for parsed in parser(iter(texts))] == [structure(parser(text)) for text in texts]


def test_threads_share_a_parser_and_leave_torch_as_it_was(parser):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parser, [ESSAY] * 8)) == [parser(ESSAY)] * 8
    assert torch.backends.mkldnn.enabled


def test_given_spans_become_the_components(parser):
    essay = sample_graphs()[0]
    spans = [(component["start"], component["end"]) for component in essay["components"]]
    parsed = parser(essay["text"], spans=spans[::-1])
    assert [(component.start, component.end) for component in parsed.components] == spans
    assert parser._scheme.problems(parsed) == []
    assert parser([essay["text"], ESSAY], spans=[essay["components"], []]) == [parsed, parser(ESSAY, spans=[])]
    assert parser(essay["text"], spans=parsed.components) == parsed
    assert parser(ESSAY, spans=[]).components == ()


def test_given_spans_may_lie_in_the_title_or_cross_a_line(parser):
    parsed = parser("Ban cars\nThey are\nloud. Yes.", spans=[(0, 8), (9, 22)])
    assert [component.text for component in parsed.components] == ["Ban cars", "They are\nloud"]


@pytest.mark.parametrize("spans", [[(0, 99)], [(3, 4)], [(0, 5), (4, 8)], [(0.0, 3)], [5], [(5, 2)]])
def test_bad_spans_are_refused(parser, spans):
    with pytest.raises(ClaimgraphError, match="span"):
        parser("Ban cars now", spans=spans)


@pytest.mark.parametrize("texts", [b"Ban cars", {"text": "Ban cars"}, None, [None]])
def test_what_is_no_text_is_refused(parser, texts):
    with pytest.raises(TypeError, match="str"):
        parser(texts)

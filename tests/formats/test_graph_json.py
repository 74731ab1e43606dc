import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimgraph import ClaimgraphError, Graph
from claimgraph.formats.reading import read_annotations
from claimgraph.report.outputs import Output


@pytest.mark.parametrize("format", ["jsonl", "json"])
@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("\ud83d\u2028\x85\n")), min_size=1, max_size=3))
def test_any_text_is_read_back_as_written(tmp_path_factory, format, texts):
    path = tmp_path_factory.getbasetemp() / "graphs.json"
    graphs = [Graph(id="a", text=text) for text in texts]
    Output(format, path, is_batch=True).save(graphs)
    assert [Graph.from_dict(data) for data in read_annotations(path)] == graphs


@pytest.mark.parametrize(
    ("text", "message"), [('{"components": []}\n{"a": ', "line 2"), ('{"a": 1}', "line 1 is no graph")]
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(ClaimgraphError, match=f"a.jsonl.*{message}"):
        read_annotations(tmp_path / "a.jsonl")

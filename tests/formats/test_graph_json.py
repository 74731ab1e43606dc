import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimgraph import ClaimgraphError, Graph
from claimgraph.formats.reading import read_annotations
from claimgraph.formats.records import as_graph
from claimgraph.jobs.outputs import Output
from support import school_essay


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


SCHOOL = school_essay("[Position Ban cars.] [Claim They stink.] [Claim They kill.] [Evidence I smelt one.]")


def stored(targets, order=range(4), **more):
    elements = [SCHOOL["elements"][index] | {"target": target} for index, target in zip(order, targets, strict=True)]
    return SCHOOL | {"elements": elements, **more}


def test_convert_keeps_targets_verdicts_and_the_mark_of_a_correction(cli, tmp_path):
    record = stored([None, 0, 0, 1], verdicts={"thesis": "unsure"}, corrected=True)
    (tmp_path / "a.json").write_text(json.dumps(record))
    result = json.loads(cli("convert", tmp_path / "a.json", "-f", "json").out)
    assert [item["target"] for item in result["elements"]] == [None, 0, 0, 1]
    assert (result["verdicts"], result["corrected"]) == ({"thesis": "unsure"}, True)


def test_targets_follow_elements_that_are_sorted_or_dropped_and_are_gained_where_none_is_stored():
    def targets(record):
        return [element.target for element in as_graph(record, "a").elements]

    assert targets(stored([2, 3, 3, None], order=[3, 2, 1, 0])) == [None, 0, 0, 1]
    record = stored([None, 0, 0, 1])
    record["elements"][1] |= {"end": record["elements"][1]["start"], "text": None}
    assert targets(record) == [None, 0, 1]
    assert targets(SCHOOL) == [None, 0, 0, 2]


@pytest.mark.parametrize("target", [4, -1, 1, 3, "0", True, 0.5, [0]])
def test_a_bad_target_is_refused(target):
    with pytest.raises(ClaimgraphError, match=r"a\.json: element 1\b.* target"):
        as_graph(stored([None, target, 0, 2]), "a.json")


@pytest.mark.parametrize("verdicts", ["yes", {"thesis": "maybe"}, {"thesis": ["yes"]}])
def test_a_bad_verdict_is_refused(verdicts):
    with pytest.raises(ClaimgraphError, match="has the verdicts"):
        as_graph(SCHOOL | {"verdicts": verdicts}, "a.json")

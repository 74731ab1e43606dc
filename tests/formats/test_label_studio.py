import json

import pytest

from claimgraph import ClaimgraphError, Graph
from claimgraph.formats.reading import read_annotations
from support import graph

TEXT = "😀\r\nTea calms, as it\nis warm."
EXPECTED = Graph.from_dict(graph("😀\r\n[C+ Tea calms], as [P+0 it\nis warm].", "7")).to_dict()


def region(key, start, end, text, label):
    return {"id": key, "type": "labels", "value": {"start": start, "end": end, "text": text, "labels": [label]}}


def annotation(shift=0, label="Claim:For", more=(), **relation):
    link = {"type": "relation", "from_id": "p", "to_id": "c", "direction": "right", "labels": ["supports"], **relation}
    regions = [
        region("p", 17 + shift, 27 + shift, "it\\nis warm", "Premise"),
        region("c", 3 + shift, 12 + shift, "Tea calms", label),
    ]
    return {"result": [link, *regions, *more], "was_cancelled": False}


def task(*annotations):
    return {"id": 7, "data": {"essay": TEXT}, "annotations": list(annotations), "predictions": [{"result": []}]}


@pytest.fixture
def read(tmp_path):
    def read(*tasks):
        (tmp_path / "export.json").write_text(json.dumps(tasks))
        return read_annotations(tmp_path / "export.json")

    return read


@pytest.mark.parametrize(
    "version",
    [
        annotation(),
        annotation(shift=0.0),
        annotation(shift=1),  # in UTF-16 units
        annotation(shift=-1),  # with CRLF as one
        annotation(from_id="c", to_id="p", direction="left"),
        annotation(label="Claim", more=[{"id": "c", "type": "choices", "value": {"choices": ["For"]}}]),
    ],
)
def test_an_export_is_read(read, version):
    assert read(task(version)) == [EXPECTED]


def test_the_ground_truth_is_read_and_a_task_that_nobody_annotated_is_named(read, caplog):
    skipped = task({"result": [], "was_cancelled": True})
    assert read(skipped, task({**annotation(), "ground_truth": True}, {"result": []})) == [EXPECTED]
    assert "entry 1 has no annotation" in caplog.text


def test_results_of_another_kind_are_named(read, caplog):
    assert read(task(annotation(more=[{"type": "textarea"}]))) == [EXPECTED]
    assert "'textarea', which are not read" in caplog.text


def test_of_several_annotations_the_last_is_read_with_a_warning(read, caplog):
    assert read(task({"result": []}, annotation())) == [EXPECTED]
    assert "has 2 annotations" in caplog.text


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"id": 1, "text": TEXT, "label": [], "annotator": 1, "annotation_id": 2}, "JSON-MIN"),
        (task(annotation(shift=4)), ": the text from 21 to 31 is not"),
        (task(annotation(shift=0.5)), "the offset 17.5 is no whole number"),
        (task(annotation(more=[region("c", 3, 6, "Tea", "Premise")])), "two components have the same id"),
        (task(annotation(labels=[])), "a relation with no label"),
        (task(annotation(to_id="gone")), "lacks 'gone'"),
        ({**task(annotation()), "data": {"a": "", "b": ""}}, 'no "text" in its data'),
        ({**task(annotation()), "data": {"text": "/data/upload/9/ab-my tea.txt"}}, "only the address of an upload"),
        ({**task(annotation()), "data": {"text": "s3://class/tea.txt"}}, "only the address"),
        (
            task(annotation(to_id="e", more=[{**region("e", 3, 6, "Tea", "Lead"), "from_name": "element"}])),
            "an element",
        ),
        ({"data": 1, "annotations": 2}, "is no whole label-studio entry"),
    ],
)
def test_what_cannot_be_read_is_named(read, entry, message):
    with pytest.raises(ClaimgraphError, match=f"export.json.*{message}"):
        read(entry)

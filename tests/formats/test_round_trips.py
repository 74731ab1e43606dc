"""What is written is read back as the same graph, apart from the format's stated losses."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings

from any_graphs import batches
from claimgraph import Graph
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.formats.reading import read_annotations, read_graphs
from claimgraph.jobs.outputs import Output
from claimgraph.report.formats import FORMATS
from support import graph


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(format, graphs):
        path = tmp_path_factory.mktemp(format) / f"out{FORMATS[format].suffix or ''}"
        for note in Output(format, path, is_batch=True).save(graphs):
            note.log()
        return path

    return save


def without_scores(parsed, *parts):
    return replace(parsed, **{part: tuple(replace(x, score=None) for x in getattr(parsed, part)) for part in parts})


@pytest.mark.parametrize(
    ("format", "lost_scores"),
    [
        ("json", []),
        ("jsonl", []),
        ("label-studio", ["relations"]),
        ("mrp", ["components", "relations"]),
        ("brat", ["components", "relations"]),
    ],
)
@settings(max_examples=50)
@given(batches(scores=True))
def test_a_graph_survives(saved, format, lost_scores, graphs):
    assert list(read_graphs(saved(format, graphs))) == [without_scores(each, *lost_scores) for each in graphs]


def test_elements_survive_label_studio_whose_config_offers_them_all(saved):
    from label_studio_sdk.label_interface import LabelInterface

    elements = [{"type": "Position", "start": 0, "end": 9, "score": 0.5}, {"type": "Claim", "start": 11, "end": 22}]
    original = Graph.from_dict(graph("[M Drink tea].\n[C+ It calms] us.", "a") | {"elements": elements})
    path = saved("label-studio", [original])
    [task] = json.loads(path.read_bytes())
    interface = LabelInterface(path.with_name("out.config.xml").read_text())
    interface.validate()
    assert (
        interface.validate_prediction(task["predictions"][0]) and "Rebuttal" in interface.get_control("element").labels
    )
    path.write_text(
        json.dumps([{"data": task["data"], "annotations": [{"result": task["predictions"][0]["result"][::-1]}]}])
    )
    assert list(read_graphs(path)) == [original]


@settings(max_examples=50)
@given(batches(forest=True))
def test_conll_keeps_all_but_ids_and_spacing(saved, graphs):
    def unspaced(parsed):
        components = [(item.type, item.stance, "".join(item.text.split())) for item in parsed.components]
        return "".join(parsed.text.split()), components, parsed.relations

    assert list(map(unspaced, read_graphs(saved("conll", graphs)))) == list(map(unspaced, graphs))


def test_conll_is_as_eger_writes_it_and_scores_as_the_original(saved):
    original = Graph.from_dict(graph("[C+ Tea calms]: [P-0 hot]."))
    path = saved("conll", [original])
    assert (
        path.read_text()
        == "1\tTea\tB-Claim:For\n2\tcalms\tI-Claim:For\n3\t:\tO\n4\thot\tB-Premise:1:Attack\n5\t.\tO\n\n"
    )
    assert Scorer()(read_annotations(path), [original])["relation_100"]["f1"] == 1


def test_conll_says_what_it_left_out(saved, caplog):
    data = graph("[C+ a b] [C+ c] [P+0 d]", "x")
    data["relations"].append({"source": 2, "target": 1, "type": "attacks"})
    data["components"][1]["start"] = 2
    data["relations"].append({"source": 0, "target": 2, "type": "attacks"})
    saved("conll", [Graph.from_dict(data), Graph(id="y", text=" ")])
    assert all(part in caplog.text for part in ["component 1, which overlaps", "what component 0 has", "y: CoNLL"])


def test_the_published_conll_files_score_the_same_once_written_again(saved, corpus_folder):
    system, gold = sorted(corpus_folder("aaec-conll").glob("*.conll"), key=lambda path: "gold" in path.name)
    again = saved("conll", read_graphs(gold))
    assert (
        Scorer()(read_annotations(system), read_annotations(again))["relation_100"]
        == (Scorer()(read_annotations(system), read_annotations(gold))["relation_100"])
    )


def test_mrp_edges_run_from_the_claim_to_its_premise(saved):

    entry = json.loads(saved("mrp", [Graph.from_dict(graph("[M a] [C+ b] [P+1 c]"))]).read_text())
    assert [node["label"] for node in entry["nodes"]] == ["AAEC_MajorClaim", "AAEC_Claim:For", "AAEC_Premise"]
    assert (entry["edges"], entry["tops"]) == ([{"source": 1, "target": 2, "label": "AAEC_supports"}], [0, 1])


def test_ids_that_are_paths_or_differ_only_in_case_get_files_of_their_own(saved):
    folder = saved("brat", [Graph(id=name, text="a") for name in ["../a", "A", "a", "con", "x" * 300]])
    assert sorted(path.stem for path in folder.glob("*.ann")) == ["A", "_._a", "_con", "a (2)", "x" * 55]

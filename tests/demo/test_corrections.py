"""Corrections keep a graph valid, and their files are never lost."""

import html
import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph import ClaimgraphError, Graph
from claimgraph.demo.batches import Batch, OpenBatches
from claimgraph.demo.corrections import confirmed, corrected
from claimgraph.demo.saved_corrections import SavedCorrections
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.scheme import ESSAY_SCHEME
from claimgraph.report.html import framed_report
from claimgraph.report.marked_text import Label, labels
from support import ESSAY_FILE, graph, school_essay

SCHOOL = replace(ESSAY_SCHEME, element_types=SCHOOL_ELEMENTS)
MAP = graph(
    "Cars\nSo [M we ban cars]. Bikes are best.\n[C+ It is calm], as [P+1 buses are few]. [P+2 I counted them].\n"
    "[C+ It costs money].\nIn short, [M cars must go].",
    "Student A",
)
ELEMENTS = school_essay(
    "Cars\n[Position So we ban cars.] Bikes are best.\n[Claim It is calm,] [Evidence as buses are few. I counted them.]"
    "\n[Claim It costs money.]\n[Concluding Statement In short, cars must go.]"
)["elements"]
PLAIN = Graph.from_dict(MAP | {"components": [item | {"score": 0.9} for item in MAP["components"]]})
ESSAY = Graph.from_dict(PLAIN.to_dict() | {"elements": [item | {"score": 0.9} for item in ELEMENTS]})


def mark(essay, reading, words, name, stance=None, scheme=SCHOOL):
    start = essay.text.index(words)
    return corrected(essay, scheme, reading, start, start + len(words), name and Label(name, stance))


def texts(passages, name):
    return [passage.text for passage in passages if passage.type == name]


@pytest.mark.parametrize(("reading", "name"), [("elements", "Position"), ("graph", "MajorClaim")])
def test_a_new_thesis_replaces_the_old_in_both_readings_and_the_restatement_stays(reading, name):
    result = mark(ESSAY, reading, "Bikes are best.", name)
    assert texts(result.elements, "Position") == [result.summary()["thesis"]] == ["Bikes are best."]
    assert texts(result.components, "MajorClaim") == ["Bikes are best", "cars must go"]


def test_without_elements_a_new_thesis_replaces_the_one_that_the_report_quoted():
    result = mark(PLAIN, "graph", "Bikes are best", "MajorClaim", scheme=ESSAY_SCHEME)
    assert (texts(result.components, "MajorClaim"), result.elements) == (["Bikes are best", "cars must go"], ())


@pytest.mark.parametrize("reading", ["elements", "graph"])
def test_a_thesis_that_is_removed_leaves_both_readings(reading):
    result = mark(ESSAY, reading, "So we ban cars.", None)
    assert (texts(result.elements, "Position"), texts(result.components, "MajorClaim")) == ([], ["cars must go"])


def test_a_counterclaim_changes_the_facts_and_the_side_in_the_map():
    result = mark(ESSAY, "elements", "It costs money.", "Counterclaim")
    assert [essay.summary()["counter_argument_found"] for essay in (ESSAY, result)] == [False, True]
    assert [item.text for item in result.components if item.stance == "Against"] == ["It costs money"]


def test_part_of_a_word_marks_the_word_and_an_element_keeps_what_is_left_of_it():
    result = mark(ESSAY, "elements", "uses are fe", "Rebuttal")
    assert [(item.text, item.score) for item in result.elements[2:5]] == [
        ("as", 0.9),
        ("buses are few", None),
        ("I counted them.", 0.9),
    ]


def test_a_premise_whose_target_is_removed_gets_another_as_a_doubt():
    [link] = mark(ESSAY, "graph", "buses are few", None).relations
    assert (link.source, link.target, link.score) == (2, 1, 0)
    assert texts(mark(ESSAY, "graph", "It is calm", None).components, "Claim") == ["buses are few", "It costs money"]


@pytest.mark.parametrize(
    ("words", "name", "message"),
    [
        ("It costs money", "Premise", "needs a claim"),
        ("money.\nIn", "Premise", "within one paragraph"),
        ("\n", "Premise", "Choose some words"),
        ("money", "Warrant", "has no Warrant"),
    ],
)
def test_what_the_scheme_forbids_is_refused_with_the_reason(words, name, message):
    with pytest.raises(ClaimgraphError, match=message):
        mark(ESSAY, "graph", words, name)


CHOICES = [(reading, label) for reading, own in labels(SCHOOL).items() for label in [*own, None]]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(CHOICES), st.integers(0, len(ESSAY.text)), st.integers(1, 50)), max_size=8))
def test_any_corrections_leave_a_valid_graph_whose_readings_agree_on_the_thesis(edits):
    def meets(a, b):
        return a.start < b.end and b.start < a.end

    essay = ESSAY
    for (reading, label), start, length in edits:
        with suppress(ClaimgraphError):
            essay = corrected(essay, SCHOOL, reading, start, start + length, label)
        assert SCHOOL.problems(essay) == []
        theses = [item for item in essay.components if item.type == "MajorClaim"]
        homes = [item for item in essay.elements if item.type in ("Position", "Concluding Statement")]
        assert all(any(meets(thesis, home) for home in homes) for thesis in theses)
        assert all(any(meets(thesis, home) for thesis in theses) for home in homes if home.type == "Position")


def test_an_essay_finds_its_corrections_under_another_name_and_adds_to_them(tmp_path):
    first = replace(ESSAY, id="../Student A", meta={"Email": "a@example.org"})
    SavedCorrections(tmp_path).change(first, lambda essay: mark(essay, "elements", "Bikes are best.", "Lead"))
    later = SavedCorrections(tmp_path)
    later.change(replace(ESSAY, id="copy"), lambda essay: confirmed(essay, "elements"))
    [path] = tmp_path.iterdir()
    [saved] = later.find([ESSAY, Graph(text="Another.")], []).values()
    assert texts(saved.elements, "Lead") == ["Bikes are best."] and {item.score for item in saved.elements} == {None}
    assert "meta" not in json.loads(path.read_bytes())
    later.undo(ESSAY)
    with pytest.raises(ClaimgraphError, match="no change to undo"):
        later.undo(ESSAY)
    assert texts(later.find([ESSAY], [])[ESSAY.text].elements, "Lead") == ["Bikes are best."]


def test_parse_does_not_overwrite_a_correction_that_only_removed_passages(cli, tmp_path):
    SavedCorrections(tmp_path).change(ESSAY, lambda essay: replace(essay, relations=()))
    [path] = tmp_path.iterdir()
    assert "would be overwritten" in cli("parse", ESSAY_FILE, "-o", path).err
    assert cli("score", path, path).code == 0


def test_undoing_the_only_change_leaves_no_file(tmp_path):
    saved = SavedCorrections(tmp_path)
    saved.change(ESSAY, lambda essay: essay)
    saved.undo(ESSAY)
    assert list(tmp_path.iterdir()) == []


def test_on_a_space_one_visitors_corrections_reach_no_other(tmp_path):
    batches = OpenBatches(SCHOOL, tmp_path, None)
    mine, theirs = (batches.add(Batch([ESSAY])) for _ in range(2))
    mine.saved.change(ESSAY, lambda essay: confirmed(essay, "elements"))
    assert [opened.current()[0].graphs == [ESSAY] for opened in (mine, theirs)] == [False, True]


def test_a_model_with_no_elements_is_corrected_in_its_own_labels(tmp_path):
    batch, correcting = OpenBatches(ESSAY_SCHEME, tmp_path, None).add(Batch([PLAIN])).current()
    page = html.unescape(framed_report(batch.graphs, correcting=correcting))
    assert ">Claim against</button>" in page and "Counterclaim" not in page and 'data-reading="elements"' not in page

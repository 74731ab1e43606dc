"""`claimgraph learn`."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from corrected_class import corrected_class, essay_on, write_corrections
from hypothesis import given, settings
from hypothesis import strategies as st

import claimgraph
from claimgraph.learning.comparison import describe
from claimgraph.learning.essays import Reading
from claimgraph.learning.habits import fit_habits
from claimgraph.learning.run import _usable
from claimgraph.model_code.account import contradictions
from claimgraph.model_code.decoding_habits import UNMARKED, Change, Piece, changed
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.graph import Graph, TeacherNote
from claimgraph.model_code.processing_document import Document
from support import ROOT, school_essay


@pytest.fixture(scope="module")
def parser():
    return claimgraph.load()


@pytest.fixture(scope="module")
def graphs(parser):
    return corrected_class(parser)


def test_a_habit_reaches_other_essays_and_keeps_one_account(cli, parser, graphs, tmp_path):
    folder, new = write_corrections(graphs, tmp_path / "corrections"), tmp_path / "my model"
    result = cli("learn", folder, "-o", new)
    assert result.out.splitlines()[-1].endswith(f"better. To use it: claimgraph demo --model '{new}'")
    assert (result.code, result.err) == (0, "") and re.search(r"^Counterclaim .* \+\d", result.out, re.MULTILINE)
    assert json.loads((new / "comparison.json").read_bytes())["held_out"] == len(graphs)
    assert "non-commercial" in (new / "LICENSE").read_text() and (new / "decoding_habits.py").exists()
    assert "libraries" not in (new / "config.json").read_text()  # it opens a sentence of one essay

    learnt, text = claimgraph.load(new), essay_on("museums", 99)
    before, after = parser(text), learnt(text)
    assert before.verdicts["counter_argument"] == "no" and after.verdicts["counter_argument"] == "unsure"
    assert [own.text.split()[0] for own in after.elements if own.type == "Counterclaim"] == ["Yesterday"]
    assert not list(contradictions(after))
    spanish = "Creo que las escuelas deben empezar más tarde, porque los estudiantes no duermen lo que necesitan."
    assert learnt(spanish).verdicts == {"english": "no"}
    old, own = (json.loads(path.read_bytes()) for path in (parser._source._folder / "config.json", new / "config.json"))
    assert own["calibration"] == old["calibration"] | {"habits": own["calibration"]["habits"]}

    again = cli("learn", folder, "--model", new, "-o", tmp_path / "second")
    assert again.code == 0 and f"Keep using {new}" in again.out and not (tmp_path / "second").exists()


def test_a_gain_whose_interval_includes_zero_is_not_called_better():
    scores = {"Claim": {"old": 0.54, "new": 0.56, "difference": 0.02, "interval": [-0.02, 0.04]}}
    said = describe({"verdict": "better", "old": "small", "new": "new", "held_out": 30, "scores": scores})
    assert "could be chance. To try it" in said and "is better" not in said


def test_any_habits_give_one_account(parser):
    predict = parser._backend.predict
    document = Document.from_text((ROOT / "examples/school-essay.txt").read_text(encoding="utf-8"))
    [words], names = predict.read_words([document]), [UNMARKED, *SCHOOL_ELEMENTS]
    cues = sorted({cue for piece in Reading.of(predict, Graph(text=document.text)).pieces for cue in piece.cues})
    weights = st.dictionaries(st.sampled_from(cues), st.sampled_from(names).map(lambda name: {name: 9}), max_size=6)

    @settings(max_examples=60, deadline=None, derandomize=True)
    @given(st.lists(weights, min_size=1, max_size=2))
    def check(rounds):
        habits = [{"weights": own, "changes": [[old, new] for old in names for new in names]} for own in rounds]
        own = replace(predict.settings, calibration=predict.settings.calibration | {"habits": habits})
        graph = replace(predict, settings=own).parse(document, words)
        assert not list(contradictions(graph)) and all(element.score for element in graph.elements)
        assert sum(element.type == "Position" for element in graph.elements) <= 1
        assert all(a.end <= b.start for a, b in zip(graph.elements, graph.elements[1:], strict=False))

    check()


@pytest.mark.parametrize(
    ("words", "old", "new", "expected"),
    [
        (range(3, 6), "Claim", "Position", ["Ban cars. They stink.", "Ask anyone. Or sniff."]),
        (range(6, 9), "Evidence", "Position", ["Ban cars.", "They stink.", "Ask anyone. Or sniff."]),
        (range(6, 9), "Evidence", UNMARKED, ["Ban cars.", "They stink.", "Or sniff."]),
        (range(3, 6), "Claim", "Rebuttal", ["Ban cars.", "Ask anyone. Or sniff."]),
    ],
)
def test_a_changed_piece_joins_its_neighbour_and_breaks_no_rule(words, old, new, expected):
    graph = Graph.from_dict(school_essay("[Position Ban cars.] [Claim They stink.] [Evidence Ask anyone. Or sniff.]"))
    change = Change(Piece(words, old, [], np.zeros(8), np.zeros(8)), new, 0.9)
    assert [own.text for own in changed(Document.from_text(graph.text), list(graph.elements), [change])] == expected


def test_what_only_the_drafts_of_one_essay_show_is_no_habit(parser, graphs):
    drafts = [replace(graphs[0], text=graphs[0].text + " Thanks." * number) for number in range(1, 6)]
    golds, groups = _usable([*parser([graph.text for graph in graphs[1:]]), *drafts], "corrections")
    assert sorted(np.bincount(groups)) == [1] * (len(graphs) - 1) + [5]
    fitted = fit_habits([Reading.of(parser._backend.predict, gold) for gold in golds], groups, SCHOOL_ELEMENTS)
    assert fitted.habits["changes"] == [] and not any(fitted.held_out)


def test_learn_says_what_it_needs_and_writes_nothing(cli, graphs, tmp_path):
    def error(own, *flags):
        folder = write_corrections(own, tmp_path / str(len(list(tmp_path.iterdir()))))
        result = cli("learn", folder, "-o", tmp_path / "new", *flags)
        assert result.code and not (tmp_path / "new").exists()
        return result.err

    assert "too few essays to tell whether a new model is better: 2 " in error(graphs[:2])
    assert "To learn from graphs alone, fine-tune" in error([replace(own, elements=()) for own in graphs])
    assert "marks no elements" in error(graphs, "--model", ROOT / "tests/frozen/tagger-v1")
    hooks = [replace(own, elements=(replace(own.elements[0], type="Hook", target=None),)) for own in graphs]
    assert "marks Hook, which small lacks" in error(hooks)
    note = TeacherNote(start=0, end=1, note="Good.")
    assert "no corrections are left out: 12" in error(
        [replace(own, corrected=False, teacher_notes=(note,)) for own in graphs]
    )
    assert "does not exist" in cli("learn", tmp_path / "none", "-o", tmp_path / "new").err
    (tmp_path / "empty").mkdir()
    assert "is empty" in cli("learn", tmp_path / "empty", "-o", tmp_path / "new").err
    assert "only for corrections" in cli("learn", tmp_path / "0", "-o", tmp_path / "0" / "new").err

"""Corrections keep a graph valid, and their files are never lost."""

import io
import json
import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random

import pytest

from claimgraph import ClaimgraphError, Graph
from claimgraph.corrections.editing import confirmed, corrected, pointed
from claimgraph.corrections.notes import noted
from claimgraph.corrections.saved import SavedCorrections, current
from claimgraph.dataset_script.corpora.own import own_corpus
from claimgraph.demo.batches import OpenBatches, Results
from claimgraph.formats.records import as_graph
from claimgraph.ids import text_digest
from claimgraph.inputs.submission import Essay
from claimgraph.model_code.account import contradictions
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.graph import TeacherNote
from claimgraph.model_code.scheme import ESSAY_SCHEME
from claimgraph.report.html import Correcting, write_report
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
ESSAY = Essay.of_graph(Graph.from_dict(PLAIN.to_dict() | {"elements": [item | {"score": 0.9} for item in ELEMENTS]}))
ESSAY = replace(ESSAY, verdicts={"argument": "unsure", "thesis": "unsure", "counter_argument": "no", "answer": "no"})
OBJECTED = "It costs money."


def mark(essay, grain, words, name, stance=None, scheme=SCHOOL):
    start = essay.text.index(words)
    return corrected(essay, scheme, grain, start, start + len(words), name and Label(name, stance))


def texts(passages, name):
    return [passage.text for passage in passages if passage.type == name]


@pytest.mark.parametrize(("grain", "name"), [("elements", "Position"), ("graph", "MajorClaim")])
def test_a_new_thesis_replaces_the_old_in_both_grains_and_the_restatement_stays(grain, name):
    result = mark(ESSAY, grain, "Bikes are best.", name)
    assert texts(result.elements, "Position") == [result.summary()["thesis"]] == ["Bikes are best."]
    assert texts(result.components, "MajorClaim") == ["Bikes are best", "cars must go"]


def test_a_line_that_looks_like_a_heading_can_be_made_the_thesis():
    result = mark(ESSAY, "elements", "Cars", "Position")
    assert texts(result.components, "MajorClaim") == ["Cars", "cars must go"]


def test_without_elements_a_new_thesis_replaces_the_one_that_the_report_quoted():
    result = mark(PLAIN, "graph", "Bikes are best", "MajorClaim", scheme=ESSAY_SCHEME)
    assert (texts(result.components, "MajorClaim"), result.elements) == (["Bikes are best", "cars must go"], ())


def verdicts(essay):
    return [essay.summary()[f"{name}_verdict"] for name in ("thesis", "counter_argument", "answer")]


@pytest.mark.parametrize(
    ("essay", "grain", "scheme"),
    [(ESSAY, "elements", SCHOOL), (ESSAY, "graph", SCHOOL), (PLAIN, "graph", ESSAY_SCHEME)],
)
def test_removing_the_thesis_leaves_none(essay, grain, scheme):
    result = mark(essay, grain, "So we ban cars.", None, scheme=scheme)
    assert (texts(result.elements, "Position"), texts(result.components, "MajorClaim")) == ([], [])
    assert (result.summary()["thesis"], verdicts(result)[0]) == (None, "no")


@pytest.mark.parametrize("label", [("elements", OBJECTED, "Counterclaim"), ("graph", OBJECTED, "Claim", "Against")])
def test_a_counterclaim_in_either_grain_changes_the_other_and_settles_its_verdict(label):
    result = mark(ESSAY, *label)
    assert texts(result.elements, "Counterclaim") == [OBJECTED]
    assert [item.text for item in result.components if item.stance == "Against"] == ["It costs money"]
    assert verdicts(result) == ["unsure", "yes", "unsure"] and result.corrected


def test_an_answer_needs_a_counterclaim_attacks_it_and_goes_with_it():
    with pytest.raises(ClaimgraphError, match="answers a counterclaim that comes before it"):
        mark(ESSAY, "elements", "I counted them.", "Rebuttal")
    objected = mark(ESSAY, "elements", "It is calm,", "Counterclaim")
    answered = mark(objected, "elements", "as buses are few.", "Rebuttal")
    assert [link.type for link in answered.relations] == ["attacks", "supports"]
    assert verdicts(answered) == ["unsure", "yes", "yes"]
    result = mark(answered, "elements", "It is calm,", "Claim")
    assert (texts(result.elements, "Rebuttal"), verdicts(result)) == ([], ["unsure", "no", "no"])


def test_a_change_that_bears_on_no_verdict_settles_none_and_approval_settles_all():
    assert verdicts(mark(ESSAY, "elements", "Bikes are best.", "Lead")) == ["unsure", "no", "no"]
    assert verdicts(confirmed(ESSAY, SCHOOL, ["graph"])) == ["unsure", "no", "no"]
    assert verdicts(confirmed(replace(ESSAY, verdicts=None), SCHOOL, ["elements"])) == ["yes", "no", "no"]


def test_a_mark_in_a_text_that_the_model_left_alone_makes_it_an_argument():
    result = mark(Graph(text=ESSAY.text, verdicts={"argument": "no"}), "elements", "So we ban cars.", "Position")
    assert result.verdicts == {"argument": "yes", "thesis": "yes", "counter_argument": "unsure", "answer": "unsure"}


def test_a_corrected_target_leads_the_graph_and_outlives_other_corrections():
    def target(essay):
        return essay.elements[next(item.target for item in essay.elements if item.text == "as buses are few.")].text

    essay = mark(ESSAY, "elements", "I counted them.", "Claim")
    source, claim = map(ESSAY.text.index, ["as buses", "I counted"])
    result = pointed(essay, SCHOOL, source, claim)
    assert (target(essay), target(result)) == ("It is calm,", "I counted them.")
    assert [result.components[link.target].text for link in result.relations] == ["I counted them"]
    assert target(result := mark(result, "elements", "Bikes are best.", "Lead")) == "I counted them."
    assert target(mark(result, "elements", "I counted them.", None)) == "It is calm,"
    with pytest.raises(ClaimgraphError, match="cannot point at"):
        pointed(essay, SCHOOL, claim, source)


def test_part_of_a_word_marks_the_word_and_an_element_keeps_what_is_left_of_it():
    result = mark(ESSAY, "elements", "uses are fe", "Claim")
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


CHOICES = [(grain, label) for grain, own in labels(SCHOOL).items() for label in [*own, None]]


@pytest.mark.parametrize("seed", range(4))
def test_any_corrections_leave_a_valid_graph_and_one_account(seed):
    random, done = Random(seed), 0
    for _ in range(25):
        essay = random.choice([ESSAY, ESSAY, Graph(text=ESSAY.text, verdicts={"argument": "no"})])
        for _ in range(12):
            passages = [*essay.elements, *essay.components]
            start = random.randrange(len(essay.text))
            spans = [
                (start, start + random.randint(1, 50)),
                *((own.start, own.end) for own in random.sample(passages, min(1, len(passages)))),
            ]
            grain, label = random.choice(CHOICES)
            with suppress(ClaimgraphError):
                if (action := random.random()) < 0.05:
                    essay = confirmed(essay, SCHOOL, [grain])
                elif action < 0.3 and essay.elements:
                    essay = pointed(essay, SCHOOL, *(own.start for own in random.choices(essay.elements, k=2)))
                else:
                    essay = corrected(essay, SCHOOL, grain, *random.choice(spans), label)
                done += 1
            assert [*SCHOOL.problems(essay), *contradictions(essay)] == []
        assert Essay.of_graph(as_graph(essay.to_dict(), "essay")) == Essay.of_graph(essay)
    assert done > 150


def lead(essay):
    return mark(essay, "elements", "Bikes are best.", "Lead")


def approve(essay):
    return confirmed(essay, SCHOOL, ["elements"])


def save(saved, batch, edit, index=0):
    return saved.change(batch[index], saved.places(batch)[index], edit)


def shown(saved, batch):
    return list(map(current, batch, saved.places(batch)))


def leads(saved, batch):
    return [bool(texts(essay.elements, "Lead")) for essay in shown(saved, batch)]


def test_a_renamed_file_finds_its_corrections_and_adds_to_them_under_its_own_name(tmp_path):
    save(SavedCorrections(tmp_path), [replace(ESSAY, id="../Student A", meta={"Email": "a@example.org"})], lead)
    [path] = tmp_path.iterdir()
    first, later, renamed = path.read_bytes(), SavedCorrections(tmp_path), [replace(ESSAY, id="copy")]
    assert b"example.org" not in first and leads(later, renamed) == [True]
    save(later, renamed, approve)
    [essay] = shown(later, renamed)
    assert texts(essay.elements, "Lead") and {item.score for item in essay.elements} == {None}
    assert path.read_bytes() == first
    assert leads(later, [replace(ESSAY, id="third")]) == [False]  # two saved essays have that text


def test_a_student_keeps_the_latest_corrections_and_notes_through_each_new_download_of_a_form(tmp_path):
    def download(number):
        return [replace(ESSAY, id=f"form ({number})-{own}", columns={"Name": f"Student {own}"}) for own in "AB"]

    save(saved := SavedCorrections(tmp_path), download(1), lambda essay: noted(essay, 0, 4, "Why?"))
    os.utime(next(tmp_path.iterdir()), (0, 0))
    save(saved, download(2), lead)
    assert leads(saved, download(3)) == [True, False]
    assert [bool(essay.teacher_notes) for essay in shown(saved, download(3))] == [True, False]


@pytest.mark.parametrize("other", [{"id": "Student B"}, {"id": "student a"}, {"student": "Student B"}])
def test_two_students_with_the_same_text_keep_their_own_corrections(tmp_path, other):
    saved, batch = SavedCorrections(tmp_path), [ESSAY, replace(ESSAY, **other)]
    save(saved, batch, lead, 1)
    assert leads(saved, batch) == [False, True]
    save(saved, batch, approve)
    assert leads(saved, batch) == [False, True] and [essay.corrected for essay in shown(saved, batch)] == [True, True]


def test_a_stored_files_name_has_no_combining_mark(tmp_path):
    save(SavedCorrections(tmp_path), [replace(ESSAY, id="राहुल")], lead)
    assert [path.name.partition("-")[0] for path in tmp_path.iterdir()] == ["र_ह_ल"]


def test_undo_takes_back_neither_another_pages_change_nor_an_edit_by_hand(tmp_path):
    saved = SavedCorrections(tmp_path)
    mine, theirs = save(saved, [ESSAY], approve), save(saved, [ESSAY], approve)
    [place] = saved.places([ESSAY])
    for receipt, message in [(mine, "changed since"), (None, "no change")]:
        with pytest.raises(ClaimgraphError, match=message):
            saved.undo(place, receipt)
    saved.undo(place, theirs)
    content = place.own.read_bytes()
    place.own.write_bytes(content.replace(b'"For"', b'"Against"'))
    with pytest.raises(ClaimgraphError, match="changed since"):
        saved.undo(place, mine)
    place.own.write_bytes(content)
    saved.undo(place, mine)
    assert list(tmp_path.iterdir()) == []


def test_a_correction_that_the_release_saved_opens_and_takes_more(tmp_path):
    """The release stored no targets or verdicts, and kept the conclusion's major claim when the thesis was removed."""
    essay = replace(ESSAY, id="007", columns={"Name": "Student A"})
    stem, elements = f"007-{text_digest(essay.text)}", [item | {"score": 0.9} for item in ELEMENTS[1:]]
    elements[2] |= {"type": "Counterclaim", "score": None}
    record = MAP | {
        "schema": 1,
        "id": stem,
        "components": MAP["components"][1:],
        "elements": elements,
        "corrected": True,
    }
    (tmp_path / f"{stem}.json").write_text(json.dumps(record))
    saved, batch = SavedCorrections(tmp_path), [essay, replace(ESSAY, id="008")]
    assert [verdicts(own) for own in shown(saved, batch)] == [["no", "yes", "unsure"], verdicts(ESSAY)]
    save(saved, batch, lead)
    result = shown(saved, batch)[0]
    assert texts(result.elements, "Counterclaim") == [OBJECTED] and list(contradictions(result)) == []


def test_parse_does_not_overwrite_a_correction_that_only_removed_passages(cli, tmp_path):
    save(SavedCorrections(tmp_path), [ESSAY], lambda essay: replace(essay, relations=()))
    [path] = tmp_path.iterdir()
    assert "may hold work of yours" in cli("parse", ESSAY_FILE, "-o", path).err
    assert cli("score", path, path).code == 0


def test_on_a_space_one_visitors_corrections_reach_no_other(tmp_path):
    batches = OpenBatches(tmp_path, None)
    mine, theirs = (batches.add(Results([ESSAY])) for _ in range(2))
    save(mine.saved, [ESSAY], approve)
    assert [opened.current().graphs == [ESSAY] for opened in (mine, theirs)] == [False, True]


def test_a_model_with_no_elements_is_corrected_in_its_own_labels():
    write_report([PLAIN], stream := io.StringIO(), indexed=False, correcting=Correcting(ESSAY_SCHEME))
    page = stream.getvalue()
    assert ">Claim against</button>" in page and ">Counterclaim<" not in page and 'data-grain="elements"' not in page


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_corrections_are_for_their_owner_alone(tmp_path):
    save(saved := SavedCorrections(tmp_path / "new"), [ESSAY], approve)
    assert [path.stat().st_mode & 0o777 for path in (saved.folder, *saved.folder.iterdir())] == [0o700, 0o600]


def test_a_note_corrects_nothing_follows_its_students_renamed_file_and_reaches_no_other_student(tmp_path):
    saved = SavedCorrections(tmp_path)

    def opened(name, student):
        essay = Essay(id=name, text="We ban cars. It is calm.", student=student)
        return essay, saved.places([essay])[0]

    saved.change(*opened("essay", "Student A"), lambda own: noted(own, 4, 9, " Why, A? "))
    shown = current(*opened("renamed", "Student A"))
    assert (shown.teacher_notes, shown.corrected) == ((TeacherNote(start=3, end=11, note="Why, A?"),), False)
    assert not current(*opened("essay", "Student B")).teacher_notes
    (tmp_path / "checked.json").write_text(json.dumps(graph("[M Ban cars].", "checked")))
    assert [own.graph.id for own in own_corpus(tmp_path).read(tmp_path)["train"]] == ["checked"]
    remove = partial(noted, start=0, end=0, note="", replaces=shown.teacher_notes[0])
    saved.change(*opened("essay", "Student A"), remove)
    shown = current(*opened("essay", "Student A"))
    assert (shown.teacher_notes, shown.corrected) == ((), False)
    with pytest.raises(ClaimgraphError, match="That note has changed"):
        saved.change(*opened("essay", "Student A"), remove)

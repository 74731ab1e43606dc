"""Text that the student did not touch keeps its account, and only the student's changes are listed."""

import re
from dataclasses import replace
from random import Random

import pytest

import claimgraph
from claimgraph import Component, Graph, compare
from claimgraph.corrections.editing import confirmed, corrected
from claimgraph.drafts.describing import Description
from claimgraph.model_code.account import contradictions
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.scheme import ESSAY_SCHEME
from claimgraph.report.marked_text import Label
from support import ESSAY, graph, sample_graphs, school_essay

SCHOOL = replace(ESSAY_SCHEME, element_types=SCHOOL_ELEMENTS)
THESIS = "[Position Our town should close the square to cars.]"
AIR = "[Claim The air would be cleaner.] [Evidence Doctors count fewer asthma attacks near quiet streets.]"
SHOPS = "[Claim Shops would gain customers.]"
OBJECTION = "[Counterclaim Some say that deliveries would become impossible.]"
ANSWER = "[Rebuttal Yet vans could still come before nine each morning.]"
END = "[Concluding Statement For these reasons the council must act.]"


def parsed(*paragraphs, **verdicts):
    """As a model would give it, which is sure of what it marks and of what it does not."""
    data = school_essay("\n".join(paragraphs))
    types = {element["type"] for element in data["elements"]}
    asked = {"thesis": "Position", "counter_argument": "Counterclaim", "answer": "Rebuttal"}
    sure = {"argument": "yes"} | {question: "yes" if name in types else "no" for question, name in asked.items()}
    elements = [element | {"score": 0.9} for element in data["elements"]]
    components = [element | {"id": 0, "type": "MajorClaim"} for element in elements if element["type"] == "Position"]
    return Graph.from_dict(data | {"elements": elements, "components": components, "verdicts": sure | verdicts})


def said(old, new):
    changes = compare(old, new)
    assert list(contradictions(changes.new)) == []
    return [finding.words for finding in Description(changes).findings]


def label_of(essay, words):
    return next((element.type for element in essay.elements if words in element.text), None)


def marked(essay, words, name):
    start = essay.text.index(words)
    return corrected(essay, SCHOOL, "elements", start, start + len(words), name and Label(name, None))


OLD = parsed(THESIS, AIR, SHOPS, END)


def test_another_reading_of_the_same_words_is_no_change():
    noisy = parsed(THESIS, AIR.replace("Evidence", "Counterclaim"), SHOPS.replace("Claim", "Evidence"), END)
    changes = compare(OLD, noisy)
    assert (changes.new, changes.elements) == (OLD, ())


def test_a_light_edit_gains_no_claim_whatever_the_model_now_says():
    new = parsed(THESIS, AIR.replace("[Evidence Doctors", "[Claim First, doctors"), SHOPS, END)
    assert said(OLD, new) == ["Evidence for the first claim reworded"]


@pytest.mark.parametrize(
    ("paragraphs", "expected"),
    [
        ([THESIS.replace("should", "really must"), AIR, SHOPS, END], ["Thesis reworded"]),
        (["[Position Ban all traffic downtown!]", AIR, SHOPS, END], ["Thesis reworded"]),
        (
            [THESIS, AIR, SHOPS + " [Evidence Sales rose by a fifth in Ghent.]", END],
            ["Evidence added to the second claim"],
        ),
        ([THESIS, AIR[:-1] + " My cousin threw her inhaler away.]", SHOPS, END], ["Evidence added to the first claim"]),
        ([THESIS, AIR, SHOPS, END[:-1] + " I hope that it votes soon.]"], ["Conclusion extended"]),
        ([THESIS, AIR, END], ["Second claim of the old draft removed"]),
        (
            [THESIS, AIR, SHOPS, f"{OBJECTION} {ANSWER}", END],
            ["Counterclaim added", "Rebuttal added to the counterclaim"],
        ),
        ([THESIS, SHOPS, AIR, END], []),
        (
            [THESIS, AIR, SHOPS.replace("Shops ", "Shops,] [Claim which now close one by one,] [Claim "), END],
            ["Second claim extended"],
        ),
        ([THESIS, AIR.replace("attacks", "attacks,"), SHOPS, END], []),
    ],
)
def test_what_the_student_did_is_said(paragraphs, expected):
    assert said(OLD, parsed(*paragraphs)) == expected


def test_an_answer_in_a_new_clause_is_gained():
    old = parsed(THESIS, AIR, OBJECTION, END)
    new = parsed(THESIS, AIR, f"{OBJECTION[:-2]},] {ANSWER.replace('Yet', 'yet')}", END)
    assert said(old, new) == ["Counterclaim is now answered"]
    assert Description(compare(old, new)).gains == {"thesis": "kept", "counter_argument": "kept", "answer": "gained"}
    assert Description(compare(new, old)).gains["answer"] == "lost"


def test_a_gain_is_no_surer_than_the_verdicts():
    new = parsed(THESIS, AIR, SHOPS, OBJECTION, END, counter_argument="unsure")
    description = Description(compare(OLD, new))
    assert description.gains["counter_argument"] == "may have gained" and description.findings[0].is_unsure


def test_a_counterclaim_that_a_new_rebuttal_forces_is_not_the_students_change():
    old = parsed(THESIS, AIR, OBJECTION.replace("Counterclaim", "Claim"), END)
    changes = compare(old, parsed(THESIS, AIR, f"{OBJECTION} {ANSWER}", END))
    assert [(own.change, own.type) for own in changes.elements] == [("added", "Rebuttal")]
    assert label_of(changes.new, "Some say") == "Counterclaim" and not list(contradictions(changes.new))
    assert Description(changes).gains["counter_argument"] == "unsure" and Description(changes).remark


def test_a_rebuttal_that_loses_its_counterclaim_is_not_listed_as_removed():
    old = parsed(THESIS, AIR, f"{OBJECTION} {ANSWER}", END)
    assert said(old, parsed(THESIS, AIR, ANSWER.replace("Rebuttal", "Claim"), END)) == [
        "Counterclaim of the old draft removed"
    ]


def test_a_teachers_corrections_carry_over_and_outrank_the_model():
    old = marked(marked(OLD, "Shops would gain customers.", "Position"), "The air would be cleaner.", None)
    new = compare(old, parsed("[Position Ban all traffic downtown!]", AIR, SHOPS, END)).new
    assert [(own.text, own.score) for own in new.elements if own.type == "Position"] == [
        ("Shops would gain customers.", None)
    ]
    assert label_of(new, "The air") is None and new.corrected and new.verdicts["thesis"] == "yes"


def test_a_correction_of_the_new_draft_outranks_the_old_account_and_is_no_change():
    changes = compare(OLD, marked(OLD, "Shops would gain customers.", "Counterclaim"))
    assert (label_of(changes.new, "Shops"), changes.elements) == ("Counterclaim", ())
    assert [changes.new.verdicts[name] for name in ("counter_argument", "answer")] == ["yes", "unsure"]


def test_a_correction_that_both_drafts_have_keeps_the_links_to_it():
    data = graph("Cars\nSo [M we ban cars].\n[C+ They are loud], as [P+1 we hear them], and [P+2 windows shake].")
    scored = [own if own["id"] == 2 else own | {"score": 0.9} for own in data["components"]]
    essay = Graph.from_dict(data | {"components": scored, "corrected": True})
    assert compare(essay, essay).new == essay


def test_targets_stay_with_untouched_text_and_follow_what_moved():
    evidence = AIR.partition("] ")[2]
    unbroken = compare(OLD, parsed(THESIS, AIR.replace("] [", "]\n[") + f" {SHOPS}", END)).new
    moved = compare(
        OLD,
        parsed(THESIS, AIR.removesuffix(evidence), f"{SHOPS} {END}", "[Claim Bikes are cheap to run.] " + evidence),
    ).new
    targets = [
        next(own.elements[e.target].text for e in own.elements if e.type == "Evidence") for own in (unbroken, moved)
    ]
    assert targets == ["The air would be cleaner.", "Bikes are cheap to run."]


def test_a_new_denial_becomes_part_of_the_statement():
    old = Graph.from_dict(
        graph("Cars\nI think that [M we should ban cars]. [C+ They are loud], as [P+1 we hear them].")
    )
    new = compare(old, Graph(text=old.text.replace("I think", "I do not think"))).new
    assert [own.text for own in new.components] == [
        "I do not think that we should ban cars",
        "They are loud",
        "we hear them",
    ]
    assert new.relations == old.relations


def test_a_text_with_no_argument_gains_one_only_by_new_words():
    story = Graph(text=OLD.text, verdicts={"argument": "no"}, _sought_elements=True)
    assert compare(story, parsed(THESIS, AIR, SHOPS.replace("gain", "win"), END)).new.elements == ()
    assert said(story, parsed(THESIS, AIR, SHOPS, OBJECTION, END)) == ["Counterclaim added"]


def test_a_graph_of_another_scheme_keeps_its_links():
    data = graph("[C+ Rents rose]. [P+0 Flats are few]. [P+0 Wages fell].")
    old = Graph.from_dict(data | {"components": [own | {"type": "fact", "stance": None} for own in data["components"]]})
    added = Component(id=0, type="policy", start=0, end=17, text="Build more houses", score=0.8)
    new = compare(old, Graph(text=f"Build more houses. {old.text}", components=(added,))).new
    assert [own.type for own in new.components] == ["policy", "fact", "fact", "fact"]
    assert [(link.source, link.target) for link in new.relations] == [(2, 1), (3, 1)]


def revised(text, others, random):
    """With a few sentences cut, copied in, moved, joined, negated or set in a new paragraph."""
    parts = re.split(r"(?<=[.!?]\s)", text)
    for _ in range(random.randint(1, 5)):
        at, other = random.randrange(len(parts)), random.choice(re.split(r"(?<=[.!?]\s)", random.choice(others)))
        parts[at] = random.choice(
            [
                "",
                parts[at] + other,
                f"\n{parts[at]}",
                f"{parts[at][:-2]}, but {other}",
                f"I don't think that {parts[at]}",
                other,
            ]
        )
        parts.insert(random.randrange(len(parts)), parts.pop(random.randrange(len(parts))))
    return "".join(parts)


def words_of(element):
    return re.findall(r"\w+", element.text.casefold())


@pytest.mark.parametrize("seed", range(2))
def test_any_revision_gives_one_valid_account_and_lists_only_changed_words(seed):
    random, texts = Random(seed), [ESSAY, *(essay["text"] for essay in sample_graphs())]
    for _ in range(15):
        old = claimgraph.parse(random.choice(texts), always_mark=True)
        for element in random.sample(old.elements, min(len(old.elements), random.randint(0, 2))):
            name = random.choice([None, "Position", "Claim", "Counterclaim", "Evidence"])
            old = corrected(old, SCHOOL, "elements", element.start, element.end, name and Label(name, None))
        old = confirmed(old, SCHOOL, ["elements"]) if random.random() < 0.2 else old
        assert compare(old, old).new == old
        changes = compare(old, revised(old.text, texts, random))
        new = changes.new
        assert (list(contradictions(new)), SCHOOL.problems(new)) == ([], [])
        assert old.corrected or all(mark.score is not None for mark in [*new.elements, *new.components])
        for change in changes.elements:
            sides = [(old, change.old, "old"), (new, change.new, "new")]
            found = [(own.elements[index], side) for own, index, side in sides if index is not None]
            assert len(found) == 1 or words_of(found[0][0]) != words_of(found[1][0])
            assert any(
                start < element.end and element.start < end
                for element, side in found
                for passage in changes.passages
                for start, end in getattr(passage, side)
                if passage.change != "same"
            )

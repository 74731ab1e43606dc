import pytest

from claimgraph import Graph
from support import graph, school_essay

INTRODUCTION = "Cars\nWell, [M ban  cars], as [C+ it is safe].\n"
CONCLUSION = "\nSo, [C+ it is safe].\nYours,\nJo"


def summary(body):
    return Graph.from_dict(graph(INTRODUCTION + body + CONCLUSION, "a")).summary()


def test_a_summary_is_one_flat_row():
    row = summary("[C+ It is calm]. [P+2 Nobody honks].")
    assert {row.pop(name) for name in list(row) if name.endswith("_elements")} == {None}
    assert row == {
        "id": "a",
        "words": 19,
        "thesis": "ban cars",
        "components": 5,
        "claims": 3,
        "premises": 1,
        "claims_to_check": 0,
        "counter_argument_found": False,
        "answer_found": False,
        "unsure_components": None,
        "file": None,
        "problem": None,
        "name": "a",
        "argument_verdict": "yes",
        "thesis_verdict": "yes",
        "counter_argument_verdict": "no",
        "answer_verdict": "no",
        "corrected": False,
    }


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[C+ a].", (1, 0, 0)),
        ("[C- a].", (0, 1, 0)),
        ("[C- a] [P-2 b].", (0, 1, 1)),
        ("[C- a] [P+2 b] [P-3 c].", (0, 1, 1)),
        ("[C+ a] [P-2 b].", (1, 1, 0)),
        ("[C+ a] [P+2 b] [P-3 c] [P-4 d].", (0, 1, 1)),
        ("[P+3 a] [P-2 b].", (0, 0, 0)),
    ],
)
def test_claims_with_no_support_and_counter_arguments_are_found(body, expected):
    row = summary(body)
    assert (row["claims_to_check"], row["counter_argument_found"], row["answer_found"]) == expected


def test_the_surest_statement_is_the_thesis_and_low_scores_are_unsure():
    data = graph("[M a] [M b] [C+ c] [P+2 d] [P+2 e]")
    for item, score in zip(data["components"] + data["relations"], [0.4, 0.9, 0.9, 0.9, 0.9, 0.3, 0.8], strict=True):
        item["score"] = score
    row = Graph.from_dict(data).summary()
    assert (row["thesis"], row["unsure_components"]) == ("b", 2)
    data["components"][2]["score"] = 0.4  # the doubt moves from the link to its target
    assert Graph.from_dict(data).summary()["unsure_components"] == 2


def test_a_fact_that_the_graph_cannot_tell_is_none():
    tagged = {**graph("[M a] [C+ b] [P+1 c]"), "relations": []}
    row = Graph.from_dict(tagged).summary()
    assert (row["thesis"], row["claims"], row["counter_argument_found"]) == ("a", 1, None)
    tagged["components"][0]["type"] = "Evidence"
    row = Graph.from_dict(tagged).summary()
    assert (row["components"], row["claims"], row["claims_to_check"]) == (3, 1, None)


def test_a_scheme_of_ones_own_gives_the_same_facts_once_its_roles_are_declared():
    data = graph(INTRODUCTION + "[C+ a].\n[C- b] [P-3 c]." + CONCLUSION)
    expected = Graph.from_dict(data).summary()
    names = {"MajorClaim": "Verdict", "Claim": "Point", "Premise": "Fact", "For": "yes", "Against": "no"}
    for item in data["components"]:
        item |= {"type": names[item["type"]], "stance": names.get(item["stance"])}
    data["relations"][0]["type"] = "doubts"
    unknown = Graph.from_dict(data).summary()
    assert (unknown["thesis"], unknown["counter_argument_found"]) == (None, None)
    roles = {"thesis": "Verdict", "claim": "Point", "premise": "Fact", "supports": ["yes"], "opposes": ["no", "doubts"]}
    assert Graph.from_dict(data | {"roles": roles}).summary() == expected
    assert (expected["claims_to_check"], expected["answer_found"]) == (1, True)


def test_the_elements_are_the_better_evidence_and_are_counted():
    data = school_essay("[Position Ban cars.] [Claim They stink.] [Claim They kill.] [Counterclaim Some need them.]")
    for element, score in zip(data["elements"], [0.9, 0.8, 0.4, 0.6], strict=True):
        element["score"] = score
    row = Graph.from_dict(data).summary()
    assert (row["thesis"], row["counter_argument_found"], row["answer_found"]) == ("Ban cars.", True, False)
    assert (row["claim_elements"], row["evidence_elements"], row["unsure_elements"]) == (2, 0, 1)


def verdicts(score, stored=None):
    data = school_essay("[Position Ban cars.] [Counterclaim Some need them.]")
    elements = [item | {"score": score} for item in data["elements"]]
    row = Graph.from_dict(data | {"elements": elements, "verdicts": stored}).summary()
    return [row[f"{name}_verdict"] for name in ("argument", "thesis", "counter_argument", "answer")]


def test_a_persons_marks_are_sure_and_a_guess_is_sure_only_with_a_stored_verdict():
    assert verdicts(None) == ["yes", "yes", "yes", "no"]
    assert verdicts(0.99) == [None, "unsure", "unsure", "unsure"]
    stored = {"argument": "unsure", "thesis": "yes", "counter_argument": "unsure", "answer": "no"}
    assert verdicts(0.3, stored) == list(stored.values())


def test_a_stored_verdict_that_opposes_the_marks_is_not_believed():
    assert verdicts(0.9, {"thesis": "no", "counter_argument": "no", "answer": "yes"})[1:] == ["unsure"] * 3


def test_a_text_that_is_not_english_has_no_facts_and_one_with_no_argument_has_no_problem():
    row = Graph(text="Hola amigos.", verdicts={"english": "no"}).summary()
    assert {name for name in row if row[name] is not None} == {"words", "problem", "corrected"}
    row = Graph(text="Once upon a time.", verdicts={"argument": "no"}).summary()
    assert [row[name] for name in ("argument_verdict", "thesis_verdict", "thesis", "problem")] == [
        "no",
        "no",
        None,
        None,
    ]

import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from any_graphs import graphs
from claimgraph import Graph
from claimgraph.formats.labels import links_with_stances
from claimgraph.inputs.submission import Essay
from claimgraph.model_code.scheme import Roles
from claimgraph.report.tree import write_trees
from support import graph, school_essay


def printed(data):
    stream = io.StringIO()
    write_trees([Graph.from_dict(data)], stream)
    return [line.rstrip() for line in stream.getvalue().splitlines()]


def drawn(data):
    """The tree, without the verdicts below it."""
    heading, *lines = printed(data)
    return [heading, *(line for line in lines if "── " in line)]


def test_a_school_essay_is_one_tree_of_its_elements_above_its_verdicts():
    data = school_essay(
        "[Position Ban cars.]\n[Claim They stink.] [Evidence "
        + "So bad. " * 9
        + "]\n[Counterclaim It costs.] [Rebuttal Fines pay.]"
    )
    data["elements"] = [item | {"score": 0.8} for item in data["elements"]]
    data["components"] = graph("[M Ban cars]")["components"]
    assert printed(data | {"verdicts": {"thesis": "yes", "counter_argument": "yes", "answer": "unsure"}}) == [
        "essay",
        "└── Thesis: Ban cars.",
        "    ├── Claim: They stink.",
        "    │   └── Evidence: " + "So bad. " * 7 + "…",
        "    └── Counterclaim: It costs.",
        "        └── Rebuttal (unsure): Fines pay.",
        "Thesis found: yes",
        "Counter-argument: yes",
        "Answer to it: unsure",
    ]


@pytest.mark.parametrize(("question", "words"), [("argument", "No argument was found"), ("english", "not in English")])
def test_a_text_that_the_model_left_alone_has_the_reason_and_no_verdicts(question, words):
    _, line = printed(graph("Hola") | {"verdicts": {question: "no"}})
    assert words in line and "--always-mark" in line


def test_premises_hang_from_their_targets_and_claims_from_the_thesis():
    assert drawn(graph("No traffic\n[C- Costly] [P-0 Cheap] [P+1 Free] [M Ban  cars] [C+ Safe]", "cars")) == [
        "cars: No traffic",
        "└── Major claim: Ban cars",
        "    ├── Claim (against): Costly",
        "    │   └── Premise (attacks): Cheap",
        "    │       └── Premise (supports): Free",
        "    └── Claim (for): Safe",
    ]


def test_claims_are_shown_without_a_thesis():
    assert drawn(graph("[C+ Safe]")) == ["essay", "└── Claim (for): Safe"]


def test_an_empty_graph_says_so():
    assert drawn(graph("Hello")) == ["essay", "└── No argument was found."]


@pytest.mark.parametrize(
    ("known", "heading"),
    [
        ({"columns": {"Name": "Student A"}}, "Student A (cars)"),
        ({"file": "Student A_1_assignsubmission_file_/cars.txt"}, "Student A (cars)"),
        ({"file": "Student A/cars.txt"}, "Student A/cars.txt"),
    ],
)
def test_a_tree_says_whose_essay_it_is_and_that_it_is_blank_as_the_report_does(known, heading):
    write_trees([Essay(id="cars", text=" ", **known)], stream := io.StringIO())
    assert [line.rstrip() for line in stream.getvalue().splitlines()] == [heading, "└── The essay is blank."]


def test_markup_and_escapes_stay_text():
    text = "[red]a[/red] :smile: \x1b[2J"
    component = {"id": 0, "type": "MajorClaim", "start": 0, "end": len(text)}
    assert drawn({"text": text, "components": [component]})[1].endswith("[red]a[/red] :smile: \ufffd[2J")


def test_a_very_long_chain_is_shown_whole():
    lines = drawn(graph("[C+ c] " + " ".join(f"[P+{index} p{index}]" for index in range(1100))))
    assert len(lines) == 1102
    assert lines[-1].endswith("p1099 → p1098") and len(lines[-1]) < 100


def test_a_cycle_is_marked_where_it_closes():
    data = graph("[M a] [P+2 b] [P-1 c]")
    data["relations"].append({"source": 1, "target": 0, "type": "supports"})
    assert drawn(data) == [
        "essay",
        "└── Major claim: a",
        "    └── Premise #2 (supports): b",
        "        └── Premise (attacks): c",
        "            └── Premise #2 (supports): see above, which closes a cycle",
    ]


@given(st.integers(1, 7).flatmap(lambda n: st.tuples(st.just(n), st.lists(st.tuples(*[st.integers(0, n - 1)] * 2)))))
def test_any_graph_shows_each_component_once_and_every_link_and_marks_its_cycles(case):
    count, links = case
    data = graph(" ".join(f"[P+0 text{number}]" for number in range(count)))
    data["relations"] = [{"source": source, "target": target, "type": "supports"} for source, target in links]
    shown, found, above, has_mark = [], [], [], False
    for line in drawn(data)[1:]:
        depth, in_full = line.index("Premise") // 4 - 1, re.search(r"text(\d)", line)
        number = int(in_full[1]) if in_full else int(re.search(r"#(\d)", line)[1]) - 1
        assert ("cycle" in line) == (number in above[:depth])
        has_mark |= "cycle" in line
        shown += [number] if in_full else []
        found += [(number, above[depth - 1])] if depth else []
        above[depth:] = [number]
    assert sorted(shown) == list(range(count)) and sorted(found) == sorted(links)
    reach = set(links)
    for _ in range(count):
        reach |= {(a, d) for a, b in reach for c, d in reach if b == c}
    assert has_mark == any(a == b for a, b in reach)


@given(graphs())
def test_the_argument_map_of_any_graph_has_each_component_and_each_link_once(parsed):
    page = parsed._repr_html_()
    assert page.count("class=&quot;node ") == len(parsed.components)
    assert page.count("class=&quot;link") - len(parsed.components) == len(links_with_stances(parsed, Roles.of(parsed)))

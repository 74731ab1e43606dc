import io

from claimgraph import Graph
from claimgraph.report.tree import write_trees
from support import graph


def drawn(data):
    stream = io.StringIO()
    write_trees([Graph.from_dict(data)], stream)
    return [line.rstrip() for line in stream.getvalue().splitlines()]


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
    assert drawn(graph("Hello")) == ["essay", "└── no argument found"]


def test_markup_and_escapes_stay_text():
    text = "[red]a[/red] :smile: \x1b[2J"
    component = {"id": 0, "type": "MajorClaim", "start": 0, "end": len(text)}
    assert drawn({"text": text, "components": [component]})[1].endswith("[red]a[/red] :smile: \ufffd[2J")


def test_a_very_long_chain_is_shown_whole():
    lines = drawn(graph("[C+ c] " + " ".join(f"[P+{index} p{index}]" for index in range(1100))))
    assert len(lines) == 1102
    assert lines[-1].endswith("p1099 → p1098") and len(lines[-1]) < 100

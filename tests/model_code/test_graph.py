import pytest

from claimgraph import Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME
from support import graph

VALID = "[M Ban cars]. [C+ Streets get safer], since [P+1 fewer are hit]."


def test_a_graph_survives_its_dict():
    parsed = Graph.from_dict(graph(VALID, "essay"))
    assert list(parsed.to_dict()) == ["schema", "id", "text", "components", "relations"]
    assert list(parsed.to_dict()["components"][0]) == ["id", "type", "start", "end", "text", "stance", "score"]
    assert Graph.from_dict(parsed.to_dict()) == parsed
    assert ESSAY_SCHEME.problems(parsed) == []


def test_a_newer_schema_is_refused():
    with pytest.raises(ValueError, match="Upgrade"):
        Graph.from_dict({**graph(VALID), "schema": 2})


@pytest.mark.parametrize(
    ("markup", "problem"),
    [
        ("[M a] [P+0 b]", "not an allowed link"),
        ("[C+ a] [P+7 b]", "not an allowed link"),
        ("[P+1 a] [P+0 b]", "cycle"),
        ("[P+0 a]", "cycle"),
    ],
)
def test_forbidden_links_are_problems(markup, problem):
    assert problem in " ".join(ESSAY_SCHEME.problems(Graph.from_dict(graph(markup))))


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda data: data["relations"].clear(), "0 outgoing"),
        (lambda data: data["relations"].extend(data["relations"]), "2 outgoing"),
        (lambda data: data["components"][1].update(stance=None), "has the stance None"),
        (lambda data: data["components"][1].update(start=3), "overlaps"),
        (lambda data: data["components"][1].update(start=11), "does not quote"),
        (lambda data: data["components"][0].update(type="Thesis"), "unknown type"),
    ],
)
def test_broken_graphs_have_problems(change, problem):
    data = graph(VALID)
    change(data)
    assert problem in " ".join(ESSAY_SCHEME.problems(Graph.from_dict(data)))

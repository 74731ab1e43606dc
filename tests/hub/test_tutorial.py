import shlex

from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME
from stand_in_hub import READ_TOKEN
from stranger import code_blocks
from support import ROOT

TUTORIAL = ROOT / "docs" / "guides" / "tutorial.md"


def test_the_tutorial_runs_as_written(tmp_path, monkeypatch, hub, cli, stranger):
    for name in ("examples", "recipes"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    for command in code_blocks(TUTORIAL, "sh"):
        program, *arguments = shlex.split(command)
        result = cli(*arguments)
        assert (program, result.code) == ("claimgraph", 0), result.err
    assert "Major claim" in result.out

    [snippet] = code_blocks(TUTORIAL, "python")
    graph = Graph.from_dict(stranger(snippet, "graph", token=READ_TOKEN))
    assert {component.type for component in graph.components} == {"MajorClaim", "Claim", "Premise"}
    assert graph.relations and not ESSAY_SCHEME.problems(graph)

    assert hub.repos["model", "your-name/my-parser"].private
    card = hub.repos["model", "your-name/my-parser"].files["README.md"].decode()
    assert "non-commercial research only" in card and "| aaec |" in card and "init_from: small" in card
    assert "base_model: sentence-transformers/all-MiniLM-L6-v2" in card

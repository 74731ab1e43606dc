import shlex

import pytest

from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME
from stand_in_hub import READ_TOKEN
from stranger import code_blocks
from support import ROOT, run_python

TUTORIAL = ROOT / "docs" / "guides" / "tutorial.md"


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    for name in ("evaluate_metric", "examples", "recipes", "train.py"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)


def test_the_readmes_quick_start_runs_as_written(tmp_path, hub, cli, stranger):
    section = (ROOT / "README.md").read_text(encoding="utf-8").split("## With Hugging Face\n")[1].split("\n## ")[0]
    for line in code_blocks(section, "sh")[0].splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "accelerate":
            run_python("-m", "accelerate.commands.accelerate_cli", *arguments)
        else:
            assert (program, cli(*arguments).code) == ("claimgraph", 0)
    assert hub.repos["model", "your-name/mine"].private
    result = "type(model).__name__, scores['documents'], scores['component_100']['f1']"
    name, essays, f1 = stranger(code_blocks(section, "python")[0], result, cwd=tmp_path, token=READ_TOKEN)
    assert (name, essays) == ("ClaimgraphParser", 6) and f1 > 0.3


def test_the_tutorial_runs_as_written(hub, cli, stranger):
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

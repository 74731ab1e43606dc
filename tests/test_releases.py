"""What was written against a release, or stored with one, still works."""

import json
import shutil

import pytest

from claimgraph import Graph
from claimgraph.training.recipe import load_recipe
from support import ROOT
from surface import surface

RELEASE = ROOT / "tests" / "frozen" / "release-1"


def test_every_released_name_parameter_flag_and_field_is_still_there():
    assert set((RELEASE / "surface.txt").read_text().splitlines()) - set(surface()) == set()


@pytest.mark.parametrize("path", sorted((RELEASE / "recipes").iterdir()), ids=lambda path: path.stem)
def test_a_released_recipe_means_what_it_meant(path):
    meant = json.loads((RELEASE / "recipe-values.json").read_text())[path.stem]
    values = load_recipe(path).model_dump()
    assert {name: values[name] for name in meant} == meant


def test_a_released_graph_opens_whole():
    for path in RELEASE.parent.glob("*/expected-graph.json"):
        stored = json.loads(path.read_bytes())
        assert Graph.from_dict(stored).to_dict() == stored


def test_a_released_unfinished_job_is_parsed_again(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE / "job", tmp_path / "job"))
    result = cli("parse", "essays", "--model", RELEASE.parent / "parser-v1", "-o", "out.jsonl", "--resume")
    assert result.code == 0 and "parsed again from the start" in result.err
    lines = (tmp_path / "job" / "out.jsonl").read_text().splitlines(keepends=True)
    assert [json.loads(line)["id"] for line in lines] == ["first", "second"]

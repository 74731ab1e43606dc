"""The install for parsing alone, which `make test` puts into an environment of its own."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import claimgraph
from claimgraph.checkpoints.folders import find_checkpoint, read_config
from support import ESSAY_FILE, ROOT


@pytest.fixture
def light(tmp_path):
    if not (folder := os.environ.get("CLAIMGRAPH_LIGHT")):
        pytest.skip("set CLAIMGRAPH_LIGHT to an environment with the install for parsing alone, as `make test` does")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(program, *arguments):
        command = [(ROOT / folder / "bin" / program), *arguments]
        places = {"CLAIMGRAPH_CACHE": str(tmp_path / "cache")}
        return subprocess.run(command, cwd=tmp_path, env=environment | places, capture_output=True, text=True)

    return run


def test_its_requirements_are_among_the_packages():
    lines = (ROOT / "requirements-parse.txt").read_text().splitlines()[1:]
    assert set(lines) < set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])


def test_it_parses_as_the_full_install_does(light, tmp_path):
    result = light("claimgraph", "parse", ESSAY_FILE, "-o", "graph.json", "-o", "report.html", "-o", "summary.csv")
    assert result.returncode == 0, result.stderr
    found = claimgraph.Graph.from_dict(json.loads((tmp_path / "graph.json").read_bytes()))
    assert found.components == claimgraph.parse(ESSAY_FILE.read_text(encoding="utf-8")).components


def test_a_checkpoint_that_is_wider_than_small_needs_no_torch(light, tmp_path):
    """As are those that were made from the `small` of an earlier release."""
    folder = shutil.copytree(find_checkpoint("small"), tmp_path / "wider")
    config, weights = read_config(folder), load_file(folder / "model.safetensors")
    width = config["encoder_config"]["intermediate_size"]
    config["encoder_config"]["intermediate_size"] += 64
    for name in filter(lambda name: name.startswith("encoder."), weights):
        weights[name] = np.pad(weights[name], [(0, 64 * (size == width)) for size in weights[name].shape])
    (folder / "config.json").write_text(json.dumps(config))
    save_file(weights, folder / "model.safetensors")
    wider, plain = (light("claimgraph", "parse", ESSAY_FILE, "--model", model) for model in (folder, "small"))
    assert wider.returncode == 0 and wider.stdout == plain.stdout, wider.stderr


@pytest.mark.parametrize(
    "command",
    [
        ["claimgraph", "train", ROOT / "recipes" / "quickstart.yaml"],
        ["claimgraph", "export", "small", "out"],
        ["claimgraph", "parse", ESSAY_FILE, "--backend", "torch"],
        ["claimgraph", "parse", ESSAY_FILE, "--model", Path(__file__).parent / "frozen" / "parser-v1"],
        ["python", "-c", "import claimgraph; claimgraph.load_corpus"],
    ],
)
def test_what_it_lacks_says_what_to_install(light, command):
    result = light(*command)
    assert result.returncode == 1 and "Run `pip install .`" in result.stderr.splitlines()[-1]
    assert command[0] == "python" or "Traceback" not in result.stderr

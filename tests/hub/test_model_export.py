import json
import shutil

import pytest

from stranger import code_blocks
from support import ESSAY, ESSAY_FILE, ROOT, structure

FROZEN = ROOT / "tests" / "frozen" / "parser-v1"


def exported_graph(stranger, folder, text):
    [snippet] = code_blocks(folder / "README.md", "python")
    return stranger(snippet, "parse(text)", cwd=folder, text=text)


def test_the_bundled_model_gives_the_command_lines_graph_with_transformers_alone(tmp_path, cli, stranger):
    assert cli("export", "small", tmp_path / "small").code == 0
    expected = json.loads(cli("parse", ESSAY_FILE, "--format", "json", "--backend", "torch").out)
    assert exported_graph(stranger, tmp_path / "small", ESSAY) == expected | {"id": None}
    assert "non-commercial research only" in (tmp_path / "small" / "README.md").read_text()
    assert {path.suffix for path in (tmp_path / "small").iterdir()} == {".py", ".json", ".md", ".safetensors"}


def test_a_checkpoint_gains_a_card_and_this_releases_code_in_place_of_its_own(tmp_path, cli, stranger):
    old = shutil.copytree(FROZEN, tmp_path / "old")
    (old / "modeling_parser.py").write_text("raise SystemExit('the old code ran')")
    (tmp_path / "new").mkdir()
    assert cli("export", old, tmp_path / "new").code == 0
    expected = json.loads((FROZEN / "expected-graph.json").read_bytes())
    assert structure(exported_graph(stranger, tmp_path / "new", expected["text"])) == structure(expected)


@pytest.mark.parametrize("name", ["notes.txt", "."])
def test_nothing_is_overwritten(tmp_path, cli, name):
    (tmp_path / "notes.txt").write_text("mine")
    result = cli("export", FROZEN, tmp_path / name)
    assert result.code == 1 and "not an empty folder" in result.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_current_folder_is_not_replaced(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("export", FROZEN, ".")
    assert result.code == 1 and "is the current folder" in result.err


def test_a_failed_export_leaves_nothing_behind(tmp_path, cli):
    damaged = shutil.copytree(FROZEN, tmp_path / "damaged")
    (damaged / "model.safetensors").write_bytes(b"cut")
    result = cli("export", damaged, tmp_path / "out")
    assert result.code == 1 and "could not be loaded" in result.err
    assert list(tmp_path.iterdir()) == [damaged]

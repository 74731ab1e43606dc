import json
import shutil

import pytest

import claimgraph
from stand_in_hub import READ_TOKEN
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
    kinds = {path.suffix or path.name for path in (tmp_path / "small").iterdir()}
    assert kinds == {".py", ".json", ".md", ".safetensors", "LICENSE"}


def test_a_checkpoint_gains_a_card_and_this_releases_code_in_place_of_its_own(tmp_path, cli, stranger):
    old = shutil.copytree(FROZEN, tmp_path / "old")
    (old / "modeling_parser.py").write_text("raise SystemExit('the old code ran')")
    (tmp_path / "new").mkdir()
    assert cli("export", old, tmp_path / "new").code == 0
    expected = json.loads((FROZEN / "expected-graph.json").read_bytes())
    assert structure(exported_graph(stranger, tmp_path / "new", expected["text"])) == structure(expected)


@pytest.fixture
def released(tmp_path):
    """An export of the first release, whose model code has other file names than today's."""
    shutil.unpack_archive(FROZEN.parent / "release-1" / "export.zip", tmp_path / "released")
    shutil.copy(FROZEN / "model.safetensors", tmp_path / "released")
    return tmp_path / "released"


def code_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.py")}


def pushed_graph(stranger, hub, repo_id, text):
    [snippet] = code_blocks(hub.repos["model", repo_id].files["README.md"].decode(), "python")
    return stranger(snippet, "parse(text)", token=READ_TOKEN, text=text)


def test_a_released_export_is_pushed_whole_with_its_own_code(released, hub, cli, stranger):
    result = cli("push", released, "lab/released")
    assert result.code == 0 and "not pushed" not in result.err
    pushed = hub.repos["model", "lab/released"].files
    assert set(pushed) == {path.name for path in released.iterdir()} and code_in(released).items() <= pushed.items()
    expected = json.loads((FROZEN / "expected-graph.json").read_bytes())
    assert structure(pushed_graph(stranger, hub, "lab/released", expected["text"])) == structure(expected)


@pytest.mark.parametrize("command", ["export", "train"])
def test_what_is_made_from_a_released_export_has_todays_code_alone(
    released, tiny_recipe, tmp_path, hub, cli, stranger, command
):
    made = tmp_path / "made"
    arguments = (
        [released, made] if command == "export" else [tiny_recipe, "--init_from", released, "--output_dir", made]
    )
    assert cli(command, *arguments).code == 0
    assert code_in(made).items() <= code_in(ROOT / "model_code").items()
    assert not {"processing_batches.py", "processing_labels.py"} & set(code_in(made))  # only training needs them
    assert cli("push", made, f"lab/{command}").code == 0
    assert code_in(made).items() <= hub.repos["model", f"lab/{command}"].files.items()
    expected = claimgraph.load(made, backend="torch")(ESSAY).to_dict()
    assert exported_graph(stranger, made, ESSAY) == pushed_graph(stranger, hub, f"lab/{command}", ESSAY) == expected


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

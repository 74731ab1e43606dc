"""No command replaces one of its inputs, or writes predictions over a user's annotations."""

import json
import shutil
import subprocess
import sys

import openpyxl
import pytest

from claimgraph import ClaimgraphError
from support import ESSAY_FILE, ROOT, SAMPLES

MODEL = ROOT / "tests" / "frozen" / "parser-v1"
TINY = ["--model", MODEL]
GOLD = SAMPLES / "validation"
ANNOTATIONS = [
    ("json", "a.json"),
    ("jsonl", "a.jsonl"),
    ("conll", "a.conll"),
    ("conll", "a.dat"),
    ("mrp", "a.mrp"),
    ("label-studio", "a.json"),
    ("argdown", "a.argdown"),
    ("summary", "a.xlsx"),
]


@pytest.fixture
def refused(cli):
    def check(path, *arguments):
        before = path.read_bytes()
        result = cli(*arguments)
        assert result.code and path.read_bytes() == before
        assert str(path) in result.err or f"{path.parent} " in result.err

    return check


@pytest.mark.parametrize(("format", "name"), ANNOTATIONS)
def test_predictions_replace_earlier_predictions_and_never_annotations(cli, refused, tmp_path, format, name):
    path, predictions = tmp_path / name, tmp_path / "predictions.jsonl"
    parse = ["parse", ESSAY_FILE, *TINY, "-f", format, "-o", path]
    convert = ["convert", predictions, "-f", format, "-o", path]
    cli("parse", ESSAY_FILE, *TINY, "-o", predictions)
    for _ in range(2):
        assert cli("convert", GOLD, "-f", format, "-o", path).code == 0
    refused(path, *parse)
    refused(path, *convert)
    path.unlink()
    assert [cli(*command).code for command in (parse, parse, convert, convert, parse)] == [0] * 5


def test_predictions_that_were_corrected_in_place_are_kept(cli, refused, tmp_path):
    path = tmp_path / "a.json"
    cli("parse", ESSAY_FILE, *TINY, "-o", path)
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"relations": []}))
    refused(path, "parse", ESSAY_FILE, *TINY, "-o", path)


def test_a_gradebook_that_has_gained_marks_is_kept(cli, refused, tmp_path):
    path = tmp_path / "a.xlsx"
    cli("parse", ESSAY_FILE, *TINY, "-o", path)
    workbook = openpyxl.load_workbook(path)
    workbook.active["Z2"] = "B+"
    workbook.save(path)
    refused(path, "parse", ESSAY_FILE, *TINY, "-o", tmp_path / "a.html", "-o", path)
    assert not (tmp_path / "a.html").exists()


def test_without_the_cache_a_models_graphs_are_known_by_their_scores(cli, refused, tmp_path):
    path = tmp_path / "a.jsonl"
    cli("parse", ESSAY_FILE, *TINY, "-o", tmp_path / "b.jsonl")
    shutil.copy(tmp_path / "b.jsonl", path)
    assert cli("parse", ESSAY_FILE, *TINY, "-o", path).code == 0
    (tmp_path / "c.json").write_text('{"text": "Ban cars", "components": [{"type": "Claim" "start": 0}]}')
    refused(tmp_path / "c.json", "parse", ESSAY_FILE, *TINY, "-o", tmp_path / "c.json")


@pytest.mark.parametrize(("format", "name"), [("brat", ""), ("tree", "dark-skies.txt"), ("tree", "dark-skies.ann")])
def test_a_folder_of_brat_files_is_kept(cli, tmp_path, format, name):
    folder = shutil.copytree(GOLD, tmp_path / "gold")
    result = cli("parse", ESSAY_FILE, *TINY, "-f", format, "-o", folder / name)
    assert result.code == 2 and str(folder / name) in result.err
    assert all(path.read_bytes() == (GOLD / path.name).read_bytes() for path in folder.iterdir())


def test_parse_keeps_its_table_its_zip_and_its_model(refused, tmp_path):
    (tmp_path / "in").mkdir()
    table, model = tmp_path / "in" / "a.csv", shutil.copytree(MODEL, tmp_path / "model")
    table.write_text("text\nBan all the cars.")
    archive = tmp_path / shutil.make_archive(tmp_path / "class", "zip", table.parent)
    (link := tmp_path / "link.csv").hardlink_to(table)
    refused(table, "parse", table, *TINY, "-o", tmp_path / "a.html", "-o", table)
    refused(link, "parse", table.parent, *TINY, "-o", link)
    refused(archive, "parse", archive, *TINY, "-f", "summary", "-o", archive)
    refused(model / "config.json", "parse", table, "--model", model, "-o", model / "config.json")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/stdin to be the file itself")
def test_parse_keeps_the_file_on_its_standard_input(tmp_path):
    path = shutil.copy(ESSAY_FILE, tmp_path / "a.txt")
    with path.open() as stdin:
        command = [sys.executable, "-m", "claimgraph", "parse", "-o", path]
        result = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert result.returncode == 2 and f"{path} is one of the inputs" in result.stderr


def test_score_keeps_both_sides_and_other_annotations(cli, refused, tmp_path):
    gold, other = shutil.copytree(GOLD, tmp_path / "gold"), tmp_path / "other.jsonl"
    cli("convert", gold, "-o", other)
    for path in (gold / "dark-skies.ann", gold / "dark-skies.txt", other):
        refused(path, "score", GOLD, gold, "--html", path)


def test_commands_that_write_a_folder_keep_what_is_in_it(refused, tmp_path):
    corpus, model = shutil.copytree(SAMPLES, tmp_path / "corpus"), shutil.copytree(MODEL, tmp_path / "model")
    (corpus / "results.md").write_text("My notes.")
    (tmp_path / "recipe.yaml").write_text(f"init_from: {model}\ncorpus: {corpus}\noutput_dir: {corpus}\n")
    (tmp_path / "experiment.yaml").write_text(f"recipe: recipe.yaml\noutput_dir: {corpus}\n")
    refused(model / "config.json", "export", model, model)
    refused(model / "config.json", "demo", "--model", model, "--export", model)
    refused(model / "config.json", "train", tmp_path / "recipe.yaml", "--output_dir", model)
    refused(model / "config.json", "learn", corpus / "train", "--model", model, "-o", model)
    refused(corpus / "results.md", "dataset", "export", corpus, corpus)
    refused(corpus / "results.md", "train", tmp_path / "recipe.yaml")
    refused(corpus / "results.md", "experiment", tmp_path / "experiment.yaml")


def test_distillation_keeps_a_corpus(cli, tmp_path):
    from claimgraph.training.distillation import write_labelled

    cli("convert", GOLD, "-o", tmp_path / "train.jsonl")
    with pytest.raises(ClaimgraphError, match=r"train\.jsonl may hold annotations"):
        write_labelled(str(SAMPLES), tmp_path, MODEL)

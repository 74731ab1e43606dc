"""One rule for every command and format: only claimgraph's own, unchanged output is replaced, and never an input."""

import json
import os
import shutil
import stat
import subprocess
import sys

import openpyxl
import pytest

import claimgraph
import claimgraph.files
import claimgraph.overwriting
from claimgraph.inputs.sources import find_sources
from claimgraph.jobs.journal import Journal
from claimgraph.report.formats import FORMATS
from support import ESSAY_FILE, ROOT, SAMPLES

MODEL = ROOT / "tests" / "frozen" / "parser-v1"
TINY = ["--model", MODEL]
GOLD = SAMPLES / "validation"
ONE = GOLD / "dark-skies.ann"
# Each command's arguments up to its output, the output's name, and the file of it that a person changes.
COMMANDS = {
    f"{command[0]} {format} {name}": ([*command, "-f", format, "-o"], name, name + inner)
    for command in (["parse", ONE.with_suffix(".txt"), *TINY], ["convert", ONE])
    for format, name, inner in [
        *((name, f"out{entry.suffix}", "") for name, entry in FORMATS.items() if entry.write or entry.sheet),
        *((name, f"out{suffix}", "") for name in ("summary", "csv") for suffix in (".xlsx", ".parquet")),
        ("brat", "out", "/dark-skies.ann"),
        ("docx", "out.docx", ""),
    ]
} | {
    "a labelling config": (["convert", ONE, "-f", "label-studio", "-o"], "out.json", "out.config.xml"),
    "a batch as aif": (["convert", GOLD, "-f", "aif", "-o"], "out", "out/dark-skies.json"),
    "score": (["score", ONE, ONE, "--html"], "out.html", "out.html"),
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@pytest.fixture(scope="module", autouse=True)
def _one_parser():
    parser = claimgraph.load(MODEL, threads=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("claimgraph.jobs.job.load", lambda *_, **__: parser)
        yield


@pytest.fixture
def refused(cli):
    def check(path, *arguments):
        before = path.read_bytes()
        result = cli(*arguments)
        assert result.code and path.read_bytes() == before
        assert str(path) in result.err or f"{path.parent} " in result.err

    return check


@pytest.mark.parametrize("case", COMMANDS)
def test_a_persons_file_survives_until_they_say_overwrite(cli, refused, tmp_path, case):
    start, name, own = COMMANDS[case]
    command, path = [*start, tmp_path / name], tmp_path / own
    path.parent.mkdir(exist_ok=True)
    path.write_text("My marks.")
    path.chmod(0o640)
    refused(path, *command)
    assert cli(*command, "--overwrite").code == 0 and path.read_bytes() != b"My marks."
    assert cli(*command).code == 0 and (os.name != "posix" or stat.S_IMODE(path.stat().st_mode) == 0o640)
    path.write_bytes(path.read_bytes() + b" ")
    refused(path, *command)


@pytest.mark.parametrize("case", COMMANDS)
def test_a_file_that_a_person_saves_during_the_run_survives(cli, tmp_path, monkeypatch, case):
    start, name, own = COMMANDS[case]
    command, path, write = [*start, tmp_path / name], tmp_path / own, claimgraph.overwriting.replacing
    assert cli(*command).code == 0

    def saving_meanwhile(target):
        path.write_text("My marks.")
        return write(target)

    monkeypatch.setattr("claimgraph.overwriting.replacing", saving_meanwhile)
    result = cli(*command)
    assert result.code == 2 and f"{path} has changed" in result.err and path.read_text() == "My marks."
    if start[0] == "parse":
        assert "--resume" in result.err and "Resuming after 1" in cli(*command, "--resume", "--overwrite").err


def test_one_refused_output_stops_all_before_the_work(cli, refused, tmp_path):
    (path := tmp_path / "a.csv").write_text("My marks.")
    refused(path, "parse", ESSAY_FILE, *TINY, "-o", tmp_path / "a.html", "-o", path)
    assert list(tmp_path.iterdir()) == [path]


def test_with_no_writable_cache_a_second_run_needs_overwrite(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(ESSAY_FILE))
    command = ["convert", ONE, "-o", tmp_path / "a.json"]
    assert [cli(*command, *flags).code for flags in ([], [], ["--overwrite"])] == [0, 2, 0]


def test_a_folder_loses_only_its_own_unchanged_files_of_the_last_run(cli, tmp_path):
    cli("convert", GOLD, "-f", "brat", "-o", tmp_path)
    for name in ("notes.md", "tourist-tax.ann"):
        (tmp_path / name).write_text("Mine.")
    assert cli("convert", ONE, "-f", "brat", "-o", tmp_path, "--overwrite").code == 0
    names = ["annotation.conf", "dark-skies.ann", "dark-skies.txt", "notes.md", "tourist-tax.ann"]
    assert sorted(path.name for path in tmp_path.iterdir()) == names
    assert json.loads(cli("parse", tmp_path, *TINY, "-f", "json").out)[0]["id"] == "dark-skies"


def test_outputs_in_the_class_folder_are_no_essays(cli, tmp_path):
    (folder := tmp_path / "class").mkdir()
    shutil.copy(ESSAY_FILE, folder)
    names = ["a.html", "a.txt", "a.jsonl", "a.csv", "a.xlsx", "a.parquet", "a.dot", "brat"]
    for _ in range(2):
        result = cli("parse", folder, *TINY, "-f", "brat", *(f"-o{folder / name}" for name in names))
        assert result.code == 0 and "warning" not in result.err
        assert [row[0].value for row in openpyxl.load_workbook(folder / "a.xlsx").worksheets[0].rows] == ["id", "essay"]
    # A report or a gradebook is known after a move too, and with a teacher's marks in it.
    workbook = openpyxl.load_workbook(folder / "a.xlsx")
    workbook.worksheets[0]["AZ2"] = "B+"
    workbook.save(folder / "a.xlsx")
    moved = shutil.copytree(folder, tmp_path / "moved", ignore=shutil.ignore_patterns("a.txt", "a.jsonl", "brat"))
    (moved / "own.csv").write_text("id,essay,words,thesis,components,problem\nJo,Ban all the cars.,4,,,")
    result = cli("parse", moved, *TINY, "-f", "json")
    assert [graph["id"] for graph in json.loads(result.out)] == ["essay", "Jo"] and "earlier outputs" in result.err


@pytest.mark.parametrize("name", ["changes.csv", "changes.html"])
def test_an_unchanged_output_is_no_essay_whatever_it_holds(tmp_path, name):
    (tmp_path / "essay.txt").write_text("Ban all the cars.")
    with claimgraph.overwriting.Guard().opened(tmp_path / name) as stream:
        stream.write("id,name,changes\n1,Student A,A claim was added.\n")
    assert [source.id for source in find_sources([tmp_path])] == ["essay"]


@posix_only
def test_the_cache_keeps_the_names_of_a_folders_files_private(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(cache := tmp_path / "cache"))
    claimgraph.overwriting.Guard().write_folder(tmp_path / "out", [("Student A.txt", "Ban all the cars.")])
    [note] = [path for path in cache.glob("*/*") if "Student A" in path.read_text()]
    assert stat.S_IMODE(note.stat().st_mode) == 0o600


@pytest.mark.parametrize("flags", ["-f json -o a.parquet", "-f html -o a.xlsx", "-f tree -o a.pdf"])
def test_a_format_is_not_written_under_the_suffix_of_a_binary_one(cli, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    result = cli("convert", ONE, *flags.split())
    assert result.code == 2 and "would not be a ." in result.err and not any(tmp_path.iterdir())


@posix_only
def test_a_file_is_private_until_it_is_whole_and_then_follows_the_umask(tmp_path):
    (usual := tmp_path / "usual").touch()
    with claimgraph.overwriting.Guard().writing(tmp_path / "new") as temporary:
        assert stat.S_IMODE(temporary.stat().st_mode) == 0o600
    assert (tmp_path / "new").stat().st_mode == usual.stat().st_mode


def test_not_even_overwrite_replaces_a_table_a_zip_a_model_or_annotations_that_are_read(refused, tmp_path):
    (tmp_path / "in").mkdir()
    table, model = tmp_path / "in" / "a.csv", shutil.copytree(MODEL, tmp_path / "model")
    table.write_text("text\nBan all the cars.")
    archive = tmp_path / shutil.make_archive(tmp_path / "class", "zip", table.parent)
    (link := tmp_path / "link.csv").hardlink_to(table)
    refused(table, "parse", table, *TINY, "--overwrite", "-o", tmp_path / "a.html", "-o", table)
    refused(link, "parse", table.parent, *TINY, "--overwrite", "-o", link)
    refused(archive, "parse", archive, *TINY, "--overwrite", "-f", "summary", "-o", archive)
    refused(model / "config.json", "parse", table, "--model", model, "--overwrite", "-o", model / "config.json")
    gold = shutil.copytree(GOLD, tmp_path / "gold")
    refused(gold / "dark-skies.ann", "convert", gold, "--overwrite", "-f", "brat", "-o", gold)
    for path in (gold / "dark-skies.ann", gold / "dark-skies.txt"):
        refused(path, "score", GOLD, gold, "--overwrite", "--html", path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/stdin to be the file itself")
def test_parse_keeps_the_file_on_its_standard_input(tmp_path):
    path = shutil.copy(ESSAY_FILE, tmp_path / "a.txt")
    with path.open() as stdin:
        command = [sys.executable, "-m", "claimgraph", "parse", "-o", path]
        result = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert result.returncode == 2 and f"{path} is one of the inputs" in result.stderr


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


def test_learn_does_not_advise_deleting_the_model_that_it_starts_from(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("learn", GOLD, "--model", shutil.copytree(MODEL, "my-model"))
    assert result.code == 2 and "Give -o a new folder" in result.err and "delete" not in result.err


def test_distillation_keeps_a_corpus(tmp_path):
    from claimgraph.training.labelling import write_labelled

    (tmp_path / "train.jsonl").write_text("My annotations.")
    with pytest.raises(claimgraph.ClaimgraphError, match=r"train\.jsonl exists, and may hold work"):
        write_labelled(str(SAMPLES), tmp_path, MODEL)


def test_the_wording_is_an_input(refused, cli, tmp_path):
    cli("wording", "-o", path := tmp_path / "wording.txt")
    refused(path, "convert", ONE, "--wording", path, "-f", "docx", "-o", tmp_path / "a.docx", "-o", path)


@posix_only
def test_a_private_empty_folder_stays_private_when_it_is_filled(tmp_path):
    (folder := tmp_path / "model").mkdir(0o700)
    with claimgraph.files.new_folder(folder) as new:
        (new / "config.json").touch()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@posix_only
def test_the_files_of_an_unfinished_job_are_private(tmp_path):
    with Journal(tmp_path / "a.csv", {"prompt": "Ban cars?"}, "model").locked(False, print):
        assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir() if path.suffix != ".lock"] == [
            0o600
        ] * 2


def test_a_student_with_no_essay_is_named_if_the_output_has_no_row_for_them(cli, tmp_path):
    (tmp_path / "Student B").mkdir()
    shutil.copy(ESSAY_FILE, tmp_path)
    (link := tmp_path / "link.html").write_text('<meta http-equiv="refresh" content="0;url=https://example.org/">')
    result = cli("parse", tmp_path, *TINY, "-f", "jsonl")
    assert (
        result.code == 0 and "lacks Student B. The folder is" in result.err and "lacks link.html. A link" in result.err
    )
    assert "lacks" not in cli("parse", tmp_path, *TINY, "-f", "summary").err
    result = cli("parse", link, *TINY, "-o", tmp_path / "a.csv")
    assert result.code == 1 and "link.html: A link" in result.err and not (tmp_path / "a.csv").exists()


def test_python_takes_one_kept_column_and_refuses_no_inputs(tmp_path):
    (table := tmp_path / "a.csv").write_text("name,text\nJo,Ban all the cars.")
    claimgraph.parse_files(table, tmp_path / "a.jsonl", model=MODEL, keep_columns="name")
    assert json.loads((tmp_path / "a.jsonl").read_text())["meta"] == {"name": "Jo"}
    with pytest.raises(claimgraph.ClaimgraphError, match="no essay was given"):
        claimgraph.parse_files(tmp_path.glob("*.docx"), tmp_path / "b.csv")

import json
import os
from functools import partial

import pytest

import claimgraph
from claimgraph.cli.app import main
from support import ESSAY, ESSAY_FILE, ROOT, structure

TINY = ["--model", ROOT / "tests" / "frozen" / "parser-v1"]


@pytest.fixture
def folder(tmp_path):
    for name in ("a.txt", "b.txt", "more/b.txt", ".hidden.txt", "~$a.docx", "photo.jpg"):
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "in" / name).write_text(f"We should read {name}.")
    return tmp_path / "in"


def ids(jsonl):
    return [json.loads(line)["id"] for line in jsonl.splitlines()]


def test_the_readme_shows_the_real_output(cli):
    result = cli("parse", ROOT / "examples" / "school-essay.txt")
    assert result.code == 0 and "Thesis" in result.out
    assert result.out in (ROOT / "README.md").read_text(encoding="utf-8")


def test_json_is_the_graph_of_the_python_interface(cli):
    data = json.loads(cli("parse", ESSAY_FILE, "--format", "json").out)
    assert (data["schema"], data["id"], data["text"]) == (1, "essay", ESSAY)
    assert structure(data) == structure(claimgraph.parse(ESSAY))


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_standard_input_keeps_its_line_ends(cli, arguments):
    data = json.loads(cli("parse", *arguments, *TINY, "-f", "json", stdin="Café\r\nGood.".encode("utf-16")).out)
    assert (data["id"], data["text"]) == ("stdin", "Café\r\nGood.")


def test_a_folder_gives_its_texts_with_distinct_ids_and_says_what_it_skipped(cli, folder):
    result = cli("parse", folder, *TINY, "--format", "jsonl")
    assert (result.code, ids(result.out)) == (0, ["a", "b.txt", "more/b.txt"])
    assert "Skipped: 1 .jpg" in result.err


def test_json_for_a_folder_is_a_list_even_of_one(cli, folder):
    assert [data["id"] for data in json.loads(cli("parse", folder / "more", *TINY, "-f", "json").out)] == ["b"]


def test_a_bad_file_does_not_stop_the_rest(cli, folder, tmp_path):
    (folder / "a.txt").write_bytes(b"\x7fELF\2\1\0\0>\0\1\0@\0")
    result = cli("parse", folder / "a.txt", folder / "gone.txt", folder / "b.txt", *TINY, "-o", tmp_path / "out.jsonl")
    assert (result.code, result.out, ids((tmp_path / "out.jsonl").read_text())) == (1, "", ["b"])
    assert all(part in result.err for part in ("a.txt is not plain text", "gone.txt cannot be read", "2 of 3"))


def test_a_failure_leaves_an_earlier_output_as_it_was(cli, folder, tmp_path):
    (tmp_path / "out.json").write_text("earlier")
    cli = partial(cli, "parse", "--overwrite")
    assert cli(folder / "gone.txt", "-o", tmp_path / "out.json").code == 1
    assert cli(folder / "a.txt", "--model", "huge", "-o", tmp_path / "out.json").code == 1
    assert (tmp_path / "out.json").read_text() == "earlier"


def test_a_text_that_is_left_unmarked_is_named_with_the_flag_that_marks_it(cli):
    text = "Die Innenstadt sollte für Autos gesperrt werden, weil die Luft dann sauberer ist. " * 4
    result = cli("parse", "-f", "json", stdin=text.encode())
    assert "stdin does not look like English" in result.err and "add --always-mark" in result.err
    assert "unmarked" not in cli("parse", "--always-mark", stdin=text.encode()).err


def test_an_input_is_never_overwritten(cli, folder):
    result = cli("parse", folder, "-o", folder / "more" / ".." / "a.txt")
    assert result.code == 2 and "one of the inputs" in result.err


def test_an_empty_folder_is_an_error_and_an_unknown_format_wrong_usage(cli, tmp_path):
    assert cli("parse", tmp_path).code == 1
    assert cli("parse", ESSAY_FILE, "--format", "xml").code == 2


def test_a_folder_of_any_mix_becomes_one_report_that_lists_its_failures(cli, folder, tmp_path):
    (folder / "a.csv").write_text("name;essay\nJo;We should ban cars\nAl;one;two\n")
    (folder / "old.doc").write_text("")
    result = cli("parse", folder, *TINY, "--id-column", "name", "-o", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert result.code == 1 and "2 of 6 inputs" in result.err
    assert all(part in page for part in [">Jo</a>", ">a.txt</a>", ">Al</a>", "old.doc is not read", "A .jpg file"])


def test_json_for_a_table_is_a_list_even_of_one(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id\ttext\nx\tBan all cars")
    assert json.loads(cli("parse", tmp_path / "a.csv", *TINY, "--separator", "tab", "-f", "json").out)[0]["id"] == "x"


@pytest.mark.parametrize("flags", ["--text-column a", "--separator ab", "--encoding hex", "--format brat"])
def test_flags_that_cannot_apply_are_wrong_usage(cli, flags):
    assert cli("parse", ESSAY_FILE, *flags.split()).code == 2


def test_a_message_that_quotes_a_file_holds_nothing_for_the_terminal_to_obey(cli, tmp_path):
    (tmp_path / "a.csv").write_text("\x1b[2Ja,b\n1,2")
    assert "Its columns are: \ufffd[2Ja, b." in cli("parse", tmp_path / "a.csv").err


def test_a_terminal_shows_progress_over_a_tables_rows(tmp_path, monkeypatch):
    pty = pytest.importorskip("pty")
    (tmp_path / "a.csv").write_text("text\n" + "Ban all cars\n" * 7)
    screen, terminal = pty.openpty()
    pytest.importorskip("termios").tcsetwinsize(terminal, (24, 80))
    with os.fdopen(terminal, "w") as stream, os.fdopen(screen, "rb", buffering=0) as shown:
        monkeypatch.setattr("sys.stderr", stream)
        with pytest.raises(SystemExit, match="0"):
            main(["parse", str(tmp_path / "a.csv"), *map(str, TINY), "-o", str(tmp_path / "out.csv")])
        assert b"0/7" in shown.read(4096)

"""A class goes in as a table or a zip, and a gradebook comes out."""

import csv
import io
import json
import zipfile
from datetime import UTC, datetime

import docx
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

import claimgraph
from claimgraph import Graph
from support import ESSAY_FILE, ROOT, sample_graphs

FROZEN = ROOT / "tests" / "frozen"
TINY = ["--model", FROZEN / "parser-v1"]
OURS = list(Graph(text="").summary())
PROMPT = (
    "Should the town close its high street to cars? Give two reasons for your view, and answer one objection to it."
)
ESSAYS = [essay["text"][:300] for essay in sample_graphs()]
AWKWARD = ["007", "=1+1", "+44 20", "@home", "#N/A", "1e5", "12345678901234567890", "3/4", " padded ", "TRUE"]


def rows_of(path):
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist()
    if path.suffix == ".csv":
        return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
    header, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def table(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def test_a_forms_workbook_becomes_a_gradebook_and_a_report_with_every_row(cli, tmp_path):
    workbook, handed_in = openpyxl.Workbook(), datetime(2025, 5, 2, 9, 30)
    workbook.active.append(["Timestamp", "ID", "Name", "Text", "Your answer", "Mark"])
    for number in range(150):
        answer = {5: None, 6: "-"}.get(number, f"{ESSAYS[number % len(ESSAYS)]} {number}.")
        workbook.active.append([handed_in, number % 140, f"Pupil {number % 140}", PROMPT, answer, number / 4])
        workbook.active.cell(number + 2, 2).number_format = "000"
    workbook.save(tmp_path / "form.xlsx")
    result = cli("parse", tmp_path / "form.xlsx", *TINY, "-o", tmp_path / "out.xlsx", "-o", tmp_path / "out.html")
    assert result.code == 0 and 'reading the column "Your answer"' in result.err
    rows = rows_of(tmp_path / "out.xlsx")
    assert list(rows[0]) == [*OURS, "Timestamp", "ID", "Name", "Text", "Mark"]
    assert [(row["ID"], row["Mark"], row["Timestamp"]) for row in rows] == [
        (f"{number % 140:03}", number / 4, handed_in) for number in range(150)
    ]
    assert [rows[7]["id"], rows[147]["id"]] == ["007", "007 (2)"]
    assert [row["id"] for row in rows if row["problem"]] == ["005", "006"]
    assert all((row["components"] is None) == bool(row["problem"]) for row in rows)
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert all(row["id"] in page and row["name"] in page for row in rows) and rows[5]["problem"] in page


def word_file(text):
    document, stream = docx.Document(), io.BytesIO()
    document.add_paragraph(text)
    document.save(stream)
    return stream.getvalue()


def test_a_zip_of_mixed_files_becomes_a_gradebook_and_a_report_with_every_student(cli, tmp_path):
    good = {
        "Untitled document.docx": word_file(ESSAYS[0]),
        "essay.txt": ESSAYS[1],
        "onlinetext.html": f"<p>{ESSAYS[2]}</p>",
        "essay.rtf": r"{\rtf1\ansi We should ban cars, since they are loud.\par}",
        "essay.md": ESSAYS[3],
    }
    bad = {"blank.docx": word_file(""), "cut.pdf": "%PDF-1.4", "photo.jpg": "", "old.doc": "", "": ""}
    files = [*good.items()] * 5 + [*bad.items()]
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for number, (name, content) in enumerate(files):
            archive.writestr(f"Student {number:02}_{100 + number}_assignsubmission_file_/{name}", content)
    outputs = [tmp_path / name for name in ("out.html", "out.csv", "out.jsonl")]
    result = cli("parse", tmp_path / "class.zip", *TINY, "-f", "summary", *(f"-o{path}" for path in outputs))
    assert result.code == 1 and "2 of 28 inputs could not be read" in result.err
    rows, page = rows_of(outputs[1]), outputs[0].read_text(encoding="utf-8")
    assert [row["file"][:10] for row in rows] == [f"Student {number:02}" for number in range(30)]
    assert [bool(row["problem"]) for row in rows] == [not row["components"] for row in rows] == [0] * 25 + [1] * 5
    assert all(row["file"][:10] in page and row["problem"][-20:] in page for row in rows)
    assert [json.loads(line)["id"] for line in outputs[2].read_bytes().splitlines()] == [row["id"] for row in rows[:26]]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_text_stays_text(cli, tmp_path, suffix):
    path = table(tmp_path / "t.csv", ["id", "=note", "essay"], *([cell, cell, ESSAYS[0]] for cell in AWKWARD))
    assert cli("parse", path, *TINY, "-o", tmp_path / f"out{suffix}").code == 0
    rows = rows_of(tmp_path / f"out{suffix}")
    assert [(row["id"], row["=note"]) for row in rows] == [(cell.strip(), cell) for cell in AWKWARD]
    assert isinstance(rows[0]["words"], int)
    if suffix == ".xlsx":
        sheets = openpyxl.load_workbook(tmp_path / "out.xlsx")
        assert not {cell.data_type for sheet in sheets for row in sheet.rows for cell in row} & {"f", "e"}


def test_csv_disarms_a_formula_and_leaves_a_negative_number(cli, tmp_path):
    path = table(tmp_path / "t.csv", ["=note", "essay"], *([cell, ESSAYS[0]] for cell in ("=1+1", "-1+1", "-3")))
    cli("parse", path, *TINY, "-f", "summary", "-o", tmp_path / "out.csv")
    assert [row["'=note"] for row in rows_of(tmp_path / "out.csv")] == ["'=1+1", "'-1+1", "-3"]


def test_what_a_workbook_cannot_hold_is_marked_and_told(cli, tmp_path):
    path = table(tmp_path / "t.csv", ["note", "essay"], ["a\x1bb", ESSAYS[0]], ["a" * 40_000, ESSAYS[1]])
    result = cli("parse", path, *TINY, "-o", tmp_path / "out.xlsx")
    first, second = (row["note"] for row in rows_of(tmp_path / "out.xlsx"))
    assert first == "a\ufffdb" and second.endswith("too long for a cell]") and "row 3 has a text that" in result.err


def test_a_failed_row_keeps_its_place_and_its_student(cli, tmp_path):
    (tmp_path / "t.csv").write_text(
        'id,words,text,\na,9,Ban all cars.,\nb,8,one,two,three\nc,7,"one "two" three",\na,6,Plant more trees.,\n'
    )
    result = cli("parse", tmp_path / "t.csv", *TINY, "-f", "summary")
    rows = list(csv.DictReader(io.StringIO(result.out)))
    assert result.code == 1 and list(rows[0]) == [*OURS, "input_id", "input_words"]
    assert [[row[name] for name in ("id", "words", "input_id", "input_words")] for row in rows] == [
        ["a", "3", "a", "9"],
        ["b", "", "b", "8"],
        ["c", "", "c", "7"],
        ["a (2)", "3", "a", "6"],
    ]
    assert "row 3 has 5 cells" in rows[1]["problem"] and "has a quote" in rows[2]["problem"]


def test_kept_columns_go_to_json_and_come_back_from_it(cli, tmp_path):
    when = datetime(2025, 5, 2, tzinfo=UTC)
    columns = {
        "who": ["007"],
        "when": [when],
        "tags": [["a"]],
        "mark": [float("nan")],
        "room": [1],
        "text": ["Ban it."],
    }
    parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    parse = ["parse", tmp_path / "t.parquet", *TINY]
    assert "meta" not in json.loads(cli(*parse, "-f", "jsonl").out)
    kept = [f"--keep-column={name}" for name in ("WHO", "when", "tags", "mark")]
    outputs = [f"-o{tmp_path}/out{suffix}" for suffix in (".jsonl", ".xlsx", ".parquet", ".conll")]
    assert "conll format does not hold kept columns" in cli(*parse, *kept, *outputs).err
    meta = {"who": "007", "when": str(when), "tags": ["a"], "mark": None}
    assert json.loads((tmp_path / "out.jsonl").read_bytes())["meta"] == meta
    cli("convert", tmp_path / "out.jsonl", "-o", tmp_path / "again.xlsx")
    for name in ("out.xlsx", "out.parquet", "again.xlsx"):
        assert list(rows_of(tmp_path / name)[0].items())[len(OURS) :] == list((meta | {"tags": '["a"]'}).items())
    assert 'no column "name". Its columns are: who, when' in cli(*parse, "--keep-column", "name").err


def test_each_row_is_parsed_with_its_own_prompt(cli, tmp_path):
    def graphs(*flags):
        return cli("parse", path, "--model", FROZEN / "edu-ap-v1", "-f", "jsonl", *flags).out.splitlines()

    path = table(tmp_path / "t.csv", ["task", "essay"], [PROMPT, ESSAYS[0]], ["", ESSAYS[1]])
    with_first, with_second = graphs("--prompt", PROMPT), graphs("--prompt", "Zoos")
    assert with_first[0] != with_second[0] and with_first[1] != with_second[1]
    assert graphs("--prompt-column", "task", "--prompt", "Zoos") == [with_first[0], with_second[1]]


def test_processes_that_share_a_job_keep_each_row_with_its_graph(cli, tmp_path, monkeypatch):
    rows = [["a", ESSAYS[0]], ["b"], ["c", ""], ["d", ESSAYS[1][:200]], ["e", ESSAYS[2][:100]]]
    parse = ["parse", table(tmp_path / "t.csv", ["name", "essay"], *rows), *TINY, "-o"]
    cli(*parse, tmp_path / "alone.parquet")
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "1")
    cli(*parse, tmp_path / "shared.parquet")
    assert (
        "columns or encoding has changed"
        in cli(*parse, tmp_path / "shared.parquet", "--resume", "--keep-column=name").err
    )
    monkeypatch.setenv("RANK", "0")
    cli(*parse, tmp_path / "shared.parquet")
    assert rows_of(tmp_path / "shared.parquet") == rows_of(tmp_path / "alone.parquet")


def test_python_runs_the_commands_job(cli, tmp_path):
    path = table(tmp_path / "t.csv", ["a", "b"], [ESSAYS[0], ESSAYS[1]], [ESSAYS[2], ESSAYS[3]], ["x", "y", "z"])
    [reason] = claimgraph.parse_files(path, tmp_path / "a.csv", model=TINY[1]).failures
    assert reason.endswith("with text_column=.")
    outcome = claimgraph.parse_files([path], [tmp_path / "a.xlsx"], model=TINY[1], text_column="b", threads=1)
    cli("parse", path, *TINY, "--text-column", "b", "-o", tmp_path / "b.xlsx")
    ours, theirs = ([row | {"problem": None} for row in rows_of(tmp_path / name)] for name in ("a.xlsx", "b.xlsx"))
    assert (outcome.read, len(outcome.failures), len(ours)) == (2, 1, 3) and ours == theirs


@pytest.mark.parametrize("flags", ["-o a.html -o a.html", "-f brat -o a.html -o a.json", "--keep-column name"])
def test_outputs_and_columns_that_cannot_be_are_wrong_usage(cli, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    assert cli("parse", ESSAY_FILE, *flags.split()).code == 2 and not any(tmp_path.iterdir())

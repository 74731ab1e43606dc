import json
import re
import zipfile
from itertools import islice

import openpyxl
import pytest

from claimgraph.inputs.essays import count_essays, read_essays
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.sources import find_sources
from support import essays_in

A = "Cafés, and shops; they aren’t cheap. " * 4 + "So ban the cars."
B = 'The "trees" are good, and we want more of them. ' * 3 + "\nPlant them."
QUOTED_A, QUOTED_B = f'"{A}"', '"' + B.replace('"', '""') + '"'


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        items = essays_in(tmp_path / name, **options)
        return [(e.id, e.text) if e.is_read else e.problem.replace(f"{tmp_path}/", "") for e in items]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "table",
    [
        "id,answer\na,{}\nb,{}\n",
        "ID;answer;mark\r\na;{};3,5\r\nb;{};4\r\n",
        "id\tanswer\ra\t{}\rb\t{}",
        "sep=|\nid|answer\na|{}\nb|{}",
        "id, answer\na, {}\nb, {}",
        "Class 9, spring\n\nname,id,answer,,\n,,,,\nJo,a,{},,\n\nname,id,answer,,\nAl,b,{},,\n",
        "Class 9,,\n,id,answer\n0,a,{}\n1,b,{}",
        f"essay_id,prompt,answer\na,{QUOTED_A},{{}}\nb,{QUOTED_A},{{}}",
        f"id,feedback,Full Text\na,{QUOTED_B},{{}}\nb,{QUOTED_A},{{}}",
        "id,essay,answer\na,1,{}\nb,2,{}",
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(read, table, encoding):
    assert read(table.format(QUOTED_A, QUOTED_B).encode(encoding)) == [("a", A), ("b", B)]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (f"answer\n{QUOTED_A}\n{QUOTED_B}", [("t-2", A), ("t-3", B)]),
        (f"answer\n{A}\n{A}", [("t-2", A), ("t-3", A)]),
        (f"{QUOTED_A}\n{QUOTED_B}", [("t-1", A), ("t-2", B)]),
        (f"7,{QUOTED_A}\n8,{QUOTED_B}", [("t-1", A), ("t-2", B)]),
        (
            ",text\n0,Ban all the cars.\n1,Plant more trees.",
            [("t-2", "Ban all the cars."), ("t-3", "Plant more trees.")],
        ),
        (f'id\ttext\na\t"No" we say. {A}', [("a", f'"No" we say. {A}')]),
        (f"text,task\n{'Ban the cars. ' * 3},{QUOTED_A}", [("t-2", "Ban the cars. " * 3)]),
        (f"id,text\na,\na,{QUOTED_A}\n,{QUOTED_B}", [("a", ""), ("a (2)", A), ("t-4", B)]),
    ],
)
def test_no_essay_is_lost_to_a_missing_header_quote_or_id(read, table, expected):
    assert read(table) == expected


def test_marks_under_no_heading_do_not_make_a_title_of_the_header_and_the_first_students(read, tmp_path):
    answers = [f"Ban the cars, since {why} and the air is bad." for why in ("I walk", "we ride", "buses run", "I can")]
    workbook = openpyxl.Workbook()
    for row in [["name", "text"], ["Jo", answers[0]], *(["Al", answer, "good"] for answer in answers[1:])]:
        workbook.active.append(row)
    workbook.save(tmp_path / "t.xlsx")
    assert [text for _, text in read(None, "t.xlsx")] == answers


def test_what_is_skipped_as_a_title_above_no_header_is_named(read, caplog):
    assert len(read(f"Jo,\nAl,{QUOTED_A}\nEd,{QUOTED_B}")) == 2
    assert "all above row 2 (Jo) is skipped as a title. If it is a student's" in caplog.text


def test_a_json_object_may_run_on_past_its_first_line(read):
    assert read(f'{{"id": "a",\n "text": {json.dumps(A)}}}', "t.json") == [("a", A)]


def test_an_empty_cell_and_a_repeated_id_are_told(read, caplog):
    read(f"id,text\na,\na,{QUOTED_A}")
    assert 'row 2 has nothing in "text"' in caplog.text and 'the later one is "a (2)"' in caplog.text


def test_flags_settle_what_is_ambiguous(read):
    table = f"who:draft:final\nJo:{QUOTED_A}:{QUOTED_B}\nAl:{QUOTED_B}:{QUOTED_A}".replace("é", "ř").encode("cp1250")
    options = {"separator": ":", "encoding": "cp1250"}
    assert read(table, **options) == [
        "t.csv has several columns that may hold the essays: draft, final.\n"
        "Name the one that holds the essays with --text-column."
    ]
    assert read(table, **options, text_column="Final", id_column="who") == [("Jo", B), ("Al", A.replace("é", "ř"))]
    assert (
        't.csv has no column "text". Its columns are: who, draft, final.'
        in read(table, **options, text_column="text")[0]
    )
    assert "--id-column" in read(table, **options, text_column="final", id_column="name")[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b"b,one, two", "row 3 has 3 cells"),
        (b"b", 'row 3 has no "text"'),
        (b'b,"one "two" three"', "row 3 (lines 3 to 3) has a quote"),
        (b"b,\xc3\xa9\xe9", "row 3 mixes UTF-8"),
        (b"b,it\xd5s", "--encoding"),
        (b"b," + b"a" * 1_000_001, "row 3 is longer than the limit of 1,000,000"),
    ],
    ids=range(6),
)
def test_a_bad_row_is_named_and_the_rest_are_read(read, row, message):
    first, error, last = read(f"id,text\na,{QUOTED_A}\n".encode() + row + f"\nc,{QUOTED_B}".encode())
    assert (first, last) == (("a", A), ("c", B)) and message in error


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not valid JSON"),
        ("[1]", "no JSON object"),
        ("{}", 'no "text"'),
        ('{"text": [1]}', "of the type list"),
        ('{"text": [{"text": "Ban cars."}]}', "Save that list alone"),
    ],
)
def test_a_bad_line_of_json_is_named_and_the_rest_are_read(read, line, message):
    good = json.dumps({"id": 1.0, "text": A + "\ud83d\u2028"})
    first, error, last = read(f'{good}\r\n\n{line}\n{{"text": null}}', "t.jsonl")
    assert (first, last) == (("1", A + "\ud83d\u2028"), ("t-4", "")) and " 3 " in error.replace(":", " ")
    assert message in error


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.parquet", "t.jsonl", "t.docx", "t.pdf"])
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"\x89PNG\r\n\x1a\n\0\0", None])
def test_a_file_that_is_empty_missing_or_of_another_kind_gives_one_error(read, name, content):
    [error] = read(content, name)
    assert error.startswith(name)


def test_each_sheet_with_essays_is_read_and_the_others_are_named(read, tmp_path, caplog):
    workbook = openpyxl.Workbook()
    for title, rows in {
        "Marks": [["name", "mark"], ["Jo", 3]],
        "9a": [["Essays"], [], [None, "answer", "id"], [None, A + "_x000D_", 5]],
        "9b": [["answer", "mark"], [B]],
    }.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "t.xlsx")
    assert read(None, "t.xlsx") == [("5", A + "\r"), ("t-9b-2", B)]
    assert 'sheet "Marks" has no column that plainly holds essays' in caplog.text


def test_a_table_is_read_only_as_far_as_it_is_asked_for(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("text\n" + f"{QUOTED_A}\n" * 3000, encoding="utf-8")
    sources = find_sources([path])
    assert count_essays(sources, ReadOptions()) == 3000
    essays = read_essays(sources, ReadOptions())
    assert len(list(islice(essays, 5))) == 5
    with path.open("a", encoding="utf-8") as stream:
        stream.write(QUOTED_B)
    assert [(essay.id, essay.text) for essay in essays][-1] == ("t-3002", B)


@pytest.mark.parametrize(
    "names", [["Pupil A", "Pupil B"], ["17", "18"], ["a@example.org", "b@example.org"], ["R-07", "R-11"]]
)
def test_a_short_first_answer_is_no_header(read, names):
    assert read(f'{names[0]},No idea\n{names[1]},"{A * 2}"') == [("t-1", "No idea"), ("t-2", A * 2)]


def test_a_header_that_may_be_a_student_is_doubted(read, caplog):
    assert read(f"Jo,Ban cars\nAl,{QUOTED_A}") == [("t-2", A)]
    assert "row 1 (Jo, Ban cars) is read as the header, but that is in doubt" in caplog.text


def strict(part):
    return re.sub(rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006", rb"purl.oclc.org/ooxml/\1", part)


@pytest.mark.parametrize(
    "change",
    [
        strict,
        lambda part: re.sub(rb"<fill>.*?</fill>", b"<fill/>", part).replace(b'<family val="2"', b'<family val="99"'),
        lambda part: part.replace(b"</row>", b'<c r="XFD9" s="0"/></row>'),
    ],
)
def test_a_workbook_is_read_as_other_programs_write_it(read, tmp_path, change):
    workbook = openpyxl.Workbook()
    for row in [["id", "answer"], [7, f"_xD83D__xDE8C_ {A}"], [8, B]]:
        workbook.active.append(row)
    workbook.active["A2"].number_format = "000"
    workbook.save(tmp_path / "plain.xlsx")
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    assert read(None, "t.xlsx") == [("007", f"🚌 {A}"), ("8", B)]
    assert essays_in(tmp_path / "t.xlsx")[1].columns == {"id": 8}


def test_every_caller_may_name_a_tab_by_the_word():
    assert ReadOptions(separator="tab").separator == ReadOptions(separator="\\t").separator == "\t"

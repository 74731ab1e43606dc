import pytest

from claimgraph import Graph
from claimgraph.ids import text_digest
from claimgraph.inputs.submission import Essay
from claimgraph.report.students import student_name, with_students
from claimgraph.report.summary import summary_sheet

BODY = "\n\nCities should ban cars, since they are loud."


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        ({"Quiz name": "Cars", "Name": "Student A", "First name": "Student", "Last name": "A"}, "Student A"),
        ({"Surname": "A", "First name": "Student", "Email": "a@example.org"}, "Student A"),
        ({"Name": "Student", "Surname": "A"}, "Student A"),
        ({"Name": " ", "Student ID": 17}, "17"),
        ({"Desk": "007"}, "007"),
        ({"Mark": 3}, "Student B"),
    ],
)
def test_a_roster_gives_the_name_once_and_comes_before_the_heading(cells, name):
    assert student_name(Essay(id="007 (2)", text="By Student B" + BODY, columns=cells)) == name


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("Name: Student A\nDate: 3 May", "Student A"),
        ("Ban Cars\nby Student de Álvarez", "Student de Álvarez"),
        ("Student A\nMs. Teacher\nEnglish 9\n\nBan Cars", "Student A"),
        ("Ban Cars\nStudent A\nEnglish 9, Period 3", "Student A"),
        ("From: Student A <a@example.org>\nTo: Mr. Teacher", "Student A"),
        ("Ban Cars Now\n3 May 2025", "file"),
        ("Mr. Teacher\nPeriod 3", "file"),
        ("By the way\nDear Mr. Teacher,", "file"),
        ("Name: ________", "file"),
        ("Student A\nHonors English\nPeriod 3", "Student A"),
        ("Student English\nLanguage Arts\nMrs. Teacher", "Student English"),
        ("Persuasive Essay\nMs. Teacher", "file"),
        ("Ban Loud Cars\nPeriod 3", "file"),
        ("The Road\nby Ada Novelist\n\nIn this book, Novelist shows a city.", "file"),
        ("Author: Ada Novelist\nName: Student A\n\nNovelist's city is loud.", "Student A"),
        ("By Student Bee\n\nMy name is Student Bee and I walk.", "Student Bee"),
    ],
)
def test_a_heading_gives_a_name_and_a_title_gives_none(heading, name):
    assert student_name(Graph(id="file", text=heading + BODY)) == name


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            ["Student A_1_assignsubmission_file_/a.txt", "Student B_2_assignsubmission_file/a.txt"],
            ["Student A", "Student B"],
        ),
        (["studenta_LATE_51_902_cars.docx", "studentb_52_text.html", "essay_2.txt"], ["studenta", "studentb", "id"]),
        (["Cars 1_sa01_attempt_2025-01-02-03-04-05_a.docx", "1-2 - Student B - May 3/a.txt"], ["sa01", "Student B"]),
        (
            ["7b/Student A/cars.txt", "7b/Student A/old.txt", "7b/Student B/bikes.txt"],
            ["Student A"] * 2 + ["Student B"],
        ),
        (["Period 1/Student A/Cars/a.txt", "Period 2/Student B/Cars/a.txt"], ["Student A", "Student B"]),
        (["Persuasive Writing/a.txt", "Persuasive Writing/b.txt"], ["id"] * 2),
        ([f"{group}/{name}.txt" for group in ("Red", "Blue") for name in "abc"], ["id"] * 6),
        (["draft1/a.txt", "draft2/a.txt"], ["id"] * 2),
    ],
)
def test_a_platforms_files_and_students_folders_give_names_and_a_classs_folder_gives_none(files, names):
    graphs = with_students(Essay(id="id", text=BODY, file=file) for file in files)
    assert list(map(student_name, graphs)) == names


def test_a_rosters_own_name_column_keeps_its_heading_and_stands_once_in_each_sheet():
    columns = {"name": "Student A", "surname": "Z", "Words": "007"}
    with summary_sheet([Essay(id="a", text=BODY, columns=columns)]) as sheet:
        assert sheet.header[-3:] == ["corrected", "surname", "Words"]
        assert dict(zip(sheet.header, *sheet.rows, strict=True))["name"] == "Student A"
        people = sheet.for_people()[0]
        assert people.header[:3] == ["Name", "surname", "Words (yours)"]
        assert next(iter(people.rows))[:3] == ["Student A", "Z", "007"]


@pytest.mark.parametrize("saved", ["Student A", "Student A_1_assignsubmission_file__essay.docx-0a1b"])
def test_a_saved_correction_is_named_without_its_digests(saved):
    assert student_name(Graph(id=f"{saved}-{text_digest(BODY)}", text=BODY)) == "Student A"


def test_namesakes_with_one_file_name_are_told_apart():
    files = [f"Student A_{number}_assignsubmission_file_/essay.docx" for number in (1, 2)]
    with summary_sheet([Essay(id=file, text=BODY, file=file) for file in files]) as sheet:
        people = sheet.for_people()[0]
        assert people.header[:2] == ["Name", "Essay"] and [row[1] for row in people.rows] == files

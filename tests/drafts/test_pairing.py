"""Drafts are paired by id or name, and never by a guess."""

import pytest

from claimgraph.drafts.pairing import paired
from claimgraph.report.students import with_students
from support import essays_in

TEXT = "Our town should close the square to cars, since the air would be cleaner and the shops would gain."


def table(*rows, header="name"):
    return {"class.csv": f"{header},essay\n" + "".join(f'{row},"{TEXT} {row}"\n' for row in rows)}


def files(*names):
    return dict.fromkeys(names, TEXT)


@pytest.fixture
def pairs(tmp_path):
    def pair(*sides):
        for number, side in enumerate(sides):
            for name, content in side.items():
                (path := tmp_path / str(number) / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content, encoding="utf-8")
        return paired(*(list(with_students(essays_in(tmp_path / str(number)))) for number in (0, 1)))

    return pair


def ids(found):
    return [(pair.old and pair.old.id, pair.new and pair.new.id) for pair in found]


def test_files_pair_by_name_whatever_their_suffix_or_draft_number(pairs):
    found = pairs(files("a.txt", "Student B draft 1.txt", "c.txt"), files("A.md", "student_b_FINAL.txt", "d.txt"))
    assert ids(found) == [("a", "A"), (None, "d"), ("Student B draft 1", "student_b_FINAL"), ("c", None)]
    assert [pair.problem for pair in found[1::2]] == ["There is only the new draft.", "There is only the old draft."]


def test_a_platforms_folders_pair_by_student_though_the_files_are_named_alike(pairs):
    old = files("Student A_1_assignsubmission_file/cars.txt", "Student B_2_assignsubmission_file/essay.txt")
    new = files("Student A_7_assignsubmission_file/essay.txt", "Student B_8_assignsubmission_file/cars.txt")
    found = pairs(old, new | {"Student B_8_assignsubmission_file/photo.jpg": ""})
    assert ids(found) == [("cars", "essay"), ("essay", "cars"), (None, "photo")]


def test_rows_pair_by_name_and_not_by_a_forms_numbers(pairs):
    found = pairs(
        table("1,Student A", "2,Student B", header="id,name"), table("1,Student B", "2,Student C", header="id,name")
    )
    assert ids(found) == [("2", "1"), (None, "2"), ("1", None)]


def test_a_roster_id_tells_namesakes_apart_and_outlasts_a_new_name(pairs):
    header = "student id,name"
    found = pairs(
        table("7,Student A", "8,Student A", header=header), table("8,Student A", "7,Student B", header=header)
    )
    assert [pair.old.columns["student id"] == pair.new.columns["student id"] for pair in found] == [True, True]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (table("Student A", "Student A"), table("Student A")),
        (table("7", "7", header="id"), table("7", "7", header="id")),
        (files("a v1.txt", "a v2.txt"), files("a final.txt")),
    ],
)
def test_an_ambiguous_pair_gets_a_message(pairs, old, new):
    found = pairs(old, new)
    assert len(found) >= 3 and all(pair.is_unclear and "not clear which drafts" in pair.problem for pair in found)


def test_rows_with_no_name_do_not_pair_by_their_place(pairs):
    found = pairs(table("3", "4", header="mark"), table("4", "3", header="mark"))
    assert len(found) == 4 and all(pair.is_unclear and "no name or id" in pair.problem for pair in found)

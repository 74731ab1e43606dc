"""A class as a zip, or as a folder for each student."""

import io
import os
import tempfile
import zipfile

import pytest

from claimgraph.inputs.essays import count_essays
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.sources import find_sources
from support import essays_in

TEXT = "We should ban cars."
FILES = {
    "Ann_1_assignsubmission_file_/Untitled.txt": TEXT,
    "Ann_1_assignsubmission_file_/Untitled.png": "",
    "Bo_2_assignsubmission_file_/Untitled.txt": " \n",
    "Cy/mine.docx": "no Word file",
    "Di/mine.jpg": "",
    "Ed/": "",
    "Fay/all.zip": "",
    "Gil/.DS_Store": "",
    "__MACOSX/Cy/mine.docx": "",
    "Cy/~$mine.docx": "",
    "late.csv": "id,text\nHal,",
}


def zipped(files, path=None, **options):
    target = path or io.BytesIO()
    with zipfile.ZipFile(target, "w", **options) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path or target.getvalue()


def read(*paths, **options):
    return essays_in(*paths, **options)


def test_a_zip_and_its_folder_account_for_every_student_alike(tmp_path):
    path = zipped(FILES | {"Gil/": ""}, tmp_path / "class.zip")
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "class")
    for whole in (path, tmp_path / "class"):
        essays = read(whole)
        assert [(essay.id, essay.file, essay.state) for essay in essays] == [
            ("Ann_1_assignsubmission_file_/Untitled.txt", "Ann_1_assignsubmission_file_/Untitled.txt", "read"),
            ("Bo_2_assignsubmission_file_/Untitled.txt", "Bo_2_assignsubmission_file_/Untitled.txt", "read"),
            ("mine", "Cy/mine.docx", "failed"),
            ("Di/mine.jpg", "Di/mine.jpg", "skipped"),
            ("Ed", "Ed", "skipped"),
            ("all", "Fay/all.zip", "skipped"),
            ("Gil", "Gil", "skipped"),
            ("Hal", "late.csv", "read"),
        ]
        reasons = ["blank", f"{whole}/Cy/mine.docx cannot be read", ".jpg", "empty", "Unpack it", "empty", "blank"]
        assert (essays[0].text, essays[0].problem) == (TEXT, None)
        assert all(reason in essay.problem for reason, essay in zip(reasons, essays[1:], strict=True))
        assert count_essays(find_sources([whole]), ReadOptions()) == 4


def test_a_zip_needs_no_temporary_folder_and_no_message_names_an_uploads(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    essays = read(zipped(FILES, tmp_path / "class.zip"), are_uploads=True)
    messages = "\n".join([*caplog.messages, *(essay.problem or "" for essay in essays)])
    assert 'class.zip/late.csv, row 2 has nothing in "text"' in messages and "Di/mine.jpg" in messages
    assert str(tmp_path) not in messages and essays[0].text == TEXT


def test_of_several_arguments_each_is_part_of_the_file(tmp_path):
    (tmp_path / "Ann").mkdir()
    (tmp_path / "Ann" / "a.txt").write_text(TEXT)
    paths = [tmp_path / "Ann", zipped({"b.txt": TEXT}, tmp_path / "9b.zip")]
    assert [essay.file for essay in read(*paths)] == ["Ann/a.txt", "9b.zip/b.txt"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_members_name_only_names_it(tmp_path):
    path = zipped({"../up.txt": TEXT, "/top.txt": TEXT, "Al\\a.txt": TEXT, "Zo??/b.txt": TEXT}, tmp_path / "a.zip")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("Al\\a.txt", "A second draft.")
    path.write_bytes(path.read_bytes().replace(b"Zo??", "Zoë".encode()))  # UTF-8 without its flag, as from macOS
    essays = read(path)
    assert [essay.file for essay in essays] == ["Al/a.txt", "Al/a.txt", "Zoë/b.txt", "top.txt", "up.txt"]
    assert [essay.text for essay in essays] == [TEXT, "A second draft.", TEXT, TEXT, TEXT]
    assert list(tmp_path.iterdir()) == [path]


def oversized(data):
    size = data.index(b"PK\x01\x02") + 24
    return data[:size] + (501 * 10**6).to_bytes(4, "little") + data[size + 4 :]


def locked(data):
    flags = data.index(b"PK\x01\x02") + 8
    return data[:flags] + b"\x01" + data[flags + 1 :]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"no zip", "cannot be read as a zip"),
        (zipped({"a.txt": TEXT})[:-9], "cannot be read as a zip"),
        (zipped({"a.jpg": ""}), "holds no .txt"),
        (oversized(zipped({"a.txt": TEXT})), "and the limit is"),
        (locked(zipped({"a.txt": TEXT})), "has a password"),
        (zipped({"a.txt": TEXT}, compression=zipfile.ZIP_BZIP2), "unusual kind of compression"),
        (zipped({"a.txt": TEXT}).replace(b"cars", b"bars"), "a.txt cannot be read as a .txt file (Bad CRC"),
    ],
    ids=range(7),
)
def test_a_zip_that_cannot_be_read_says_why(tmp_path, content, message):
    (tmp_path / "a.zip").write_bytes(content)
    [essay] = read(tmp_path / "a.zip")
    assert essay.problem.startswith(str(tmp_path / "a.zip")) and message in essay.problem


def test_a_file_that_looks_like_litter_still_gives_its_student_a_row(tmp_path):
    files = {
        "Al/... or not.txt": TEXT,
        "Bo/.NET wins.txt": TEXT,
        "Cy/._a.txt": "",
        "~$_final.docx": "",
        ".git/a.txt": "",
    }
    files |= {"di_essay.txt": TEXT, "~$_essay.txt": ""}
    essays = read(zipped(files, tmp_path / "a.zip"))
    assert [(essay.file, essay.text or essay.problem[:13]) for essay in essays] == [
        ("Al/... or not.txt", TEXT),
        ("Bo/.NET wins.txt", "A hidden file"),
        ("Cy", "The folder is"),
        ("di_essay.txt", TEXT),
        ("~$_final.docx", "Only Word's l"),
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_folder_that_is_not_looked_into_is_not_called_empty(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "link").symlink_to(tmp_path)
    (tmp_path / "locked").mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: path.name != "locked")  # root may open any folder
    _, link, locked = read(tmp_path)
    assert "not followed" in link.problem and "permissions" in locked.problem and locked.state == "failed"

import sys
import zipfile

import docx
import pypdfium2
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from claimgraph.inputs.essays import SUFFIXES, is_plainly_not_english, read_essays
from claimgraph.inputs.sources import ReadOptions, find_sources
from support import sample_graphs


def read(path):
    [item] = read_essays(find_sources([path], SUFFIXES), ReadOptions())
    return item.text if item.is_read else item.origin.problem


def test_a_word_file_is_read_with_its_changes_accepted_and_its_tables_in_place(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Page header"
    paragraph = document.add_paragraph("Ban ")
    for element, text in [("del", "some "), ("ins", "all "), ("moveFrom", "old "), ("hyperlink", "cars")]:
        paragraph._p.append(parse_xml(f"<w:{element} {nsdecls('w')}><w:r><w:t>{text}</w:t></w:r></w:{element}>"))
    document.add_table(1, 1).cell(0, 0).text = "In a\tcell\nbelow"
    document.add_paragraph("End")
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx") == "Ban all cars\nIn a\tcell\nbelow\nEnd"


def test_a_word_file_of_photos_is_refused_and_unread_footnotes_are_told(tmp_path, caplog):
    Image.new("L", (5, 5)).save(tmp_path / "page.png")
    document = docx.Document()
    document.add_picture(str(tmp_path / "page.png"))
    document.save(tmp_path / "a.docx")
    assert "a.docx holds pictures and no text" in read(tmp_path / "a.docx")
    document.add_paragraph().add_run("Ban cars")._r.append(parse_xml(f"<w:footnoteReference {nsdecls('w')}/>"))
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx") == "\nBan cars" and "has footnotes, which are not read" in caplog.text


@pytest.mark.parametrize(("name", "megabytes"), [("a.docx", 101), ("a.xlsx", 501)])
def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, name, megabytes):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("big.xml", "")
        archive.filelist[0].file_size = megabytes * 10**6
    assert f"{name} unpacks to {megabytes} MB, and the limit is" in read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [("a.txt", 10**10, "limit of 1,000,000 characters"), ("a.pdf", 10**10, "limit is 100 MB"), ("a.doc", 9, ".docx")],
)
def test_a_file_past_the_limit_or_of_an_old_kind_is_refused_unread(tmp_path, name, size, message):
    with (tmp_path / name).open("wb") as stream:
        stream.truncate(size)
    assert message in read(tmp_path / name)


def test_the_limit_counts_characters(tmp_path):
    (tmp_path / "a.txt").write_text("😀" * 1_000_000, encoding="utf-32")
    assert len(read(tmp_path / "a.txt")) == 1_000_000
    (tmp_path / "a.txt").write_text("a" * 1_000_001)
    assert "longer than the limit" in read(tmp_path / "a.txt")


def test_a_scan_is_refused_and_blank_pages_are_an_empty_essay(tmp_path):
    Image.new("L", (50, 50)).save(tmp_path / "scan.pdf")
    assert "scan.pdf holds pictures and no text" in read(tmp_path / "scan.pdf")
    for pages, expected in [(2, ""), (501, f"{tmp_path / 'a.pdf'} has 501 pages, and the limit is 500")]:
        document = pypdfium2.PdfDocument.new()
        for _ in range(pages):
            document.new_page(100, 100)
        document.save(tmp_path / "a.pdf")
        assert read(tmp_path / "a.pdf").split(". ")[0] == expected


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [("a.docx", "docx", "python-docx"), ("a.pdf", "pypdfium2", "pypdfium2"), ("a.xlsx", "openpyxl", "openpyxl")],
)
def test_a_missing_extra_gives_its_install_command(tmp_path, monkeypatch, name, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"`pip install {package}`, or `pip install '.[office]'`" in read(tmp_path / name)


@pytest.mark.parametrize(
    "sentence",
    [
        "Die Innenstadt sollte für Autos gesperrt werden, weil die Luft dann sauberer ist. ",
        "Las ciudades deberían prohibir los coches, porque el aire sería más limpio. ",
        "Il faut interdire les voitures en ville, car on y respire mal. ",
        "市中心应该禁止汽车通行。",
        "Машины нужно запретить. ",
    ],
)
def test_another_language_gives_a_warning(tmp_path, caplog, sentence):
    (tmp_path / "a.txt").write_text(sentence * 4, encoding="utf-8")
    assert read(tmp_path / "a.txt") == sentence * 4
    assert "a does not look like English" in caplog.text


def test_english_gives_no_warning():
    assert not any(map(is_plainly_not_english, ["", "Ban cars", *(essay["text"] for essay in sample_graphs())]))

import re
import sys
import zipfile

import docx
import pypdfium2
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from support import essays_in


def read(path):
    [item] = essays_in(path)
    return item.text if item.is_read else item.problem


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
    assert (
        read(tmp_path / "a.docx") == "\nBan cars"
        and "a.docx: left out of the essay: footnotes, pictures." in caplog.text
    )


def write_docx(path, body, *, is_strict=False):
    document = docx.Document()
    document.styles.add_style("Advice", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.element.body[:0] = parse_xml(f"<w:body {nsdecls('w')}>{body}</w:body>")
    document.save(path)
    if is_strict:
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        old = rb"schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006"
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, re.sub(old, rb"purl.oclc.org/ooxml/\1", content))
    return path


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.mark.parametrize("is_strict", [False, True])
def test_a_word_file_is_read_as_it_would_be_printed(tmp_path, caplog, is_strict):
    hidden = run("secretly ", "<w:vanish/>") + run("(say why) ", '<w:rStyle w:val="Advice"/>')
    shown = run("calms.", '<w:vanish w:val="0"/>')
    body = (
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('Tea ')}</w:p><w:p>{hidden}{shown}</w:p>"
        '<w:p><w:r><w:t>Drink</w:t><w:br w:type="page"/><w:t>it.</w:t></w:r></w:p>'
    )
    assert read(write_docx(tmp_path / "a.docx", body, is_strict=is_strict)) == "Tea calms.\nDrink\nit."
    assert "a.docx: left out of the essay: hidden text." in caplog.text


def test_a_word_file_needs_none_of_its_links_and_its_empty_controls_are_no_text(tmp_path, caplog):
    control = "<w:sdt><w:sdtPr>{}</w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>"
    filled, unfilled = control.format("", run("Tea ")), control.format("<w:showingPlcHdr/>", run("Click here. "))
    whole = write_docx(tmp_path / "whole.docx", f"<w:p>{filled}{unfilled}{run('calms.')}</w:p>")
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(tmp_path / "a.docx", "w") as new:
        for name in set(old.namelist()) - {"word/theme/theme1.xml", "word/fontTable.xml"}:
            new.writestr(name, old.read(name))
    assert read(tmp_path / "a.docx") == "Tea calms." and "unfilled placeholders" in caplog.text


def test_a_text_box_is_read_once_and_after_its_paragraph(tmp_path):
    box = f"<w:pict><w:txbxContent><w:p>{run('Boxed')}</w:p></w:txbxContent></w:pict>"
    both = f'<AlternateContent xmlns="mc"><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent>'
    stops = '<w:pPr><w:tabs><w:tab w:pos="9"/></w:tabs></w:pPr>'
    body = f"<w:p>{stops}{run('Tea ')}<w:r>{both}</w:r>{run('calms.')}</w:p><w:p>{run('End')}</w:p>"
    assert read(write_docx(tmp_path / "a.docx", body)) == "Tea calms.\nBoxed\nEnd"


def write_odt(path, *paragraphs, kind="text"):
    names = {"office": "office", "text": "text", "draw": "drawing", "svg": "svg-compatible", "dc": "dc"}
    spaces = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in names.items())
    body = f"<office:body><office:{kind}>{''.join(paragraphs)}</office:{kind}></office:body>"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return path


def test_an_odt_file_keeps_its_spaces_lists_and_text_boxes(tmp_path, caplog):
    box = "<draw:frame><draw:text-box><text:p>Boxed</text:p></draw:text-box><svg:title>Box</svg:title></draw:frame>"
    comment = "<office:annotation><dc:creator>Jo</dc:creator><text:p>Why?</text:p></office:annotation>"
    path = write_odt(
        tmp_path / "a.odt",
        "<text:h>Tea</text:h>",
        f'<text:p><text:tab/>It{box}\n calms.{comment}<text:s text:c="2"/>So<text:line-break/>drink.</text:p>',
        "<text:list><text:list-item><text:p>Green</text:p></text:list-item></text:list>",
    )
    assert read(path) == "Tea\n\tIt calms.  So\ndrink.\nBoxed\nGreen"
    assert "a.odt: left out of the essay: comments." in caplog.text
    assert "longer than the limit" in read(write_odt(path, '<text:p><text:s text:c="9999999999"/></text:p>'))
    assert "another kind of OpenDocument" in read(write_odt(path, kind="spreadsheet"))


@pytest.mark.parametrize(
    ("body", "text", "unread"),
    [
        (r"Caf\'e9s \u-10179?\u-8704? C:\\v \par Next\par", "Cafés 😀 C:\\v \nNext", None),
        (r'{\field{\*\fldinst{HYPERLINK "a.org"}}{\fldrslt{\ul Tea}}} calms', "Tea calms", None),
        (r"\trowd Tea\cell Milk\cell\row", "Tea\nMilk", None),
        (r"Tea \v secretly \v0 calms{\v  {\b me} a lot}.", "Tea calms.", "hidden text"),
        (r"Tea {\deleted\revauthdel1 never }calms", "Tea calms", "deleted text"),
        (r"Tea{\pict\pngblip " + "89ab\n" * 500 + "} calms", "Tea calms", "pictures"),
        (r"\binsxn2 Tea{\*\shppict{\pict{\*\picprop{\sp{\sn a}}}89ab}} calms", "Tea calms", "pictures"),
        (r"Tea{\pict\bin7 }}\bin9} calms C:\\bin2 and C:\\pict", "Tea calms C:\\bin2 and C:\\pict", "pictures"),
        (r"\ansicpg0 Na\'efve", "Naïve", None),
        (r"\ansicpg10000 Na\'95ve", "Naïve", None),
        ("Tea calms} Sent from my phone\0\x1a {", "Tea calms", "text after the end of the document"),
        ("Tea calms}\r\n\0\x1a {", "Tea calms", None),
        ("Naïve, 茶", "Naïve, 茶", None),
    ],
    ids=range(13),
)
def test_an_rtf_file_is_read_as_it_would_be_printed(tmp_path, caplog, body, text, unread):
    (tmp_path / "a.rtf").write_text(rf"{{\rtf1\ansi {body}}}", encoding="utf-8")
    assert read(tmp_path / "a.rtf") == text
    assert caplog.messages == [f"{tmp_path / 'a.rtf'}: left out of the essay: {unread}."] * bool(unread)


@pytest.mark.parametrize("content", ["Tea calms.", r"{\rtf1 Tea cal", r"{\rtf1 {\b Tea}"])
def test_what_is_no_whole_rtf_is_refused(tmp_path, content):
    (tmp_path / "a.rtf").write_text(content)
    assert "a.rtf is not RTF, or is cut short" in read(tmp_path / "a.rtf")


@pytest.mark.parametrize(
    ("declared", "encoding"), [("windows-1250", "cp1250"), ("utf-8", "utf-16"), ("iso-8859-1", "utf-8")]
)
def test_a_web_page_is_read_in_its_own_encoding(tmp_path, declared, encoding):
    page = f'<!DOCTYPE html><html><head><meta charset="{declared}"></head><body><p>Dvořák’s tea</p></body></html>'
    (tmp_path / "onlinetext.html").write_text(page, encoding=encoding)
    assert read(tmp_path / "onlinetext.html") == "Dvořák’s tea"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_essay_about_encodings_does_not_choose_its_own(tmp_path, encoding):
    text = "The café’s till has the encoding latin2, or charset=koi8-r."
    (tmp_path / "a.html").write_text(f"<p>{text}</p>", encoding=encoding)
    assert read(tmp_path / "a.html") == text


@pytest.mark.parametrize(("name", "megabytes"), [("a.docx", 101), ("a.odt", 101), ("a.xlsx", 501)])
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
    [
        ("a.pdf", "pypdfium2", "pypdfium2"),
        ("a.xlsx", "openpyxl", "openpyxl"),
        ("a.rtf", "striprtf", "striprtf"),
    ],
)
def test_a_missing_extra_gives_its_install_command(tmp_path, monkeypatch, name, module, package):
    (tmp_path / name).touch()
    monkeypatch.setitem(sys.modules, module, None)
    assert f"`pip install {package}`, or `pip install '.[office]'`" in read(tmp_path / name)

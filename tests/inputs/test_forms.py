"""The same essay gives the same argument in every form that people have it in."""

import csv
import json
import textwrap
import unicodedata
from dataclasses import replace
from html import escape

import docx
import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claimgraph
from claimgraph.jobs.outputs import Output
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_words import split_words
from claimgraph.model_code.scheme import ESSAY_SCHEME
from support import ESSAY, essays_in, graph, sample_graphs

ESSAYS = [ESSAY + 'That is one café owner\'s "view".', *(essay["text"] for essay in sample_graphs("validation"))]


def lines_of(text):
    return [line for line in text.split("\n") if line]


def read(path):
    return [essay.text for essay in essays_in(path)]


def seen(text):
    """All that a model is shown."""
    document = Document.from_text(text)
    parts = [document.words[part.start : part.stop] for part in [document.title, *document.paragraphs]]
    return ["".join(" " * word.spaced + word.form for word in part).strip() for part in parts]


def argument(text):
    parsed = claimgraph.parse(text)
    assert replace(ESSAY_SCHEME, element_types=SCHOOL_ELEMENTS).problems(parsed) == []
    components = [([word.form for word in split_words(c.text)], c.type, c.stance) for c in parsed.components]
    return components, [(r.source, r.target, r.type) for r in parsed.relations]


def write_docx(path, text):
    document = docx.Document()
    for line in text.splitlines():
        document.add_paragraph(line)
    document.save(path)


def write_xlsx(path, text):
    workbook = openpyxl.Workbook()
    workbook.active.append(["mark", "answer"])
    workbook.active.append([3, text])
    workbook.save(path)


def write_csv(path, text, encoding):
    with path.open("w", encoding=encoding, newline="") as stream:
        csv.writer(stream, "excel-tab" if path.suffix == ".tsv" else "excel").writerows([["mark", "answer"], [3, text]])


BINARY = {
    ".docx": write_docx,
    ".xlsx": write_xlsx,
    ".parquet": lambda path, text: pandas.DataFrame({"mark": [3], "answer": [text]}).to_parquet(path),
}
ENCODED = {
    ".txt": lambda path, text, encoding: path.write_bytes(text.encode(encoding)),
    ".md": lambda path, text, encoding: path.write_bytes(("# " + text.lstrip()).encode(encoding)),
    ".jsonl": lambda path, text, encoding: path.write_text(json.dumps({"answer": text}, ensure_ascii=False), encoding),
    ".csv": write_csv,
    ".tsv": write_csv,
}
TYPOGRAPHY = {
    "NFD": lambda text: unicodedata.normalize("NFD", text),
    "curly quotes": lambda text: text.replace("'", "’").replace(' "', " “").replace('"', "”"),
    "doubled spaces": lambda text: text.replace(". ", ".  "),
    "no-break spaces": lambda text: text.replace(", ", ",\u00a0"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "zero-width characters": lambda text: text.replace("the", "\u200bth\u200de"),
    "soft hyphens": lambda text: text.replace("ing", "\u00ading"),
}


@st.composite
def forms(draw):
    original = draw(st.sampled_from(ESSAYS))
    width = draw(st.none() | st.integers(50, 110))
    indent = draw(st.sampled_from(["", "\t", "    "]))
    between = draw(st.sampled_from(["\n\n", "\n\n\n"] + ["\n"] * bool(indent or not width)))
    text = between.join(textwrap.fill(line, width or 10**6, initial_indent=indent) for line in lines_of(original))
    for name in draw(st.lists(st.sampled_from(list(TYPOGRAPHY)), unique=True)):
        text = TYPOGRAPHY[name](text)
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))
    fits_windows = text.encode("cp1252", "replace").decode("cp1252") == text
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"] + ["cp1252"] * fits_windows))
    return original, text, draw(st.sampled_from([*ENCODED, *BINARY])), encoding


def through_file(folder, text, suffix, encoding):
    path = folder / f"essay{suffix}"
    BINARY[suffix](path, text) if suffix in BINARY else ENCODED[suffix](path, text, encoding)
    [result] = read(path)
    assert suffix in (".docx", ".md", ".xlsx") or result == text
    return result


@settings(max_examples=250)
@given(forms())
def test_a_model_is_shown_the_same_in_every_form(tmp_path_factory, form):
    assert seen(through_file(tmp_path_factory.getbasetemp(), *form[1:])) == seen(form[0])


@settings(max_examples=20)
@given(forms())
def test_the_components_are_the_same_in_every_form(tmp_path_factory, form):
    assert argument(through_file(tmp_path_factory.getbasetemp(), *form[1:])) == argument(form[0])


@pytest.mark.parametrize(
    "change",
    [
        lambda lines: "\n".join(lines[1:]),
        lambda lines: "\n".join(["Jo Bloggs", "3 March 2024", *lines]),
        lambda lines: " ".join(lines[1:]),
        lambda lines: "\n".join(lines).replace(". ", ".\n"),
        lambda lines: "\n".join(textwrap.fill(line, 70) for line in lines),
        lambda lines: " ".join(lines[1:] * 5),
    ],
)
def test_forms_that_change_what_the_model_sees_keep_most_components_and_many_links(change):
    (expected, _), (components, links) = argument(ESSAY), argument(change(lines_of(ESSAY)))
    found = [words for words, *_ in components]
    assert sum(words in found for words, *_ in expected) >= 13 and len(links) >= 5


# With no indent, nothing would tell that a paragraph ends with a page's full last line. Here none does.
PAGE_STYLES = {
    "spaced": 'fo:margin-bottom="0.3cm"',
    "indented": 'fo:text-indent="1.25cm" fo:line-height="200%"',
    "justified": 'fo:text-align="justify" fo:text-indent="1cm" fo:line-height="300%"',
    "narrow": 'fo:margin-right="9cm" fo:margin-bottom="0.4cm" fo:text-indent="0.5cm"',
}
NAMESPACES = {"office": "office", "text": "text", "style": "style", "fo": "xsl-fo-compatible"}
OTHER_NAMESPACES = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink"'


def flat_odt(text, style):
    """With a running head and page numbers."""
    spaces = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in NAMESPACES.items())
    paragraphs = "".join(f'<text:p text:style-name="P">{escape(line)}</text:p>' for line in lines_of(text))
    number = '<text:page-number text:select-page="current"/>'
    head = f"<style:header><text:p>Bloggs {number}</text:p></style:header>" if "00%" in style else ""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
    <office:document {spaces} {OTHER_NAMESPACES} office:version="1.2"
    office:mimetype="application/vnd.oasis.opendocument.text">
    <office:automatic-styles><style:page-layout style:name="L">
    <style:page-layout-properties fo:page-width="21cm" fo:page-height="18cm" fo:margin="2cm"/></style:page-layout>
    <style:style style:name="P" style:family="paragraph"><style:paragraph-properties {style}/></style:style>
    <style:style style:name="H" style:family="text"><style:text-properties text:display="none"/></style:style>
    </office:automatic-styles><office:master-styles><style:master-page style:name="Standard" style:page-layout-name="L">
    {head}<style:footer><text:p>Page {number}</text:p></style:footer></style:master-page></office:master-styles>
    <office:body><office:text>{paragraphs}</office:text></office:body></office:document>"""


@pytest.mark.parametrize("format", ["docx", "odt", "rtf", "html", "pdf", "txt"])
def test_documents_from_libreoffice_give_the_same_components(libreoffice, tmp_path, format):
    originals = {}
    for name, style in PAGE_STYLES.items():
        for number, text in enumerate(ESSAYS if format == "pdf" else ESSAYS[:1]):
            originals[tmp_path / f"{name}{number}.fodt"] = text
            (tmp_path / f"{name}{number}.fodt").write_text(flat_odt(text, style), encoding="utf-8")
    converted = libreoffice(list(originals), format)
    for path, original in zip(converted, originals.values(), strict=True):
        assert seen(*read(path)) == seen(original), path.name
    assert argument(*read(converted[0])) == argument(ESSAYS[0])


NOTE = (
    '<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation>'
    f"<text:note-body><text:p>{'See, for more of this, a book by someone else; ' * 3}2020.</text:p>"
    "</text:note-body></text:note>"
)
DELETION = (
    '<text:tracked-changes><text:changed-region text:id="d"><text:deletion><office:change-info>'
    "<dc:creator>Jo</dc:creator><dc:date>2024-01-01T00:00:00</dc:date></office:change-info><text:p>never </text:p>"
    "</text:deletion></text:changed-region></text:tracked-changes>"
)


@pytest.mark.parametrize("format", ["docx", "odt", "rtf", "html", "pdf"])
def test_notes_hidden_text_and_references_are_left_out_and_named(libreoffice, tmp_path, caplog, format):
    references = "References\nBloggs, J. (2020). Why tea matters more than people think. Nowhere Press."
    document = flat_odt(ESSAY + references, PAGE_STYLES["indented"]).replace(". ", f".{NOTE} ", 3)
    document = document.replace(" should ", ' <text:a xlink:href="https://example.org/">should</text:a> ')
    document = document.replace(" and ", ' <text:span text:style-name="H">secretly </text:span>and ')
    if format not in ("html", "pdf"):  # which LibreOffice writes with deleted text in place
        document = document.replace("<office:text>", f"<office:text>{DELETION}")
        document = document.replace(" the ", ' <text:change text:change-id="d"/>the ', 1)
    (tmp_path / "essay.fodt").write_text(document, encoding="utf-8")
    [text] = read(*libreoffice([tmp_path / "essay.fodt"], format))
    assert seen(text) == seen(ESSAY) and text.rstrip().endswith("Nowhere Press.")
    assert "notes" in caplog.messages[0] and "headers or footers" in caplog.messages[0]


@pytest.mark.parametrize("format", ["xlsx", "csv:Text - txt - csv (StarCalc):59,34,1"])  # semicolons, Windows-1252
def test_tables_from_libreoffice_give_the_same_essays(libreoffice, tmp_path, format):
    pandas.DataFrame({"answer": ESSAYS, "mark": 3.5}).to_excel(tmp_path / "class.xlsx")
    assert list(map(seen, read(*libreoffice([tmp_path / "class.xlsx"], format)))) == list(map(seen, ESSAYS))


def test_a_spreadsheet_takes_no_cell_of_ours_for_a_formula(libreoffice, tmp_path):
    Output("csv", tmp_path / "out.csv", False).save(
        [claimgraph.Graph.from_dict(graph("[M =1+1] [C+ +2] [C- é]", "=3"))]
    )
    [path] = libreoffice([tmp_path / "out.csv"], "xlsx", "--infilter=CSV:44,34,76")
    rows = list(openpyxl.load_workbook(path).worksheets[0].iter_rows(min_row=2, values_only=True))
    assert [(row[0], row[6]) for row in rows] == [("'=3", "'=1+1"), ("'=3", "'+2"), ("'=3", "é")]

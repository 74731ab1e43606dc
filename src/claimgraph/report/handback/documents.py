"""The Word document that takes an essay's comments: the student's own, or a clean one with the same text."""

import posixpath
import re
from datetime import UTC, datetime
from io import BytesIO
from itertools import pairwise
from zipfile import ZipFile

import docx
from docx.document import Document as WordDocument
from docx.shared import Inches, Pt
from lxml import etree

from claimgraph.inputs.trees import xml_tree
from claimgraph.inputs.zips import Zip, transitional
from claimgraph.model_code.processing_document import Document
from claimgraph.terminal import NOT_IN_XML

_CONFORMANCE = re.compile(rb' \w+:conformance="strict"')


def clean_document(document: Document) -> WordDocument:
    """A paragraph for each of the essay's, with its lines as they were. It holds nothing but the text."""
    word, text = docx.Document(), document.text
    style, section, about = word.styles["Normal"], word.sections[0], word.core_properties
    style.font.name, style.font.size = "Calibri", Pt(11)
    style.paragraph_format.line_spacing, style.paragraph_format.space_after = 1.3, Pt(10)
    section.left_margin = section.right_margin = Inches(1)
    about.author = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    blocks = [span for span in (document.title, *document.paragraphs, document.references) if span]
    starts = {text.rfind("\n", 0, document.words[span.start].start) + 1 for span in blocks}
    last = word.add_paragraph()  # python-docx would search the whole body to add each paragraph at the end
    for start, end in pairwise(sorted({0, *starts, len(text)})):
        if lines := [line.rstrip() for line in text[start:end].splitlines() if line.strip()]:
            last.insert_paragraph_before(for_xml("\n".join(lines)))
    if text.strip():
        word.element.body.remove(last._element)
    return word


def for_xml(text: str) -> str:
    """One character stands for each that XML cannot hold, and white space stays white."""
    return NOT_IN_XML.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def own_document(archive: Zip) -> WordDocument:
    """Word opens what python-docx refuses: Strict files, and links to parts that are gone. Both are mended."""
    mended, names = BytesIO(), set(archive.namelist())
    with ZipFile(mended, "w") as copy:
        for name in names:
            data = archive.read(name)
            if name.endswith((".xml", ".rels")):
                data = _CONFORMANCE.sub(b"", transitional(data))
            copy.writestr(name, _without_dangling_links(data, name, names) if name.endswith(".rels") else data)
    return docx.Document(mended)


def _without_dangling_links(data: bytes, name: str, names: set[str]) -> bytes:
    """Such a link then leads out of the file, so that whatever cites it stays valid."""
    links, folder = xml_tree(data, name), posixpath.dirname(posixpath.dirname(name))
    for link in links:
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
        if target not in names:
            link.set("TargetMode", "External")
    return etree.tostring(links)

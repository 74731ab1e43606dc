"""The text of a docx or an odt, one paragraph a line. Tracked changes count as accepted."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from lxml import etree

from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.submission import MAX_CHARACTERS, PICTURES, Content, too_long
from claimgraph.inputs.trees import leave_out, xml_tree
from claimgraph.inputs.zips import Zip, transitional

MAX_DOCUMENT_BYTES = 100_000_000  # a document's file, and what a docx or an odt unpacks to
SMALLER = "Remove its pictures, or save it as text."
_HEADS = "headers or footers"

_WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
_VANISHES = "w:rPr/w:vanish[not(@w:val = '0' or @w:val = 'false' or @w:val = 'off')]"
_HIDING_STYLE = "[contains($hiding, concat('|', @w:val, '|'))]"
_DOCX_LEFT_OUT = {
    "deleted text": "//w:del[.//w:r]",
    "footnotes": "//w:footnoteReference",
    "endnotes": "//w:endnoteReference",
    "comments": "//w:commentReference",
    "equations": "//*[local-name() = 'oMath']",
    "embedded documents": "//w:altChunk",
    "unfilled placeholders": "//w:sdt[w:sdtPr/w:showingPlcHdr]",
    PICTURES: "//*[self::w:drawing or self::w:pict][not(.//w:t)]",
    "hidden text": f"//w:r[{_VANISHES} or w:rPr/w:rStyle{_HIDING_STYLE} or ($hiding and "
    f"ancestor::w:p[1]/*[1]/w:pStyle{_HIDING_STYLE})][normalize-space()]",
}
_DOCX_CHARACTERS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}

_ODF = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "style", "text", "drawing")}
_ODT_LEFT_OUT = {
    "hidden text": ".//*[self::text:hidden-text or @text:display = 'none' "
    "or ($hiding and contains($hiding, concat('|', @text:style-name, '|')))]",
    "deleted text": ".//text:deletion",
    "footnotes or endnotes": ".//text:note",
    "comments": ".//office:annotation",
    "embedded documents": ".//drawing:frame[drawing:object or drawing:object-ole]",
    "unfilled placeholders": ".//text:placeholder",
    PICTURES: ".//drawing:frame[drawing:image]",
}
# Noncharacters stand for white space while the rest is collapsed.
_ODT_SPACES = {"s": "\ufdd0", "tab": "\ufdd1", "line-break": "\ufdd2"}
_REAL_SPACES = str.maketrans("".join(_ODT_SPACES.values()), " \t\n")
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")


def read_docx(data: bytes, name: str, encoding: str | None = None) -> Content:
    archive = Zip(BytesIO(data), name, MAX_DOCUMENT_BYTES, SMALLER)
    [main] = _found(archive, "*[contains(@Type, 'relationships/officeDocument')]/@Target", "_rels/.rels")
    [body] = _found(archive, "w:body", re.escape(main.lstrip("/")))
    pieces, left_out = walk_docx(body, hiding_styles(archive))
    left_out += [_HEADS] * bool(_found(archive, "//w:t", r"\w+/(header|footer)\d*\.xml"))
    return Content("".join(text for _, text in pieces).removesuffix("\n"), left_out)


def _found(archive: Zip, pattern: str, parts: str) -> list[Any]:
    names = (name for name in archive.namelist() if re.fullmatch(parts, name))
    trees = (xml_tree(transitional(archive.read(name)), archive.name) for name in names)
    return [item for tree in trees for item in tree.xpath(pattern, namespaces=_WORD)]


def hiding_styles(archive: Zip) -> str:
    return "".join(f"|{style}|" for style in _found(archive, f"*[{_VANISHES}]/@w:styleId", r"\w+/styles\d*\.xml"))


def walk_docx(body: Any, hiding: str) -> tuple[Iterator[tuple[Any, str]], list[str]]:
    """Each node that holds some of the essay, with that text, and words for what is left out. It changes the tree."""
    for paragraph in body.xpath(f"//w:pPr[w:rPr/w:del or w:rPr/w:moveFrom or {_VANISHES}]/..", namespaces=_WORD):
        paragraph.set("joins", "next")  # its end is deleted or hidden
    for emoji in [symbol.getparent().getparent() for symbol in body.iterfind(".//{*}Choice/{*}symEx")]:
        emoji.tag, emoji.text = f"{{{_WORD['w']}}}t", emoji.findtext("{*}Fallback/{*}t")  # only that has it as text
    # A text box is stored twice, the second time as a fallback for old readers.
    etree.strip_elements(body, "{*}Fallback", "{*}moveFrom", "{*}tabs")
    left_out = leave_out(body, _DOCX_LEFT_OUT, namespaces=_WORD, hiding=hiding)
    _unnest(body, "self::w:p", _WORD)
    characters = {f"{{{_WORD['w']}}}{tag}": text for tag, text in (_DOCX_CHARACTERS | {"t": ""}).items()}
    nodes = (node for _, node in etree.iterwalk(body, tag=list(characters)) if not node.get("joins"))
    return ((node, characters[node.tag] or node.text or "") for node in nodes), left_out


def read_odt(data: bytes, name: str, encoding: str | None = None) -> Content:
    archive = Zip(BytesIO(data), name, MAX_DOCUMENT_BYTES, SMALLER)
    trees = [xml_tree(archive.read(part), name) for part in ("content.xml", "styles.xml") if part in archive.namelist()]

    def found(pattern: str) -> list[Any]:
        return [item for tree in trees for item in tree.xpath(pattern, namespaces=_ODF)]

    if (body := trees[0].find("office:body/office:text", _ODF)) is None:
        raise ClaimgraphError(f"{name} is another kind of OpenDocument than a text. Save the essay as .odt.")
    if sum(abs(int(count)) for count in found("//text:s/@text:c")) > MAX_CHARACTERS:
        raise too_long(name)
    hiding = "".join(f"|{style}|" for style in found("//style:style[*/@text:display = 'none']/@style:name"))
    left_out = leave_out(body, _ODT_LEFT_OUT, namespaces=_ODF, hiding=hiding)
    left_out += [_HEADS] * bool(found("//style:master-page//text:p[normalize-space()]"))
    etree.strip_elements(body, "{*}desc", "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}title")
    for tag, character in _ODT_SPACES.items():
        for space in body.iterfind(f".//text:{tag}", _ODF):
            space.text = character * int(space.get(f"{{{_ODF['text']}}}c", 1))
    _unnest(body, "self::text:p or self::text:h", _ODF)
    lines = (etree.tostring(node, method="text", encoding=str, with_tail=False) for node in body.iter("{*}p", "{*}h"))
    return Content("\n".join(_WHITE_SPACE.sub(" ", line) for line in lines).translate(_REAL_SPACES), left_out)


def _unnest(body: Any, is_paragraph: str, namespaces: dict[str, str]) -> None:
    """Put the paragraphs of a text box after the one that holds it."""
    around = f"ancestor::*[{is_paragraph}]"
    for paragraph in reversed(body.xpath(f"descendant::*[{is_paragraph}][{around}]", namespaces=namespaces)):
        paragraph.xpath(around, namespaces=namespaces)[0].addnext(paragraph)

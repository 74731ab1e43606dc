"""The text of a document, one paragraph a line. Tracked changes count as accepted, and what is left out is named."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import regex
from charset_normalizer.utils import any_specified_encoding

from claimgraph.errors import ClaimgraphError, reading, require
from claimgraph.inputs.markup import html_text
from claimgraph.text import (
    MAX_CHARACTERS,
    MAX_DOCUMENT_BYTES,
    MAX_LINE_CHARACTERS,
    check_file_size,
    check_unpacked_size,
    decode,
    too_long,
    warn_unread,
    with_pairs_joined,
)

_PICTURES = "pictures"
_HEADS = "headers or footers"
_SMALLER = "Remove its pictures, or save it as text."

_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_TRANSITIONAL = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_VANISHES = "w:rPr/w:vanish[not(@w:val = '0' or @w:val = 'false' or @w:val = 'off')]"
# A text box is stored twice, the second time as a fallback for old readers.
_DOCX_PARAGRAPHS = ".//w:p[not(ancestor::*[local-name() = 'Fallback'])]"
# python-docx's own paragraph text lacks tracked insertions and the content of fields and controls.
_DOCX_RUNS = ".//w:r[count(ancestor::w:p) = {depth}][not(ancestor::w:del or ancestor::w:moveFrom)]"
_DOCX_JOINS_NEXT = f"w:pPr[w:rPr/w:del or w:rPr/w:moveFrom or {_VANISHES}]"
_DOCX_UNREAD = {
    "deleted text": ".//w:del//w:r",
    "footnotes": ".//w:footnoteReference",
    "endnotes": ".//w:endnoteReference",
    "comments": ".//w:commentReference",
    "equations": ".//*[local-name() = 'oMath']",
    "embedded documents": ".//w:altChunk",
    _PICTURES: ".//*[self::w:drawing or self::w:pict][not(.//w:t)]",
}

_ODT_PARAGRAPH = "*[self::text:p or self::text:h]"
_ODT_PIECES = "node()[self::text() or self::text:s or self::text:tab or self::text:line-break]"
_ODT_HIDDEN = "self::text:hidden-text or @text:display = 'none' or (@text:style-name and contains({styles}, {style}))"
_ODT_UNREAD = {
    "deleted text": "self::text:deletion",
    "footnotes or endnotes": "self::text:note",
    "comments": "self::office:annotation",
    "embedded documents": "self::draw:frame[draw:object or draw:object-ole]",
    _PICTURES: "self::draw:frame[draw:image]",
}

_RTF_PICTURE_DATA = regex.compile(r"(?<![\da-fA-F\r\n])[\da-fA-F\r\n]{1000,}+(?=\s*+\})")
# striprtf reads hidden and deleted text. Each lasts until it is turned off, or to the end of its group.
_RTF_UNSEEN = regex.compile(
    r"\\\\(*SKIP)(*FAIL)|\\(?<word>v|deleted)1?(?![a-z\d])"
    r"(?:[^\\{}]++|\\(?!(?P=word)0|plain).|(?<group>\{(?:[^\\{}]++|\\.|(?&group))*+\}?))*+",
    regex.DOTALL,
)
_RTF_UNREAD = {
    _HEADS: r"\{\\(?:header|footer)[lrf]?\b",
    "footnotes or endnotes": r"[{*]\\footnote\b",
    "comments": r"[{*]\\annotation\b",
    "text boxes": r"[{*]\\shptxt\b",
    _PICTURES: r"\{\\(?:pict|NeXTGraphic)\b",
}
_TOLD_APART = {None, "ascii", "cp1252", "latin_1", "utf_8"}  # by `decode`, whatever a page declares


def read_docx(path: Path) -> str:
    require("docx", path)
    from docx.oxml import parse_xml
    from docx.package import Package

    with reading(path, "a Word document"):
        check_file_size(path)
        check_unpacked_size(path, MAX_DOCUMENT_BYTES, _SMALLER)

        def parts(owner: Any, *kinds: str) -> list[Any]:
            """Strict Open XML differs in its namespaces, by which python-docx finds parts and elements."""
            return [link.target_part for link in owner.rels.values() if link.reltype.rsplit("/")[-1] in kinds]

        def xml(part: Any) -> Any:
            return parse_xml(part.blob.replace(_STRICT, _TRANSITIONAL))

        [main] = parts(Package.open(str(path)), "officeDocument")
        body, pieces = xml(main).body, []
        hiding = {name for part in parts(main, "styles") for name in xml(part).xpath(f"*[{_VANISHES}]/@w:styleId")}
        unread = {kind: bool(body.xpath(pattern)) for kind, pattern in _DOCX_UNREAD.items()}
        unread[_HEADS] = any(xml(part).xpath(".//w:t") for part in parts(main, "header", "footer"))
        for line_break in body.xpath(".//w:br"):
            line_break.attrib.clear()  # or a page break would give no character
        for paragraph in body.xpath(_DOCX_PARAGRAPHS):
            for run in paragraph.xpath(_DOCX_RUNS.format(depth=len(paragraph.xpath("ancestor-or-self::w:p")))):
                if not (run.xpath(_VANISHES) or (hiding and hiding & {run.style, paragraph.style})):
                    pieces.append(run.text)
                elif run.text.strip():
                    unread["hidden text"] = True
            pieces.append("" if paragraph.xpath(_DOCX_JOINS_NEXT) else "\n")
    return _reported(path, "".join(pieces).removesuffix("\n"), [kind for kind in unread if unread[kind]])


def read_odt(path: Path) -> str:
    require("odfdo", path)
    import odfdo

    with reading(path, "an OpenDocument text"):
        check_file_size(path)
        check_unpacked_size(path, MAX_DOCUMENT_BYTES, _SMALLER)
        document = odfdo.Document(path)
        body, styles = document.body, document.styles.root
        if body.tag != "office:text":
            raise ClaimgraphError(f"{path} is another kind of OpenDocument than a text. Save the essay as .odt.")
        if sum(abs(int(str(count))) for count in body.xpath(".//text:s/@text:c")) > MAX_CHARACTERS:
            raise too_long(str(path))
        hiding = "//style:style[style:text-properties/@text:display = 'none']/@style:name"
        names = "".join(f"|{name}|" for root in (body, styles) for name in root.xpath(hiding))
        hidden = _ODT_HIDDEN.format(styles=f'"{names}"', style="concat('|', @text:style-name, '|')")
        tests = {"hidden text": hidden, **_ODT_UNREAD}
        unread = [kind for kind, test in tests.items() if body.xpath(f".//*[{test}]")]
        unread += [_HEADS] * bool(styles.xpath("//style:master-page//text:p[normalize-space()]"))
        shown = f"[not(ancestor-or-self::*[{' or '.join(tests.values())} or self::svg:title or self::svg:desc])]"
        lines = []
        for paragraph in body.get_elements(f".//{_ODT_PARAGRAPH}{shown}"):
            depth = len(paragraph.xpath(f"ancestor-or-self::{_ODT_PARAGRAPH}"))
            pieces = paragraph.xpath(f".//{_ODT_PIECES}[count(ancestor::{_ODT_PARAGRAPH}) = {depth}]{shown}")
            # Only elements stand for white space beyond a single space.
            lines.append("".join(re.sub(r"[ \t\r\n]+", " ", p) if isinstance(p, str) else str(p) for p in pieces))
    return _reported(path, "\n".join(lines), unread)


def read_rtf(path: Path) -> str:
    require("striprtf", path)
    from striprtf.striprtf import rtf_to_text

    with reading(path, "RTF"):
        check_file_size(path)
        rtf = _RTF_PICTURE_DATA.sub("", path.read_bytes().decode("cp1252", "replace")).removeprefix("ï»¿").strip()
        if not rtf.startswith("{\\rtf") or not rtf.rstrip("\0\r\n ").endswith("}"):
            raise ClaimgraphError(f"{path} is not RTF, or is cut short. Open it, and save it again as .docx.")
        if len(rtf) > MAX_LINE_CHARACTERS:
            raise too_long(str(path))
        unread = [kind for kind, pattern in _RTF_UNREAD.items() if re.search(pattern, rtf)]
        unseen = {match["word"] for match in _RTF_UNSEEN.finditer(rtf) if rtf_to_text(match[0]).strip()}
        unread += [kind for word, kind in [("v", "hidden text"), ("deleted", "deleted text")] if word in unseen]
        # striprtf would put a link's address after its text, and a bar after a table's cell.
        rtf = _RTF_UNSEEN.sub(r"\\v0 ", rtf).replace("{\\field{", "{\\field {")
        rtf = re.sub(r"\\fcharset\d+", r"\g<0> font;", rtf)  # it searches very long for a name that has no end
        text = rtf_to_text(re.sub(r"(?<!\\)\\(?:nest)?cell\b", r"\\par", rtf))
    return _reported(path, with_pairs_joined(text).rstrip("\n"), unread)


def read_html(path: Path, encoding: str | None = None) -> str:
    with reading(path, "HTML"):
        check_file_size(path)
        data = path.read_bytes()
    declared = any_specified_encoding(data)
    encoding = encoding or (None if declared in _TOLD_APART else declared)
    return html_text(decode(data, str(path), encoding), str(path))


def _reported(path: Path, text: str, unread: Sequence[str]) -> str:
    if _PICTURES in unread and not text.strip():
        raise ClaimgraphError(f"{path} holds pictures and no text. Run text recognition (OCR) on them, or type it in.")
    warn_unread(path, unread)
    return text

"""The text of a Word document or a PDF. A PDF's printed lines are joined into paragraphs by where they stand."""

import logging
import re
import unicodedata
from collections import Counter
from contextlib import closing
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from statistics import median_low
from threading import Lock
from typing import Any, NamedTuple

from claimgraph.errors import ClaimgraphError, reading, require
from claimgraph.text import (
    MAX_CHARACTERS,
    MAX_DOCUMENT_BYTES,
    MAX_PAGES,
    check_file_size,
    check_unpacked_size,
    too_long,
)

# A text box is stored twice, the second time as a fallback for old readers.
_PARAGRAPHS = ".//w:p[not(ancestor::*[local-name() = 'Fallback'])]"
# python-docx's own paragraph text lacks tracked insertions and the content of fields and controls.
_RUNS = ".//w:r[count(ancestor::w:p) = {depth}][not(ancestor::w:del or ancestor::w:moveFrom)]"
_NOT_READ = {"footnotes": ".//w:footnoteReference | .//w:endnoteReference", "embedded documents": ".//w:altChunk"}

logger = logging.getLogger(__name__)
_PAGE_NUMBER = re.compile(r"\W*(page )?\d{1,3}( ?(of|/) ?\d{1,3})?\W*", re.IGNORECASE)
_ENDS_SENTENCE = re.compile(r"[.!?:…][\"'”’)\d]*$")
_BROKEN_WORD = re.compile(r"\w+(?=[-–—]$)")
_WIDER_GAP = 1.15  # times the usual distance between lines
_LINE = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")  # PDFium marks a hyphen that ends a line with 2
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_MAX_STAMP_CHARACTERS = 100  # a scanner's stamp or a page number
_PDFIUM = Lock()  # it is not safe in threads


def read_docx(path: Path) -> str:
    """One paragraph a line, with tracked changes accepted. Headers, footers, footnotes and comments are left out."""
    require("docx", path)
    import docx

    with reading(path, "a Word document"):
        check_file_size(path)
        check_unpacked_size(path, MAX_DOCUMENT_BYTES, "Remove its pictures, or save it as text.")
        body, lines = docx.Document(str(path)).element.body, []
        for paragraph in body.xpath(_PARAGRAPHS):
            runs = paragraph.xpath(_RUNS.format(depth=len(paragraph.xpath("ancestor-or-self::w:p"))))
            lines.append("".join(run.text for run in runs))
    text = "\n".join(lines)
    if not text.strip() and body.xpath(".//w:drawing | .//w:pict"):
        raise ClaimgraphError(f"{path} holds pictures and no text. Run text recognition (OCR) on them, or type it in.")
    for name, pattern in _NOT_READ.items():
        if body.xpath(pattern):
            logger.warning(f"{path} has {name}, which are not read.")
    return text


class Line(NamedTuple):
    """Lengths are in points, and `bottom` counts up from the foot of the page."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    lead: float  # the width of its first word and a space


class _Frame(NamedTuple):
    """The margins, and the distance between the lines of a paragraph."""

    left: float
    right: float
    gap: float


def reflow(pages: list[list[Line]]) -> str:
    """One paragraph a line."""
    pages = _without_running_heads(pages)
    lines = [line for page in pages for line in page]
    if not lines:
        return ""
    gaps = [a.bottom - b.bottom for page in pages for a, b in pairwise(page) if a.bottom - b.bottom > b.height / 2]
    inside = [a.bottom - b.bottom for a, b in pairwise(lines) if b.text[0].islower() and a.bottom > b.bottom + 1]
    left = median_low([line.left for line in lines if line.text[0].islower()] or [line.left for line in lines])
    frame = _Frame(left, max(line.right for line in lines), median_low(inside or gaps or [0]))
    words = set(re.findall(r"\w+", " ".join(line.text for line in lines).lower()))
    pieces = [lines[0].text]
    for (before, line), (_, after) in pairwise(pairwise([*lines, lines[-1]])):
        if _starts_paragraph(before, line, after, frame):
            pieces.append("\n")
        elif not (broken := _BROKEN_WORD.search(before.text)):
            pieces.append(" ")
        elif before.text[-1] == "-" and (broken[0] + re.split(r"\W", line.text)[0]).lower() in words:
            pieces[-1] = before.text[:-1]  # the word has no hyphen where it stands whole
        pieces.append(line.text)
    return "".join(pieces)


def _starts_paragraph(before: Line, line: Line, after: Line, frame: _Frame) -> bool:
    ended = bool(_ENDS_SENTENCE.search(before.text))
    if line.text[0].islower() and not ended:
        return False
    if before.bottom - line.bottom > _WIDER_GAP * frame.gap:
        return True
    indent = line.left - line.height / 2
    if indent > frame.left and (ended or indent > after.left):
        return True
    return before.right + line.lead + 1 < frame.right  # the next word would have fitted


def _without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop a page's highest and lowest line if it is a page number, or recurs there apart from its digits."""
    edges = [
        {min(page, key=attrgetter("bottom")), max(page, key=attrgetter("bottom"))} if page else set() for page in pages
    ]
    uses = Counter(key for edge in edges for key in set(map(_pattern, edge)))
    return [
        [
            line
            for line in page
            if line not in edge or not (uses[_pattern(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text))
        ]
        for page, edge in zip(pages, edges, strict=True)
    ]


def _pattern(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "0", line.text), round(line.bottom)


def read_pdf(path: Path) -> str:
    """One paragraph a line, without page numbers and running heads."""
    require("pypdfium2", path)
    import pypdfium2

    with reading(path, "a PDF"), _PDFIUM:
        check_file_size(path)
        with closing(pypdfium2.PdfDocument(path.read_bytes())) as document:
            if len(document) > MAX_PAGES:
                raise ClaimgraphError(
                    f"{path} has {len(document):,} pages, and the limit is {MAX_PAGES}. Save each essay on its own."
                )
            pages, scans, size = [], [], 0
            for number, page in enumerate(document, 1):
                text = page.get_textpage()
                if (size := size + text.count_chars()) > MAX_CHARACTERS:
                    raise too_long(str(path))
                pages.append(_lines(text))
                if text.count_chars() < _MAX_STAMP_CHARACTERS and _is_picture(page, has_text=bool(pages[-1])):
                    scans.append(number)
    remedy = "Run text recognition (OCR) on it, or use the file that it was made from."
    if scans and len(scans) == len(pages):
        raise ClaimgraphError(f"{path} holds pictures and no text, as a scan does. {remedy}")
    if scans:
        logger.warning(f"{path}: nothing was read from the picture on page {', '.join(map(str, scans))}. {remedy}")
    return reflow(pages)


def _is_picture(page: Any, *, has_text: bool) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_PATH

    if any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE])):
        return True
    return not has_text and len(list(page.get_objects([FPDF_PAGEOBJ_PATH]))) > 10  # letters drawn as outlines


def _lines(page: Any) -> list[Line]:
    from pypdfium2.raw import FPDFText_GetUnicode

    # One character for each of PDFium's indices, which its own text of a page does not promise.
    text = "".join(chr(FPDFText_GetUnicode(page.raw, index) or 0xFFFD) for index in range(page.count_chars()))
    lines = []
    for match in _LINE.finditer(text):
        first_word = re.split(r"(?<=\s)(?=\S)|(?<=\w[-–—/])", match[0])[0]
        left, bottom, _, top = page.get_charbox(match.start(), loose=True)
        if first_word[-1].isspace():
            lead = page.get_charbox(match.start() + len(first_word), loose=True)[0] - left
        else:
            lead = page.get_charbox(match.start() + len(first_word) - 1, loose=True)[2] - left + (top - bottom) / 2
        words = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), match[0].replace("\x02", "-"))
        lines.append(
            Line(
                text=words.encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
                left=left,
                right=page.get_charbox(match.end() - 1, loose=True)[2],
                bottom=bottom,
                height=top - bottom,
                lead=lead,
            )
        )
    return lines

"""Read a PDF's printed lines with PDFium, and from them its text."""

import logging
import re
import unicodedata
from contextlib import closing
from operator import attrgetter
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from claimgraph.errors import ClaimgraphError, reading, require
from claimgraph.inputs.pdf_layout import NOTE_LABEL, SMALLER, Line, Page, body_lines, reflow
from claimgraph.text import MAX_CHARACTERS, MAX_PAGES, check_file_size, too_long, warn_unread, with_pairs_joined

_STRETCH = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")  # PDFium marks a hyphen that ends a line with 2
_RAISED_LABEL = re.compile(rf"{NOTE_LABEL.pattern}(?:[,–-]\d+)*")
_BASE_OF_POWER = re.compile(r"(?:\b(?:\d+|[b-zB-HJ-Z]|[ckm]m|ft|mi|mc))$")  # as in 10², x² and km²
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_MAX_STAMP_CHARACTERS = 100  # a scanner's stamp or a page number
_PDFIUM = Lock()  # it is not safe in threads

logger = logging.getLogger(__name__)


class _Glyph(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom


def read_pdf(path: Path) -> str:
    """One paragraph a line, without notes, page numbers, heads and feet."""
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
                _, bottom, _, top = page.get_bbox()
                pages.append(Page([_line(row) for row in _rows(text)], bottom, top))
                if text.count_chars() < _MAX_STAMP_CHARACTERS and _is_picture(page, has_text=bool(pages[-1].lines)):
                    scans.append(number)
    remedy = "Run text recognition (OCR) on it, or use the file that it was made from."
    if scans and len(scans) == len(pages):
        raise ClaimgraphError(f"{path} holds pictures and no text, as a scan does. {remedy}")
    if scans:
        logger.warning(f"{path}: nothing was read from the picture on page {', '.join(map(str, scans))}. {remedy}")
    lines, unread = body_lines(pages)
    warn_unread(path, unread)
    return reflow(lines)


def _is_picture(page: Any, *, has_text: bool) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_PATH

    if any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE])):
        return True
    return not has_text and len(list(page.get_objects([FPDF_PAGEOBJ_PATH]))) > 10  # letters drawn as outlines


def _rows(page: Any) -> list[list[_Glyph]]:
    """The glyphs of each printed line. PDFium also ends a line where the type is raised or lowered."""
    from pypdfium2.raw import FPDFText_GetUnicode

    # One character for each of PDFium's indices, which its own text of a page does not promise.
    text = "".join(chr(FPDFText_GetUnicode(page.raw, index) or 0xFFFD) for index in range(page.count_chars()))
    rows: list[list[_Glyph]] = []
    for match in _STRETCH.finditer(text):
        glyphs = [_Glyph(text[index], *page.get_charbox(index, loose=True)) for index in range(*match.span())]
        first, last = glyphs[0], rows[-1][-1] if rows else glyphs[0]
        overlap = min(first.top, last.top) - max(first.bottom, last.bottom)
        if first.left > last.left and overlap > min(first.height, last.height) / 3:
            is_spaced = first.left - last.right > max(first.height, last.height) / 10
            rows[-1] += [last._replace(text=" ")] * is_spaced + glyphs
        else:
            rows.append(glyphs)
    return rows


def _line(row: list[_Glyph]) -> Line:
    letters = sorted((glyph for glyph in row if not glyph.text.isspace()), key=attrgetter("height"))
    usual = letters[len(letters) // 2]
    text = "".join(glyph.text for glyph in row)
    first_word = re.split(r"(?<=\s)(?=\S)|(?<=\w[-–—/])", text)[0]
    lead = row[len(first_word)].left if first_word[-1].isspace() else row[len(first_word) - 1].right + usual.height / 2

    def is_raised(glyph: _Glyph) -> bool:
        return glyph.height < SMALLER * usual.height and glyph.bottom > usual.bottom + usual.height / 6

    raised = "".join(glyph.text if is_raised(glyph) else " " for glyph in row)
    marks = [
        match
        for match in _RAISED_LABEL.finditer(raised)
        if match.start() and not _BASE_OF_POWER.search(text, max(match.start() - 9, 0), match.start())
    ]
    hidden = {index for match in marks for index in range(*match.span())}
    text = "".join(character for index, character in enumerate(text) if index not in hidden).replace("\x02", "-")
    return Line(
        text=with_pairs_joined(_LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)).strip(),
        left=row[0].left,
        right=row[-1].right,
        bottom=usual.bottom,
        height=usual.height,
        lead=lead - row[0].left,
        marks=tuple(label for match in marks for label in NOTE_LABEL.findall(match[0])),
        starts_raised=is_raised(row[0]),
    )

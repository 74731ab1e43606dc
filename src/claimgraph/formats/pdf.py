"""The text of a PDF."""

import logging
import re
import unicodedata
from contextlib import closing
from pathlib import Path
from threading import Lock
from typing import Any

from claimgraph.errors import ClaimgraphError, reading
from claimgraph.extras import require
from claimgraph.formats.limits import MAX_CHARACTERS, MAX_PAGES, check_file_size, too_long
from claimgraph.formats.reflow import Line, reflow

_LINE = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")  # PDFium marks a hyphen that ends a line with 2
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_MAX_STAMP_CHARACTERS = 100  # a scanner's stamp or a page number
_PDFIUM = Lock()  # it is not safe in threads

logger = logging.getLogger(__name__)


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

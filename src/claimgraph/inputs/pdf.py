"""Read a PDF's printed lines with PDFium, and from them its text."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from operator import attrgetter
from statistics import median_low, mode
from threading import Lock
from typing import Any, NamedTuple
from unicodedata import normalize

from claimgraph.errors import ClaimgraphError, require
from claimgraph.inputs.pdf_layout import NOTE_LABEL, SMALLER, Line, Page, body_lines, reflow
from claimgraph.inputs.submission import MAX_CHARACTERS, PICTURES, Content, too_long

MAX_PAGES = 500
_STRETCH = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")  # PDFium marks a hyphen that ends a line with 2
_RAISED_LABEL = re.compile(rf"{NOTE_LABEL.pattern}(?:[,–-]\d+)*")
_BASE_OF_POWER = re.compile(r"(?:\b(?:\d+|[b-zB-HJ-Z]|[ckm]m|ft|mi|mc))$")  # as in 10², x² and km²
_LINE_NUMBER = re.compile(r"\d{1,4}(?:\s+|$)")
# Unicode's ligatures, and those of Calibri, which files often name by unrelated letters.
_CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf", "Ō": "ft"}
_LIGATURE = re.compile("[\ufb00-\ufb06]|[ƟƩƫƞ](?=[a-z])|(?<=[a-z])[ƟƩƫƞŌ]")
_UNREADABLE = re.compile("[a-z][\ufffd\ue000-\uf8ff]|[\ufffd\ue000-\uf8ff][a-z]")
_WATERMARK_SIZE = 4  # times the usual height of a letter
_MAX_STAMP_CHARACTERS = 100  # a scanner's stamp or a page number
_PDFIUM = Lock()  # it is not safe in threads


class _Glyph(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom


def read_pdf(data: bytes, name: str, encoding: str | None = None) -> Content:
    """One paragraph a line, without notes, page numbers, heads and feet."""
    require("pypdfium2", name)
    import pypdfium2

    with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
        if len(document) > MAX_PAGES:
            raise ClaimgraphError(
                f"{name} has {len(document):,} pages, and the limit is {MAX_PAGES}. Save each essay on its own."
            )
        document.init_forms()
        texts, size = [], 0
        for page in document:
            texts.append(page.get_textpage())
            if (size := size + texts[-1].count_chars()) > MAX_CHARACTERS:
                raise too_long(name)
        left_out: dict[str, None] = {}
        pages = [_page(text, left_out) for text in texts]
        boxes = [box for text in texts for box in _boxes(text.page, document.formenv)]
        scans = [
            str(number)
            for number, (text, page) in enumerate(zip(texts, pages, strict=True), 1)
            if text.count_chars() < _MAX_STAMP_CHARACTERS and _is_picture(text.page, has_text=bool(page.lines))
        ]
    lines, parts = body_lines(pages)
    printed, typed = reflow(lines), "\n".join(text for _, text in boxes)
    if len(typed) > max(len(printed), _MAX_STAMP_CHARACTERS):  # a worksheet, with the essay in its boxes
        return Content(typed, ["the printed text around the boxes"] * bool(printed))
    if scans and len(scans) == len(pages):
        return Content("", [PICTURES])
    parts += [f"the picture on page {', '.join(scans)}, which may need text recognition (OCR)"] * bool(scans)
    parts += ["comments"] * any(not is_field for is_field, _ in boxes)
    parts += ["some letters that could not be read"] * bool(_UNREADABLE.search(printed))
    return Content("\n".join([printed, *(text for is_field, text in boxes if is_field)]), [*parts, *left_out])


def _boxes(page: Any, form: Any) -> Iterator[tuple[bool, str]]:
    """What was typed into a page's form fields and annotations, and for each whether it is a field."""
    from pypdfium2 import raw

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        box = raw.FPDFPage_GetAnnot(page, index)
        is_field = bool(form) and raw.FPDFAnnot_GetFormFieldType(form, box) == raw.FPDF_FORMFIELD_TEXTFIELD
        is_note = raw.FPDFAnnot_GetSubtype(box) in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT)
        value, contents = raw.FPDFAnnot_GetFormFieldValue, raw.FPDFAnnot_GetStringValue
        fill = partial(value, form, box) if is_field else partial(contents, box, b"Contents")
        buffer = (ctypes.c_ushort * (fill(None, 0) // 2 if is_field or is_note else 0))()
        fill(buffer, ctypes.sizeof(buffer))
        raw.FPDFPage_CloseAnnot(box)
        if text := bytes(buffer)[:-2].decode("utf-16-le", "replace").strip():
            yield is_field, re.sub(r"\r\n?", "\n", text)


def _is_picture(page: Any, *, has_text: bool) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_PATH

    if any(True for _ in page.get_objects([FPDF_PAGEOBJ_IMAGE])):
        return True
    return not has_text and len(list(page.get_objects([FPDF_PAGEOBJ_PATH]))) > 10  # letters drawn as outlines


def _page(text: Any, left_out: dict[str, None], *, may_turn: bool = True) -> Page:
    """The page's lines, turned upright. Words for what is no part of them are added to `left_out`."""
    from pypdfium2.raw import FPDFText_GetCharAngle, FPDFText_GetUnicode

    # One character for each of PDFium's indices, which its own text of a page does not promise.
    characters = [chr(FPDFText_GetUnicode(text.raw, index) or 0xFFFD) for index in range(text.count_chars())]
    angles = {n: FPDFText_GetCharAngle(text.raw, n) for n, one in enumerate(characters) if not one.isspace()}
    turns = mode([round(angle / math.pi * 2) % 4 for angle in angles.values()] or [0])
    if may_turn and text.page.get_rotation() != -turns % 4 * 90:  # PDFium orders the lines as they are shown
        text.page.set_rotation(-turns % 4 * 90)
        return _page(text.page.get_textpage(), left_out, may_turn=False)
    glyphs = [_Glyph(one, *_turned(text.get_charbox(n, loose=True), turns)) for n, one in enumerate(characters)]
    usual = median_low([glyphs[index].height for index in angles] or [0])
    # A slant that stands for italics shows as a small angle. A large first letter is one glyph alone.
    askew = {index for index, angle in angles.items() if math.cos(angle - turns * math.pi / 2) < 0.9}
    huge = {index for index in angles if glyphs[index].height > _WATERMARK_SIZE * usual}
    if stamped := askew | {index for index in huge if {index - 1, index + 1} & huge}:
        left_out["a watermark or other text that is askew or huge"] = None
    gap = _Glyph("\n", 0, 0, 0, 0)
    rows = _rows([gap if index in stamped else glyph for index, glyph in enumerate(glyphs)])
    if (unnumbered := _without_line_numbers(rows)) != rows:
        left_out["line numbers"] = None
    _, bottom, _, top = _turned(text.page.get_bbox(), turns)
    return Page(list(map(_line, unnumbered)), bottom, top)


def _turned(box: tuple[float, ...], turns: int) -> tuple[float, ...]:
    """A box, as seen when text that is turned clockwise by that many right angles stands upright."""
    for _ in range(turns):
        left, bottom, right, top = box
        box = (-top, left, -bottom, right)
    return box


def _without_line_numbers(rows: list[list[_Glyph]]) -> list[list[_Glyph]]:
    """They stand in the margin, well to the left of all text."""
    numbers = [_LINE_NUMBER.match("".join(glyph.text for glyph in row)) for row in rows]
    rests = [row[number.end() :] if number else row for row, number in zip(rows, numbers, strict=True)]
    margin = min((rest[0].left for rest in rests if rest), default=-math.inf)
    ends = [row[len(number[0].rstrip()) - 1] if number else None for row, number in zip(rows, numbers, strict=True)]
    kept = [
        rest if end and end.right + end.height / 2 < margin else row
        for row, rest, end in zip(rows, rests, ends, strict=True)
    ]
    return list(filter(None, kept))


def _rows(page: list[_Glyph]) -> list[list[_Glyph]]:
    """The glyphs of each printed line. PDFium also ends a line where the type is raised or lowered."""
    rows: list[list[_Glyph]] = []
    for match in _STRETCH.finditer("".join(glyph.text for glyph in page)):
        glyphs = page[match.start() : match.end()]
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
        text=_LIGATURE.sub(lambda found: _CALIBRI.get(found[0]) or normalize("NFKC", found[0]), text).strip(),
        left=row[0].left,
        right=row[-1].right,
        bottom=usual.bottom,
        height=usual.height,
        lead=lead - row[0].left,
        marks=tuple(label for match in marks for label in NOTE_LABEL.findall(match[0])),
        starts_raised=is_raised(row[0]),
    )

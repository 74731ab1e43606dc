"""Plain text: read it as people save it, within limits, and make it safe to show."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

from claimgraph.errors import ClaimgraphError, reading

MAX_CHARACTERS = 1_000_000
MAX_TEXT_BYTES = 4 * MAX_CHARACTERS + 4  # in UTF-32, after a byte order mark
MAX_DOCUMENT_BYTES = 100_000_000  # a docx or a PDF, and what a docx unpacks to
MAX_WORKBOOK_BYTES = 500_000_000  # what an xlsx unpacks to
MAX_PAGES = 500
MAX_LINE_CHARACTERS = 20 * MAX_CHARACTERS  # in CSV or JSON Lines
_BYTE_ORDER_MARKS = [  # UTF-32 first: its mark begins like UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_SIGNATURES = {"%PDF-": "a PDF", "{\\rtf": "RTF", "PK\x03\x04": "a zip, as a docx and an xlsx are"}
_UTF_8_PUNCTUATION_OR_ACCENT = re.compile(rb"\xe2\x80[\x80-\xbf]|\xc3[\xa0-\xbf]")
# Read as Windows-1252: an apostrophe or an é of Mac Roman, or a word of another alphabet.
_ANOTHER_ENCODING = re.compile("[a-z][ÕŽ]|[À-ÿ]{5}")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_REMEDY = "Save it as UTF-8 text, or name its encoding with --encoding."
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def too_long(name: str) -> ClaimgraphError:
    return ClaimgraphError(
        f"{name} is longer than the limit of {MAX_CHARACTERS:,} characters. Put each essay in a file or row of its own."
    )


def check_file_size(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_DOCUMENT_BYTES:
        raise ClaimgraphError(
            f"{path} has {size / 1e6:,.0f} MB, and the limit is {MAX_DOCUMENT_BYTES / 1e6:,.0f} MB. "
            "Remove its pictures, or save it as text."
        )


def check_unpacked_size(path: Path, limit: int, remedy: str) -> None:
    """`zipfile` never unpacks more than the size that a member declares."""
    with ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > limit:
        raise ClaimgraphError(
            f"{path} unpacks to {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. {remedy}"
        )


def read_text(path: Path) -> str:
    with reading(path, "text"):
        return decode(path.read_bytes(), str(path))


def read_essay(stream: BinaryIO, name: str, encoding: str | None = None) -> str:
    """Stops reading once the text is sure to be past the limit."""
    data = stream.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise too_long(name)
    return decode(data, name, encoding)


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """By its byte order mark, else in the given encoding, else as UTF-8, else as Windows-1252. Line ends stay."""
    known = _marked_encoding(data) or encoding
    for attempt in [known] if known else ["utf-8", "cp1252"]:
        try:
            text = data.decode(attempt)
        except UnicodeError:
            continue
        _require_plain(text, name)
        if attempt == "cp1252" and not known:
            if _UTF_8_PUNCTUATION_OR_ACCENT.search(data):
                raise ClaimgraphError(f"{name} mixes UTF-8 with another encoding, or is cut short. {_REMEDY}")
            if odd := _ANOTHER_ENCODING.search(text):
                raise ClaimgraphError(f"{name} is not UTF-8, and in Windows-1252 it would hold {odd[0]!r}. {_REMEDY}")
        return text
    tried = encoding or "UTF-8, UTF-16 with a byte order mark, or Windows-1252"
    raise ClaimgraphError(f"{name} is not plain text in {tried}. {_REMEDY}")


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file of any size, with their ends. Pass what is cut from them through `decode_rest`."""
    with reading(path, "text"):
        with path.open("rb") as stream:
            start = stream.read(8)
        known = _marked_encoding(start) or encoding
        if not known:
            _require_plain(start.decode("latin-1"), str(path))
        with path.open(encoding=known or "utf-8", errors="surrogateescape", newline="") as lines:
            while line := lines.readline(MAX_LINE_CHARACTERS):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise too_long(f"a line of {path}")
                yield line


def decode_rest(text: str, name: str) -> str:
    """Decode the bytes that `read_lines` left, so that a bad one spoils only its own row."""
    return decode(text.encode(errors="surrogateescape"), name) if _UNDECODED_BYTE.search(text) else text


def _require_plain(text: str, name: str) -> None:
    for signature, kind in _SIGNATURES.items():
        if text.startswith(signature):
            raise ClaimgraphError(f"{name} is not plain text but {kind}. Give the file by a name with its own suffix.")
    if "\0" in text:
        raise ClaimgraphError(
            f"{name} is not plain text: it has a NUL byte, as binary files and unmarked UTF-16 do. {_REMEDY}"
        )


def _marked_encoding(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _BYTE_ORDER_MARKS if data.startswith(mark)), None)


def printable(text: str) -> str:
    """On one line, and without characters that a terminal would obey."""
    return without_controls(" ".join(text.split()))


def without_controls(text: str) -> str:
    """Line feeds stay."""
    return _CONTROLS.sub("\ufffd", text)

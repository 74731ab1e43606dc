"""Plain text, as people save it."""

import codecs
import re
from pathlib import Path

from claimgraph.errors import ClaimgraphError

_BYTE_ORDER_MARKS = [  # UTF-32 first: its mark begins like UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_NOT_PLAIN_TEXT = re.compile(r"\A(%PDF-|\{\\rtf|PK\x03\x04)|\x00")
_UTF_8_PUNCTUATION_OR_ACCENT = re.compile(rb"\xe2\x80[\x80-\xbf]|\xc3[\xa0-\xbf]")


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise ClaimgraphError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def decode(data: bytes, name: str) -> str:
    """By its byte order mark, else as UTF-8, else as Windows-1252. Line ends stay as they are."""
    marked = [encoding for mark, encoding in _BYTE_ORDER_MARKS if data.startswith(mark)]
    for encoding in marked[:1] or ["utf-8", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if _NOT_PLAIN_TEXT.search(text):
            break
        if encoding == "cp1252" and _UTF_8_PUNCTUATION_OR_ACCENT.search(data):
            raise ClaimgraphError(f"{name} mixes UTF-8 with another encoding, or is cut short. Save it as UTF-8 text.")
        return text
    raise ClaimgraphError(
        f"{name} is not plain text in UTF-8, UTF-16 with a byte order mark, or Windows-1252. Save it as UTF-8 text."
    )

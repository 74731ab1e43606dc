"""Turn bytes into text, as people save it. A file that would be garbled is refused."""

import re
from collections.abc import Iterator
from functools import partial
from io import TextIOWrapper
from typing import IO, Literal, Protocol

from claimgraph.errors import ClaimgraphError, reading

MAX_LINE_CHARACTERS = 20_000_000
_USUAL = ["utf-8", "windows-1252"]
_DECLARED_LOOSELY = re.compile("utf|unicode|(us-)?ascii|iso-?8859-1$|latin-?1$")  # by pages that are in a usual one
_SIGNATURES = {"%PDF-": "a PDF", "{\\rtf": "RTF", "PK\x03\x04": "a zip, as a docx and an xlsx are"}
# Windows-1252 takes nearly any bytes. These are UTF-8's punctuation and accents, an apostrophe or an é of Mac Roman,
# and a word of another alphabet.
_GARBLED = re.compile("â€|Ã[\xa0-\xbf]|[a-z][ÕŽ]|[À-ÿ]{5}")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_BINARY = re.compile("[\x00-\x08\x0e-\x1a]+")
_MAX_BINARY_SHARE = 0.03


class File(Protocol):
    """A path, an upload or a file in a zip. Messages call it by its `str`."""

    def open(self, mode: Literal["rb"], /) -> IO[bytes]: ...


class Overlong(str):
    """Stands for a line past the limit: its start, and a quote if it has an odd number, so that CSV stays in step."""

    @classmethod
    def of(cls, start: str, quotes: int) -> "Overlong":
        return cls(start[:1000].partition('"')[0] + '"' * (quotes % 2) + "\n")


def overlong(name: str) -> str:
    return f"{name} is longer than the limit of {MAX_LINE_CHARACTERS:,} characters for a row. Shorten or remove it."


def read_text(file: File, encoding: str | None = None) -> str:
    with reading(file, "text"), file.open("rb") as stream:
        return decode(stream.read(), str(file), encoding)


def decode(data: bytes, name: str, encoding: str | None = None, *, is_html: bool = False) -> str:
    """By its byte order mark, else in the given encoding, else as UTF-8, as a page declares, or as Windows-1252."""
    from bs4.dammit import EncodingDetector, UnicodeDammit  # it would slow the start of every command

    skipped, stated = _stated_encoding(data, encoding)
    expected = [stated] if stated else list(_USUAL)
    declared = is_html and not stated and EncodingDetector.find_declared_encoding(data, is_html=True)
    if declared and not _DECLARED_LOOSELY.match(declared):
        expected[1] = declared
    if len(data) == skipped:
        return ""
    found = UnicodeDammit(data[skipped:], expected)
    if len(found.tried_encodings) > len(expected):  # it went on to guess
        raise _not_text(f"{name} is not plain text in {' or '.join(expected)}")
    _require_plain(text := found.unicode_markup or "", name)
    if not stated and found.original_encoding == _USUAL[1] and (garbled := _GARBLED.search(text)):
        raise _not_text(
            f"{name} mixes UTF-8 with another encoding, or is in one other than Windows-1252, in which it would hold "
            f"{garbled[0]!r}"
        )
    return text


def _stated_encoding(data: bytes, encoding: str | None) -> tuple[int, str | None]:
    """The length of the byte order mark, and its encoding or else the given one."""
    from bs4.dammit import EncodingDetector

    rest, marked = EncodingDetector.strip_byte_order_mark(data[:4].ljust(4))
    return 4 - len(rest), marked or encoding


def read_lines(file: File, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file of any size, with their ends. Bytes that do not decode are kept for `decode_rest`."""
    with reading(file, "text"), file.open("rb") as stream:
        skipped, stated = _stated_encoding(start := stream.read(8), encoding)
        if not stated:
            _require_plain(start.decode("latin-1"), str(file))
        stream.seek(skipped)
        lines = TextIOWrapper(stream, stated or "utf-8", "surrogateescape", newline="")
        pieces = iter(partial(lines.readline, MAX_LINE_CHARACTERS + 2), "")
        for line in pieces:
            if len(line) < MAX_LINE_CHARACTERS + 2 or line.endswith(("\r", "\n")):
                yield line
                continue
            quotes = line.count('"')
            for piece in pieces:
                quotes += piece.count('"')
                if piece.endswith(("\r", "\n")):
                    break
            yield Overlong.of(line, quotes)


def decode_rest(text: str, name: str) -> str:
    """Finish decoding a line or a cell from `read_lines`, so that a bad byte spoils only its own row."""
    is_decoded = text.isascii() or not _UNDECODED_BYTE.search(text)
    return text if is_decoded else decode(text.encode(errors="surrogateescape"), name)


def with_pairs_joined(text: str) -> str:
    """Mend an emoji that is stored as its two UTF-16 units, as in RTF, PDF and xlsx."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _require_plain(text: str, name: str) -> None:
    for signature, kind in _SIGNATURES.items():
        if text.startswith(signature):
            raise ClaimgraphError(f"{name} is not plain text but {kind}. Give the file by a name with its own suffix.")
    # A stray NUL, or a run of them that pads a field, does not make a text binary.
    if "\0" in text and (not text.strip("\0") or len(_BINARY.findall(text)) > 1 + len(text) * _MAX_BINARY_SHARE):
        raise _not_text(f"{name} is not plain text: it has many NUL bytes, as binary files and unmarked UTF-16 do")


def _not_text(cause: str) -> ClaimgraphError:
    return ClaimgraphError(f"{cause}. Save it as UTF-8 text.", "encoding")

"""Plain text: read it as people save it, within limits, and make it safe to show."""

import json
import logging
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZipFile

import regex
from charset_normalizer import from_bytes
from charset_normalizer.utils import identify_sig_or_bom

from claimgraph.errors import ClaimgraphError, reading
from claimgraph.model_code.processing_words import TERMINAL_CODE

MAX_CHARACTERS = 1_000_000
MAX_TEXT_BYTES = 4 * MAX_CHARACTERS + 4  # in UTF-32, after a byte order mark
MAX_DOCUMENT_BYTES = 100_000_000  # a document's file, and what a docx or an odt unpacks to
MAX_WORKBOOK_BYTES = 500_000_000  # what an xlsx unpacks to
MAX_PAGES = 500
MAX_LINE_CHARACTERS = 20 * MAX_CHARACTERS  # in CSV or JSON Lines, and in an RTF file without its pictures
_UNMARKED = ["utf_8", "cp1252"]  # in order of preference
_SIGNATURES = {"%PDF-": "a PDF", "{\\rtf": "RTF", "PK\x03\x04": "a zip, as a docx and an xlsx are"}
# Windows-1252 takes nearly any bytes. These are UTF-8's punctuation and accents, an apostrophe or an é of Mac Roman,
# and a word of another alphabet.
_GARBLED = re.compile("â€|Ã[\xa0-\xbf]|[a-z][ÕŽ]|[À-ÿ]{5}")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_REMEDY = "Save it as UTF-8 text, or name its encoding with --encoding."
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_BINARY = re.compile("[\x00-\x08\x0e-\x1a]+")
_MAX_BINARY_SHARE = 0.03
_NOT_SPACE = re.compile(r"\S")
# Outside JSON's strings: a comma after the last item, a terminal's codes, and the byte order marks of joined files.
_LEFTOVERS = regex.compile(
    rf'"(?:[^"\\]++|\\.)*+"?(*SKIP)(*FAIL)|,(?=\s*+(?:[\]}}]|\Z))|{TERMINAL_CODE.pattern}|\ufeff', regex.DOTALL
)
_NOT_JSON = {"//": "it has a comment", "/*": "it has a comment", "```": "it has a Markdown code fence"}

logger = logging.getLogger(__name__)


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
    """Refuse a zip by the sizes that its members declare, which `zipfile` never exceeds."""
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
    """Read and decode a stream. One that is too long is refused before it is read whole."""
    data = stream.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise too_long(name)
    return decode(data, name, encoding)


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """By its byte order mark, else in the given encoding, else as UTF-8 or Windows-1252. Line ends stay."""
    known = _stated_encoding(data, encoding)
    try:
        text = data.decode(known) if known else _detected(data)
    except ValueError:
        raise ClaimgraphError(f"{name} is not plain text in {known or 'UTF-8 or Windows-1252'}. {_REMEDY}") from None
    _require_plain(text, name)
    if not known and text.encode() != data and (garbled := _GARBLED.search(text)):
        raise ClaimgraphError(
            f"{name} mixes UTF-8 with another encoding, or is in one other than Windows-1252, in which it would hold "
            f"{garbled[0]!r}. {_REMEDY}"
        )
    return text


def _detected(data: bytes) -> str:
    """How odd the text looks is not judged, and so barely sampled: a short cell such as “No” would fail."""
    matches = from_bytes(
        data, cp_isolation=_UNMARKED, threshold=math.inf, steps=1, chunk_size=32, preemptive_behaviour=False
    )
    return str(min(matches, key=lambda match: _UNMARKED.index(match.encoding)))


def _stated_encoding(data: bytes, encoding: str | None) -> str | None:
    marked, _ = identify_sig_or_bom(data)
    return "utf-8-sig" if marked == "utf_8" else marked or encoding


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines of a file of any size, with their ends. Bytes that do not decode are kept for `decode_rest`."""
    with reading(path, "text"):
        with path.open("rb") as stream:
            start = stream.read(8)
        if not (known := _stated_encoding(start, encoding)):
            _require_plain(start.decode("latin-1"), str(path))
        with path.open(encoding=known or "utf-8", errors="surrogateescape", newline="") as lines:
            while line := lines.readline(MAX_LINE_CHARACTERS):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise too_long(f"a line of {path}")
                yield line


def decode_rest(text: str, name: str) -> str:
    """Finish decoding a line or a cell from `read_lines`, so that a bad byte spoils only its own row."""
    return decode(text.encode(errors="surrogateescape"), name) if _UNDECODED_BYTE.search(text) else text


def read_objects(path: Path, encoding: str | None = None) -> Iterator[tuple[int, dict[str, Any]] | ClaimgraphError]:
    """The objects of a JSON Lines file with their line numbers, and for each line that is none, its error.

    A file that holds a JSON list, or indented objects, is read whole, and its objects are numbered from 1.
    """
    is_by_line = is_json_lines(path, encoding)
    values = _line_values(path, encoding) if is_by_line else enumerate(read_json_values(path, encoding), 1)
    for number, value in values:
        if isinstance(value, dict):
            yield number, value
        elif isinstance(value, ClaimgraphError):
            yield value
        else:
            name = f"{path}, {'line' if is_by_line else 'entry'} {number}"
            yield ClaimgraphError(f'{name} is no JSON object. Write each one like {{"text": "…"}}.')


def is_json_lines(path: Path, encoding: str | None = None) -> bool:
    """Whatever the suffix says, a file is not JSON Lines if it begins with a list or with a brace alone."""
    first = next(filter(None, map(_strict_json, read_lines(path, encoding))), "")
    return first != "{" and not first.startswith("[")


def read_json_values(path: Path, encoding: str | None = None) -> list[Any]:
    """The values in a JSON file, which may hold several, one after another. A list counts as its items."""
    with reading(path, "text"):
        text = _LEFTOVERS.sub(" ", decode(path.read_bytes(), str(path), encoding))
    decoder, position, values = json.JSONDecoder(strict=False), 0, []
    while start := _NOT_SPACE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise ClaimgraphError(
                f"{path}, line {error.lineno}, column {error.colno}: this is not valid JSON ({_cause(error)}). "
                "Mend it, or write the file again."
            ) from None
        except (ValueError, RecursionError):
            raise ClaimgraphError(f"{path} has a value that is too large or too deep. Write the file again.") from None
        values += value if isinstance(value, list) else [value]
    return values


def _line_values(path: Path, encoding: str | None) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(map(_strict_json, read_lines(path, encoding)), 1):
        name = f"{path}, line {number}"
        try:
            if line:
                yield number, json.loads(decode_rest(line, name), strict=False)
        except ClaimgraphError as error:
            yield number, error
        except (ValueError, RecursionError) as error:
            cause = _cause(error) if isinstance(error, json.JSONDecodeError) else "it is too large or too deep"
            yield number, ClaimgraphError(f"{name} is not valid JSON ({cause}). Write one whole object on each line.")


def _strict_json(line: str) -> str:
    return _LEFTOVERS.sub(" ", line).strip()


def _cause(error: json.JSONDecodeError) -> str:
    found = (cause for start, cause in _NOT_JSON.items() if error.doc.startswith(start, error.pos))
    return next(found, error.msg)


def _require_plain(text: str, name: str) -> None:
    for signature, kind in _SIGNATURES.items():
        if text.startswith(signature):
            raise ClaimgraphError(f"{name} is not plain text but {kind}. Give the file by a name with its own suffix.")
    # A stray NUL, or a run of them that pads a field, does not make a text binary.
    if "\0" in text and (not text.strip("\0") or len(_BINARY.findall(text)) > 1 + len(text) * _MAX_BINARY_SHARE):
        raise ClaimgraphError(
            f"{name} is not plain text: it has many NUL bytes, as binary files and unmarked UTF-16 do. {_REMEDY}"
        )


def warn_unread(name: object, kinds: Sequence[str]) -> None:
    """Say which parts of a document are missing from its text."""
    if kinds:
        logger.warning(f"{name}: left out of the essay: {', '.join(kinds)}.")


def with_pairs_joined(text: str) -> str:
    """Mend the text of a library that gives an emoji as its two UTF-16 units."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def without_terminal_codes(text: str) -> str:
    return TERMINAL_CODE.sub("", text)


def printable(text: str) -> str:
    """On one line, and without characters that a terminal would obey."""
    return without_controls(" ".join(text.split()))


def without_controls(text: str) -> str:
    """Replace control characters, other than line feeds, with U+FFFD."""
    return _CONTROLS.sub("\ufffd", text)

"""Limits on the size of an input, far above any real essay. A table of essays is streamed, and may be any size."""

from pathlib import Path
from zipfile import ZipFile

from claimgraph.errors import ClaimgraphError

MAX_CHARACTERS = 1_000_000
MAX_TEXT_BYTES = 4 * MAX_CHARACTERS + 4  # in UTF-32, after a byte order mark
MAX_DOCUMENT_BYTES = 100_000_000  # a docx or a PDF, and what a docx unpacks to
MAX_WORKBOOK_BYTES = 500_000_000  # what an xlsx unpacks to
MAX_PAGES = 500
MAX_LINE_CHARACTERS = 20 * MAX_CHARACTERS  # in CSV or JSON Lines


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

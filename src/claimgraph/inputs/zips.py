"""List the files in a zip, and copy them out one at a time, so that each is read as any other file is."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from claimgraph.errors import ClaimgraphError, reading
from claimgraph.text import check_unpacked_size

MAX_ZIP_BYTES = 500_000_000  # what it unpacks to
_HAS_UTF8_NAME = 0x800
_HAS_PASSWORD = 0x1
_REMEDY = "Unpack it, and give the folder."


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def open_zip(path: Path) -> ZipFile:
    """Raises ClaimgraphError for one that is damaged, locked or past the limit."""
    with reading(path, "a zip"):
        check_unpacked_size(path, MAX_ZIP_BYTES, _REMEDY)
        archive = ZipFile(path)
    if any(member.flag_bits & _HAS_PASSWORD for member in archive.infolist()):
        archive.close()
        raise ClaimgraphError(f"{path} has a password. {_REMEDY}")
    return archive


def member_path(member: ZipInfo) -> PurePosixPath:
    """Its path inside the zip. This only names it: nothing is written there."""
    name = member.filename
    if not member.flag_bits & _HAS_UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
            name = name.encode("cp437").decode()
    return PurePosixPath(*(part for part in name.replace("\\", "/").split("/") if part != ".."))


@contextmanager
def unpacked(archive: ZipFile, member: ZipInfo, name: str) -> Iterator[Path]:
    """A private copy of the member, with its suffix, until the block ends. Messages call it `name`."""
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # `zipfile` holds only these to their declared size
        raise ClaimgraphError(f"{name} is in a zip with an unusual kind of compression. {_REMEDY}")
    with TemporaryDirectory(prefix="claimgraph-") as folder:
        path = Path(folder, f"essay{member_path(member).suffix}")
        with reading(name, "part of a zip"), archive.open(member) as packed, path.open("wb") as copy:
            shutil.copyfileobj(packed, copy)
        yield path

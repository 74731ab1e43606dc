"""Open a zip within limits: a class's files, an office document or a corpus. Nothing is unpacked to disk."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from claimgraph.errors import ClaimgraphError

MAX_ZIP_BYTES = 500_000_000  # what it unpacks to
_HAS_UTF8_NAME = 0x800
_HAS_PASSWORD = 0x1
_UNPACK = "Unpack it, and give the folder."
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class Zip(ZipFile):
    """Messages call it `name`. Its size is what its members declare, and no more is ever read of one."""

    def __init__(self, file: Path | IO[bytes], name: str, limit: int = MAX_ZIP_BYTES, remedy: str = _UNPACK) -> None:
        super().__init__(file)
        self.name = name
        if (size := sum(member.file_size for member in self.infolist())) > limit:
            raise ClaimgraphError(
                f"{name} unpacks to {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. {remedy}"
            )
        if any(member.flag_bits & _HAS_PASSWORD for member in self.infolist()):
            raise ClaimgraphError(f"{name} has a password. {remedy}")
        # Of the other kinds, `zipfile` unpacks a whole block at once, whatever its size.
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in self.infolist()):
            raise ClaimgraphError(f"{name} has an unusual kind of compression. {remedy}")

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        with ZipFile.open(self, name) as member:
            return member.read(self.getinfo(name).file_size + 1)

    def files(self) -> dict[str, bytes]:
        """All the members, by their names without their folders. It closes the zip."""
        with self:
            return {member_path(member).name: self.read(member.filename) for member in self.infolist()}


def member_path(member: ZipInfo) -> PurePosixPath:
    """Its path inside the zip. This only names it: nothing is written there."""
    name = member.filename
    if not member.flag_bits & _HAS_UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
            name = name.encode("cp437").decode()
    return PurePosixPath(*(part for part in name.replace("\\", "/").split("/") if part != ".."))


def transitional(xml: bytes) -> bytes:
    """A part of a Strict Open XML file, with the namespaces of the usual kind."""
    return _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", xml)

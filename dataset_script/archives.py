"""Corpora that come as a zip, which the user may or may not have unpacked."""

import io
import zipfile
import zlib
from pathlib import Path

from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.files import visible_files


class Archive:
    """`marker` is a file that the unpacked folder has, and `inner` a zip inside the zip."""

    def __init__(self, corpus: str, file: str, marker: str, homepage: str, inner: str = "") -> None:
        self._corpus, self._file, self._marker, self._inner = corpus, file, marker, inner
        self.remedy = (
            f"Download {file} in a browser from {homepage}, and pass the zip or its unpacked folder as --data-dir "
            "(data_dir= in Python), or put it in CLAIMGRAPH_DATA."
        )

    def locate(self, data_dir: Path | None) -> Path:
        if data_dir is None:
            raise ClaimgraphError(f"{self._corpus} needs its files. {self.remedy}")
        if data_dir.is_file():
            return data_dir
        for folder in (data_dir / self._corpus, data_dir):
            unpacked = folder / Path(self._file).stem
            for candidate in (unpacked, unpacked / unpacked.name, folder):
                if (candidate / self._marker).is_file():
                    return candidate
            if (folder / self._file).is_file():
                return folder / self._file
        raise ClaimgraphError(f"{data_dir} holds neither {self._file} nor its unpacked files. {self.remedy}")

    def read(self, source: Path) -> dict[str, bytes]:
        """The files by name, without their folders. Asking for one that is missing raises ClaimgraphError."""
        remedy = self.remedy

        class Files(dict[str, bytes]):
            def __missing__(self, name: str) -> bytes:
                raise ClaimgraphError(f"{source} lacks {name}, so it is not the whole corpus. {remedy}")

        try:
            if source.is_dir():  # of two files with one name, the one nearer the top counts
                paths = sorted(visible_files(source), key=lambda path: -len(path.parts))
                files = {path.name: path.read_bytes() for path in paths}
            else:
                files = _unzip(source.read_bytes())
            return Files(_unzip(files[self._inner]) | files if self._inner and self._inner in files else files)
        except (zipfile.BadZipFile, zlib.error) as error:
            raise ClaimgraphError(f"{source} is damaged or no zip ({first_line(error)}). {remedy}") from None


def _unzip(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {Path(name).name: archive.read(name) for name in archive.namelist()}

"""Find a corpus's folder or zip in the user's data folder, and read its files."""

import zlib
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile

from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.files import visible_files
from claimgraph.inputs.zips import Zip


def folder_with(marker: str, name: str, homepage: str) -> Callable[[Path | None], Path]:
    """A `locate` for a corpus that the user unpacks: the data folder, or its subfolder `name`, that has `marker`."""

    def locate(data_dir: Path | None) -> Path:
        for folder in [data_dir / name, data_dir] if data_dir else []:
            if (folder / marker).exists():
                return folder
        cause = f"{data_dir} holds neither {marker} nor {name}/{marker}" if data_dir else f"{name} needs its files"
        raise ClaimgraphError(
            f"{cause}. Get the corpus from {homepage}, and pass its folder as --data-dir (data_dir= in Python), "
            f"or put it in CLAIMGRAPH_DATA as {name}/."
        )

    return locate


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
                files = Zip(source, str(source)).files()
            inner = self._inner and files.get(self._inner)
            return Files(Zip(BytesIO(inner), self._inner).files() | files if inner else files)
        except (BadZipFile, zlib.error) as error:
            raise ClaimgraphError(f"{source} is damaged or no zip ({first_line(error)}). {remedy}") from None

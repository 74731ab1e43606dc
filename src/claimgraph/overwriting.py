"""The one rule for every output that a user names: replace a file only if it is what claimgraph last wrote there.

Most formats cannot say who wrote them, so the cache keeps a hash of each output, under one of its path.
"""

import hashlib
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO

from claimgraph.cache import cache_dir, sha256_of
from claimgraph.errors import UsageError
from claimgraph.files import replacing, visible_files, write_private


@dataclass(frozen=True)
class Guard:
    """Call `check` before the work. `writing`, `opened` and `write_folder` check again before they replace a file.

    `overwrite` allows any file but the `inputs` to be replaced. What `is_temporary` is not noted in the cache.
    """

    inputs: Collection[Path] = ()
    overwrite: bool = False
    is_temporary: bool = False

    @cached_property
    def _input_files(self) -> set[tuple[int, int]]:
        return {_identity(path) for path in self.inputs if path.is_file()}

    def check(self, path: Path) -> None:
        if path.is_dir():
            raise UsageError(f"{path} is a folder. Give the name of a file to write.")
        if not path.is_file():
            return
        if _identity(path) in self._input_files:
            raise UsageError(f"{path} is one of the inputs, and would be overwritten. Give the output another name.")
        if not self.overwrite and path.stat().st_size and not is_own_output(path):
            cause = "has changed since claimgraph wrote it" if _noted(path) else "exists, and may hold work of yours"
            raise UsageError(f"{path} {cause}. Give the output another name, or add --overwrite to replace it.")

    def check_folder(self, folder: Path) -> None:
        """The names to be written are not known before the work, so each file in it must be one that may go."""
        if folder.is_file():
            raise UsageError(f"{folder} is a file. Give the name of a folder to write.")
        for path in visible_files(folder):
            self.check(path)

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """A temporary path, which takes the place of `path` if the block ends without an error."""
        with replacing(path) as temporary:
            yield temporary
            self.check(path)
            digest = sha256_of(temporary) if temporary.is_file() else None
        self._note(path, digest)

    @contextmanager
    def opened(self, path: Path | None, encoding: str = "utf-8", *, for_terminal: bool = False) -> Iterator[TextIO]:
        """A file that appears only when whole, or stdout. A lone surrogate becomes one `?`, so offsets stay true."""
        if path:
            with self.writing(path) as new, new.open("w", encoding=encoding, errors="replace", newline="") as file:
                yield file
            return
        if hasattr(sys.stdout, "reconfigure"):
            exact = {"encoding": "utf-8", "errors": "replace", "newline": ""}
            sys.stdout.reconfigure(**{"errors": "backslashreplace"} if for_terminal else exact)
        yield sys.stdout
        sys.stdout.flush()

    def write_folder(self, folder: Path, files: Iterable[tuple[str, str | bytes]]) -> None:
        """The files appear once all are whole. Those of the last run that this one lacks go, if they are unchanged."""
        names = []
        with ExitStack() as stack:
            if not folder.exists():
                stack.callback(_remove_if_empty, folder)
            for name, content in files:
                data = content.encode(errors="replace") if isinstance(content, str) else content
                stack.enter_context(self.writing(folder / name)).write_bytes(data)
                names.append(name)
            for name in names:
                self.check(folder / name)
        for stale in (folder / name for name in set(_noted(folder).split("/")) - set(names)):
            if is_own_output(stale) and _identity(stale) not in self._input_files:
                stale.unlink()
        self._note(folder, "/".join(names))

    def _note(self, path: Path, content: str | None) -> None:
        if content and not self.is_temporary:
            with suppress(OSError):  # with a read-only cache, the next run only refuses more
                write_private(_note_file(path), content.encode())  # a folder's note has students' names


def is_own_output(path: Path) -> bool:
    """Whether the file is, byte for byte, what claimgraph last wrote there."""
    return bool(noted := _noted(path)) and path.is_file() and noted == sha256_of(path)


def is_output_folder(folder: Path) -> bool:
    return bool(_noted(folder))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _identity(path: Path) -> tuple[int, int]:
    return (status := path.stat()).st_dev, status.st_ino


def _note_file(path: Path) -> Path:
    return cache_dir() / "outputs" / hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()


def _noted(path: Path) -> str:
    try:
        return _note_file(path).read_text(encoding="utf-8")
    except OSError:
        return ""

"""Find files, name them, and write them so that nobody ever reads half of one."""

import hashlib
import json
import os
import pickle
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

import platformdirs

from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Graph

_UNSAFE = re.compile(r"[^\w .()-]|^[. ]|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)  # also on Windows
_MAX_CHARACTERS = 55  # at four bytes each, these fit every file system
T = TypeVar("T")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path, which takes the place of `path` if the block ends without an error."""
    if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/stdout
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A temporary folder, which becomes `path` if the block ends without an error."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ClaimgraphError(f"{path} exists and is not an empty folder. Choose another name, or delete it.")
    path = path.resolve()
    if path == Path.cwd():  # the shell would be left in the folder that was replaced
        raise ClaimgraphError(f"{path} is the current folder. Name a new one.")
    temporary = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    temporary.mkdir(parents=True)
    try:
        yield temporary
        if path.exists():
            path.rmdir()
        temporary.rename(path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def write_json(path: Path, data: Any) -> None:
    write_text(path, json.dumps(data, indent=2) + "\n")


class Spool(Generic[T]):
    """A list on disk, to fill once and then read any number of times. `spool()` makes one."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._length = file, 0

    def append(self, item: T) -> None:
        pickle.dump(item, self._file)
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))


@contextmanager
def spool(items: Iterable[Any] = ()) -> Iterator[Spool[Any]]:
    """Its file has no name, so only this process reads it, and it is gone when the process is."""
    with TemporaryFile() as file:
        kept = Spool[Any](file)
        for item in items:
            kept.append(item)
        yield kept


def cache_dir() -> Path:
    return Path(os.environ.get("CLAIMGRAPH_CACHE") or platformdirs.user_cache_dir("claimgraph"))


def visible_files(folder: Path) -> list[Path]:
    """All files below a folder, sorted, without hidden ones such as the ._ twins that macOS makes."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not path.is_dir() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def digest_of(paths: Iterable[Path]) -> str:
    """A hash of the files' contents. One that cannot be read, or is a pipe, counts as empty."""
    digest = hashlib.sha256()
    for path in filter(Path.is_file, paths):
        with suppress(OSError):
            digest.update(sha256_of(path).encode())
    return digest.hexdigest()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def text_digest(text: str) -> str:
    """A short name for an essay, which does not depend on its file or its id."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


class DistinctIds:
    """Gives an id back as it is, or with a number after it if it was given before."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def __call__(self, identifier: str) -> str:
        renamed = identifier
        while renamed in self._uses:
            self._uses[identifier] += 1
            renamed = f"{identifier} ({self._uses[identifier]})"
        self._uses[renamed] = 1
        return renamed


def named(graphs: Iterable[Graph]) -> Iterator[tuple[str, Graph]]:
    """Each graph with a file name made from its id. Names are distinct, even where a file system ignores case."""
    taken = set()
    for graph in graphs:
        stem = name = _UNSAFE.sub("_", graph.id or "essay")[:_MAX_CHARACTERS]
        numbers = count(2)
        while name.casefold() in taken:
            name = f"{stem} ({next(numbers)})"
        taken.add(name.casefold())
        yield name, graph

"""Keep a long list on disk, so that memory stays flat."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

T = TypeVar("T")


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
        yield from (pickle.load(self._file) for _ in range(self._length))


@contextmanager
def spool(items: Iterable[Any] = ()) -> Iterator[Spool[Any]]:
    """Its file has no name, so only this process reads it, and it is gone when the process is."""
    with TemporaryFile() as file:
        kept = Spool[Any](file)
        for item in items:
            kept.append(item)
        yield kept

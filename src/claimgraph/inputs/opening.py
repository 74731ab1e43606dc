"""Give each source to the readers as a file, and keep the temporary path of an upload or a member out of messages."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache, partial
from pathlib import Path
from zipfile import ZipFile

from claimgraph.inputs.sources import Source
from claimgraph.inputs.zips import open_zip, unpacked

Opener = Callable[[], AbstractContextManager[Path]]


def openers(sources: Iterable[Source]) -> Iterator[tuple[Source, Opener]]:
    """Each source, with a way to have it as a file. A zip is opened once for all its members."""
    with ExitStack() as stack:

        @lru_cache(maxsize=1)
        def archive(path: Path) -> ZipFile:
            stack.close()
            return stack.enter_context(open_zip(path))

        for source in sources:
            yield source, partial(_opened, source, archive)


@contextmanager
def _opened(source: Source, archive: Callable[[Path], ZipFile]) -> Iterator[Path]:
    if source.member:
        with unpacked(archive(source.path), source.member, source.name) as path:
            yield path
    else:
        yield source.path


@contextmanager
def filtered(keep: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    """Pass this thread's messages from the readers through a filter, which may also change them."""
    thread, names = threading.get_ident(), list(logging.root.manager.loggerDict)
    loggers = [logging.getLogger(name) for name in names if name.startswith(("claimgraph.inputs.", "claimgraph.text"))]

    def check(record: logging.LogRecord) -> bool:
        return record.thread != thread or keep(record)

    for reader in loggers:
        reader.addFilter(check)
    try:
        yield
    finally:
        for reader in loggers:
            reader.removeFilter(check)

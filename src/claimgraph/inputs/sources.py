"""Find the files that a command's arguments name, give each an id, and hold the options for reading them."""

import codecs
import logging
import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from claimgraph.errors import UsageError
from claimgraph.files import visible_files

STDIN = Path("-")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = None
    id_column: str | None = None
    separator: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise UsageError(f"{self.separator!r} is no separator. Give --separator one character, or the word tab.")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, UnicodeError):
                raise UsageError(
                    f"there is no encoding {self.encoding!r}. Give --encoding a name such as cp1250 or mac-roman."
                ) from None


class Source(NamedTuple):
    id: str
    path: Path


def find_sources(arguments: Sequence[Path], suffixes: Collection[str]) -> list[Source]:
    """A file's id is its stem, or where two share a stem, its path from the folder that holds both.

    A folder stands for the files below it that have one of the suffixes.
    """
    paths = list({path.absolute(): path for argument in arguments for path in _expand(argument, suffixes)}.values())
    stems = ["stdin" if path == STDIN else path.stem for path in paths]
    uses = Counter(stems)
    clashing = [path.absolute() for path, stem in zip(paths, stems, strict=True) if uses[stem] > 1]
    base = os.path.commonpath([path.parent for path in clashing]) if clashing else ""
    return [
        Source(stem if uses[stem] == 1 else path.absolute().relative_to(base).as_posix(), path)
        for path, stem in zip(paths, stems, strict=True)
    ]


def _expand(argument: Path, suffixes: Collection[str]) -> list[Path]:
    """A folder with nothing to read stays as it is, and fails when it is read."""
    if argument == STDIN or not argument.is_dir():
        return [argument]
    files = [path for path in visible_files(argument) if not path.name.startswith("~$")]  # Office's lock files
    wanted = [path for path in files if path.suffix.lower() in suffixes]
    others = Counter(path.suffix or "with no suffix" for path in files if path.suffix.lower() not in suffixes)
    if wanted and others:
        skipped = ", ".join(f"{count} {suffix}" for suffix, count in sorted(others.items()))
        logger.warning(f"{argument} holds files of kinds that are not read. Skipped: {skipped}.")
    return wanted or [argument]

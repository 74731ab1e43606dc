"""The texts that a command's arguments name: files, folders and standard input."""

import logging
import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from claimgraph.errors import ClaimgraphError
from claimgraph.files import visible_files
from claimgraph.formats.text import decode, read_text

STDIN = Path("-")
_TEXT_SUFFIXES = (".txt", ".md")

logger = logging.getLogger(__name__)


class Source(NamedTuple):
    id: str
    path: Path

    def read(self) -> str:
        if self.path == STDIN:
            return decode(sys.stdin.buffer.read(), "standard input")
        if self.path.is_dir():
            raise ClaimgraphError(f"{self.path} holds no .txt or .md file. Name the files, or another folder.")
        return read_text(self.path)


def find_sources(arguments: Sequence[Path]) -> list[Source]:
    """A file's id is its stem, or where two share a stem, its path from the folder that holds both."""
    paths = list({path.absolute(): path for argument in arguments for path in _expand(argument)}.values())
    stems = ["stdin" if path == STDIN else path.stem for path in paths]
    uses = Counter(stems)
    clashing = [path.absolute() for path, stem in zip(paths, stems, strict=True) if uses[stem] > 1]
    base = os.path.commonpath([path.parent for path in clashing]) if clashing else ""
    return [
        Source(stem if uses[stem] == 1 else path.absolute().relative_to(base).as_posix(), path)
        for path, stem in zip(paths, stems, strict=True)
    ]


def _expand(argument: Path) -> list[Path]:
    """A folder with nothing to read stays as it is, and fails when it is read."""
    if argument == STDIN or not argument.is_dir():
        return [argument]
    files = visible_files(argument)
    texts = [path for path in files if path.suffix.lower() in _TEXT_SUFFIXES]
    others = Counter(path.suffix or "no suffix" for path in files if path.suffix.lower() not in _TEXT_SUFFIXES)
    if texts and others:
        skipped = ", ".join(f"{count} {suffix}" for suffix, count in sorted(others.items()))
        logger.warning(f"{argument}: only .txt and .md files are read. Skipped: {skipped}.")
    return texts or [argument]

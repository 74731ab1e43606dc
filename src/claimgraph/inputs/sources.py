"""Find the files that a command's arguments name, give each an id, and hold the options for reading them."""

import codecs
import logging
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZipInfo

from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.inputs.zips import is_zip, member_path, open_zip

STDIN = Path("-")
# Hidden files, Office's locks, what macOS and Windows leave in a folder, and our own unfinished jobs.
_LITTER = re.compile(r"(\.|~\$).*|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r|.*\.partial(-\d+-of-\d+)?", re.IGNORECASE)
_REPORT_POLICY = b"content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-"
_MAX_NAMED = 10
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReadOptions:
    """The flags of `claimgraph parse` that say how to read. Unfinished jobs store its repr, which must not change."""

    text_column: str | None = None
    id_column: str | None = None
    separator: str | None = None
    encoding: str | None = None
    prompt_column: str | None = field(default=None, repr=False)
    keep_columns: tuple[str, ...] = field(default=(), repr=False)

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

    @property
    def needs_table(self) -> bool:
        return any([self.text_column, self.id_column, self.separator, self.prompt_column, self.keep_columns])


class Source(NamedTuple):
    """A file to read: `path`, or that zip's `member`. One with a reason in `skipped` is only accounted for."""

    id: str
    path: Path
    file: str | None = None  # its path inside the folder or zip that was given
    member: ZipInfo | None = None
    skipped: str | None = None
    shown: str | None = None  # what messages call `path`, if not by that

    @property
    def place(self) -> Path:
        """Its path, as if a zip were a folder."""
        return self.path / member_path(self.member) if self.member else self.path

    @property
    def name(self) -> str:
        """What messages call it."""
        return str(Path(self.shown or self.path, member_path(self.member) if self.member else ""))


def find_sources(arguments: Sequence[Path], suffixes: Collection[str], *, are_uploads: bool = False) -> list[Source]:
    """A file's id is its stem, or where two share a stem, its path from the folder that holds both.

    A folder or a zip stands for the files in it. Those without one of the suffixes are skipped, as are empty folders.
    Uploads lie in temporary folders, which no id, `file` or message then shows.
    """
    wholes = [Path(os.path.normpath(argument.absolute())) for argument in arguments]
    base = os.path.commonpath([whole.parent for whole in wholes]) if arguments else ""
    found: dict[object, Source] = {}
    for argument, whole in zip(arguments, wholes, strict=True):
        above = whole.relative_to(whole.parent if are_uploads else base)
        for source in _expand(argument, suffixes, argument.name if are_uploads else None):
            if argument != STDIN and (len(arguments) > 1 or source.file is None):
                source = source._replace(file=(above / (source.file or "")).as_posix())
            found.setdefault((source.path.absolute(), source.member and source.member.header_offset), source)
    return _with_ids(list(found.values()))


def _with_ids(sources: list[Source]) -> list[Source]:
    """A skipped file has no bearing on the id of one that is read."""
    uses = Counter(source.id for source in sources if not source.skipped)
    all_uses = Counter(source.id for source in sources)
    clashing = [source.place.absolute().parent for source in sources if not source.skipped and uses[source.id] > 1]
    base = os.path.commonpath(clashing) if clashing else ""

    def identifier(source: Source) -> str:
        if (all_uses if source.skipped else uses)[source.id] == 1:
            return source.id
        if source.skipped or source.shown:
            return str(source.file)
        return source.place.absolute().relative_to(base).as_posix()

    return [source._replace(id=identifier(source)) for source in sources]


def _expand(argument: Path, suffixes: Collection[str], shown: str | None) -> list[Source]:
    """A folder or a zip with nothing to read stays as it is, and fails when it is read."""
    whole = Source("stdin" if argument == STDIN else argument.stem, argument, shown=shown)
    if argument == STDIN or not (argument.is_dir() or is_zip(argument)):
        return [whole]
    try:
        listed = [entry for entry in _entries(whole) if not any(map(_LITTER.fullmatch, entry[0].parts))]
    except ClaimgraphError:
        return [whole]
    listed.sort(key=lambda entry: entry[0])
    filled = {inner for (inner, _, _), (after, _, _) in pairwise(listed) if after.is_relative_to(inner)}
    wanted = {
        (inner.parent, inner.stem) for inner, is_file, _ in listed if is_file and inner.suffix.lower() in suffixes
    }
    sources, others = [], []
    for inner, is_file, source in listed:
        source = source._replace(id=inner.stem if is_file else inner.name, file=str(inner))
        if not is_file:
            sources += [] if inner in filled else [source._replace(skipped="The folder is empty.")]
        elif inner.suffix.lower() in suffixes:
            sources.append(source)
        else:
            others.append(inner)
            if (inner.parent, inner.stem) not in wanted:  # else it goes with an essay, as brat's .ann does
                sources.append(source._replace(skipped=_why_skipped(inner.suffix.lower())))
    if wanted and others:
        _warn_of_skipped(whole.name, others)
    return sources if wanted else [whole]


def _entries(whole: Source) -> Iterator[tuple[PurePosixPath, bool, Source]]:
    """Everything in a folder or a zip: its path inside, whether it is a file, and where to read it."""
    if whole.path.is_dir():
        for path in whole.path.rglob("*"):
            if not _is_report(path):
                yield PurePosixPath(path.relative_to(whole.path).as_posix()), not path.is_dir(), Source("", path)
        return
    with open_zip(whole.path) as archive:
        for member in archive.infolist():
            if (inner := member_path(member)).parts:
                yield inner, not member.filename.endswith(("/", "\\")), whole._replace(member=member)


def _is_report(path: Path) -> bool:
    """One that an earlier run left in the class's folder is no essay."""
    if path.suffix.lower() == ".html" and path.is_file():
        with suppress(OSError), path.open("rb") as file:
            return _REPORT_POLICY in file.read(1000)
    return False


def _why_skipped(suffix: str) -> str:
    if suffix == ".zip":
        return "A zip inside a folder or another zip is not read. Unpack it."
    kind = f"A {suffix} file" if suffix else "A file with no suffix"
    return f"{kind} is not read. If it holds an essay, save it as .docx or .txt."


def _warn_of_skipped(name: str, files: list[PurePosixPath]) -> None:
    kinds = Counter(file.suffix or "with no suffix" for file in files)
    counts = ", ".join(f"{count} {suffix}" for suffix, count in sorted(kinds.items()))
    named = ", ".join(map(str, files[:_MAX_NAMED])) + ", …" * (len(files) > _MAX_NAMED)
    logger.warning(f"{name} holds files of kinds that are not read. Skipped: {counts} ({named}).")

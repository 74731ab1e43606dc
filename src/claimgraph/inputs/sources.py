"""Find the files that a command's arguments name. One walk serves folders and zips."""

import logging
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from claimgraph.errors import ClaimgraphError, reading
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.plain import MAX_TEXT_BYTES, read_receipt
from claimgraph.inputs.readers import READABLE, SAVE_AS, TABLES
from claimgraph.inputs.submission import NoEssay, Note, first_few
from claimgraph.inputs.zips import Zip, member_path
from claimgraph.overwriting import is_output_folder, is_own_output

STDIN = Path("-")
_MAY_HOLD_ESSAYS = {*READABLE, *SAVE_AS}
# What programs leave in a folder, and our own unfinished files.
_LITTER = re.compile(
    r"\.(_|~|[\da-f]{8}\.).*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r|.*\.partial(-\d+-of-\d+)?", re.IGNORECASE
)
_HIDDEN = re.compile(r"\.[^. ]")  # a title may begin with an ellipsis
_ATTEMPT = re.compile(r".*_attempt_\d{4}(?:-\d\d){5}")  # how Blackboard's names begin
_REPORT_POLICY = b"content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-"
_FIRST_COLUMNS = [["id", "words", "thesis", "components"], ["document", "component", "type", "stance"]]  # of our tables


@dataclass(frozen=True)
class Source:
    """A file to read: `path`, or something in that zip. One with a `problem` is only accounted for."""

    id: str
    path: Path
    name: str  # what messages call it
    opener: Callable[[], Any]
    file: str | None = None  # its path inside the folder or zip that was given
    problem: ClaimgraphError | None = None
    student: str | None = None
    notes: tuple[Note, ...] = ()

    def __str__(self) -> str:
        return self.name

    def open(self, mode: str = "rb") -> IO[bytes]:
        return self.opener()

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def is_skipped(self) -> bool:
        return isinstance(self.problem, NoEssay)

    @property
    def is_table(self) -> bool:
        return not self.problem and self.suffix in TABLES


Listing = list[tuple[PurePosixPath, Source | None]]  # each path inside a folder or a zip, and its file if it is one


def find_sources(arguments: Sequence[Path], *, are_uploads: bool = False) -> list[Source]:
    """A file's id is its stem, or where two share a stem, its path from the folder that holds both.

    A folder or a zip stands for the files in it. Uploads lie in temporary folders, which no id or message then shows.
    """
    wholes = {Path(os.path.normpath(argument.absolute())): argument for argument in arguments}
    base = os.path.commonpath([whole.parent for whole in wholes]) if wholes else ""
    open_zip = lru_cache(maxsize=1)(_open_zip)  # once for all its members, and one at a time
    found: dict[object, Source] = {}
    for whole, argument in wholes.items():
        above = whole.relative_to(whole.parent if are_uploads else base)
        for source in _expand(argument, argument.name if are_uploads else str(argument), open_zip):
            if argument != STDIN and (len(arguments) > 1 or source.file is None):
                source = replace(source, file=(above / (source.file or "")).as_posix())
            # A file may be named and also lie in a folder that is named.
            found.setdefault(len(found) if source.problem or _is_zip(source.path) else source.path.absolute(), source)
    return _with_ids(list(found.values()))


def is_batch(arguments: Sequence[Path]) -> bool:
    """Whether the arguments can hold several essays. An output's shape follows this, not the number that is found."""
    return len(arguments) > 1 or arguments[0].is_dir() or arguments[0].suffix.lower() in [*TABLES, ".zip"]


def _with_ids(sources: list[Source]) -> list[Source]:
    """A skipped file has no bearing on the id of one that is read."""
    uses = Counter(source.id for source in sources if not source.is_skipped)
    all_uses = Counter(source.id for source in sources)
    clashing = [Path(source.file or "").parent for source in sources if not source.is_skipped and uses[source.id] > 1]
    base = os.path.commonpath(clashing) if clashing else ""

    def identifier(source: Source) -> str:
        if (all_uses if source.is_skipped else uses)[source.id] == 1 or not source.file:
            return source.id
        return Path(source.file).relative_to("" if source.is_skipped else base).as_posix()

    return [replace(source, id=identifier(source)) for source in sources]


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def _open_zip(path: Path, name: str) -> Zip:
    with reading(name, "a zip"):
        return Zip(path, name)


def _expand(argument: Path, name: str, open_zip: Callable[[Path, str], Zip]) -> list[Source]:
    if argument == STDIN:
        return [Source("stdin", Path("/dev/stdin"), "standard input", lambda: nullcontext(sys.stdin.buffer))]
    whole = Source(argument.stem, argument, name, partial(argument.open, "rb"))
    try:
        if argument.is_dir():
            return _walk(whole, list(_folder_listing(whole)))
        return _walk(whole, list(_zip_listing(whole, open_zip))) if _is_zip(argument) else [whole]
    except ClaimgraphError as error:
        return [replace(whole, problem=error)]


def _folder_listing(whole: Source) -> Iterator[tuple[PurePosixPath, Source | None]]:
    for path in whole.path.rglob("*"):
        source = Source(path.stem, path, str(path), partial(path.open, "rb"))
        yield PurePosixPath(path.relative_to(whole.path).as_posix()), None if path.is_dir() else source


def _zip_listing(whole: Source, open_zip: Callable[[Path, str], Zip]) -> Iterator[tuple[PurePosixPath, Source | None]]:
    def opened(number: int) -> IO[bytes]:
        archive = open_zip(whole.path, whole.name)
        return archive.open(archive.infolist()[number])

    for number, member in enumerate(open_zip(whole.path, whole.name).infolist()):
        inner = member_path(member)
        source = Source(inner.stem, whole.path, str(Path(whole.name, inner)), partial(opened, number))
        yield inner, None if member.filename.endswith(("/", "\\")) or not inner.parts else source


def _is_output(source: Source, has_own_path: bool) -> bool:
    """Whether claimgraph wrote it. A report or a table of ours is also known once it is moved, or has gained marks."""
    with suppress(ClaimgraphError), reading(source, "a file"):
        if has_own_path and is_own_output(source.path):
            return True
        if source.suffix == ".html":
            with source.open() as stream:
                return _REPORT_POLICY in stream.read(1000)
        if source.suffix in (".csv", ".xlsx", ".parquet"):
            return any(table.columns[:4] in _FIRST_COLUMNS for table in TABLES[source.suffix](source, ReadOptions()))
    return False


def _walk(whole: Source, listing: Listing) -> list[Source]:
    """A source for each file, and for each folder with none. So every student who handed something in has one."""
    folders = {folder for inner, source in listing for folder in [*inner.parents, *([] if source else [inner])]}
    folders = {folder for folder in folders if not any(_LITTER.fullmatch(p) or _HIDDEN.match(p) for p in folder.parts)}
    listed = [(inner, source) for inner, source in listing if source and inner.parent in folders]
    visible = [(inner, source) for inner, source in listed if not _is_litter(inner)]
    filled = {inner.parent for inner in [*folders, *(inner for inner, _ in visible)]}
    # Outputs are read only where they are all that there is, such as the texts of a brat collection.
    is_plain_folder = whole.path.is_dir() and not is_output_folder(whole.path)
    rest = [(inner, source) for inner, source in visible if not _is_output(source, is_plain_folder)]
    files = rest if any(source.suffix in _MAY_HOLD_ESSAYS for _, source in rest) else visible
    essays = {(inner.parent, inner.stem) for inner, source in files if source.suffix in _MAY_HOLD_ESSAYS}
    if not essays:
        raise ClaimgraphError(f"{whole} holds no {', '.join(READABLE)} file. Name the files, or another folder.")
    # A file of another kind may go with an essay, as brat's .ann does.
    others = [inner for inner, source in files if source.suffix not in _MAY_HOLD_ESSAYS]
    found = [
        replace(source, file=str(inner), problem=_why_skipped(inner))
        for inner, source in files
        if source.suffix in _MAY_HOLD_ESSAYS or (inner.parent, inner.stem) not in essays
    ]
    # Word's lock file has the document's name, or that without its first letter or two.
    unlocked = {inner.with_name(f"~${inner.name[cut:]}") for inner, _ in visible for cut in range(3)}
    lock = NoEssay("Only Word's lock file was handed in, which holds no text. Ask for the document itself.")
    locks = [inner for inner, _ in listed if inner.name.startswith("~$") and inner not in unlocked]
    found += [replace(whole, id=inner.stem, file=str(inner), problem=lock) for inner in locks]
    filled |= {inner.parent for inner in locks}
    for inner in folders - filled:
        found.append(replace(whole, id=inner.name, file=str(inner), problem=_why_unlisted(whole.path / inner)))
    found = sorted(_with_receipts_read(found), key=lambda source: PurePosixPath(source.file or ""))
    notes = [_skipped_kinds(whole, others)] if others else []
    if outputs := len(visible) - len(files):
        notes.append(Note(f"{whole} holds earlier outputs, which are not read as essays: {outputs}.", logging.INFO))
    return [replace(found[0], notes=tuple(notes)), *found[1:]]


def _is_litter(inner: PurePosixPath) -> bool:
    is_hidden = _HIDDEN.match(inner.name) and inner.suffix.lower() not in _MAY_HOLD_ESSAYS
    return bool(is_hidden or _LITTER.fullmatch(inner.name))


def _why_skipped(inner: PurePosixPath) -> NoEssay | None:
    if (suffix := inner.suffix.lower()) in _MAY_HOLD_ESSAYS:
        hidden = NoEssay("A hidden file is not read. If it holds an essay, take the dot from the start of its name.")
        return hidden if _HIDDEN.match(inner.name) else None
    if suffix == ".zip":
        return NoEssay("A zip inside a folder or another zip is not read. Unpack it.")
    kind = f"A {suffix} file" if suffix else "A file with no suffix"
    return NoEssay(f"{kind} is not read. If it holds an essay, save it as .docx or .txt.")


def _why_unlisted(folder: Path) -> ClaimgraphError:
    if folder.is_symlink():
        return NoEssay("A link to a folder is not followed. Name it as a further input.")
    if folder.is_dir() and not os.access(folder, os.R_OK):
        return ClaimgraphError(f"{folder} cannot be opened. Check its permissions.")
    return NoEssay("The folder is empty, or holds only hidden files.")


def _skipped_kinds(whole: Source, files: list[PurePosixPath]) -> Note:
    kinds = Counter(file.suffix or "with no suffix" for file in files)
    counts = ", ".join(f"{count} {suffix}" for suffix, count in sorted(kinds.items()))
    return Note(f"{whole} holds files of kinds that are not read. Skipped: {counts} ({first_few(sorted(files))}).")


def _with_receipts_read(sources: list[Source]) -> Iterator[Source]:
    """Blackboard's receipt names the student of the files beside it. With no text of its own, it then has no row."""
    attempts = defaultdict(list)
    for source in sources:
        attempts[match[0] if (match := _ATTEMPT.match(source.file or "")) else ""].append(source)
    for attempt, files in attempts.items():
        student, has_text = None, True
        receipts = [source for source in files if source.file == f"{attempt}.txt"]
        for source in receipts:
            with suppress(ClaimgraphError), reading(source, "text"), source.open() as stream:
                student, has_text = read_receipt(stream.read(MAX_TEXT_BYTES)) or (None, True)
        attached = [source for source in files if source not in receipts]
        yield from (replace(source, student=student) for source in (files if has_text or not attached else attached))

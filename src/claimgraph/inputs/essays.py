"""Read essays from any file that holds them. A new kind is one reader, and one entry in `DOCUMENTS` or `TABLES`."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from claimgraph.errors import ClaimgraphError, reading
from claimgraph.files import DistinctIds
from claimgraph.inputs.columns import NoEssayColumn, essay_candidates
from claimgraph.inputs.documents import read_docx, read_html, read_odt, read_rtf
from claimgraph.inputs.opening import Opener, filtered, openers
from claimgraph.inputs.pdf import read_pdf
from claimgraph.inputs.rows import sampled, table_essays
from claimgraph.inputs.sources import STDIN, ReadOptions, Source
from claimgraph.inputs.submission import Essay
from claimgraph.inputs.table_files import read_delimited, read_json_table, read_parquet, read_workbook
from claimgraph.inputs.tables import Table
from claimgraph.inputs.zips import is_zip, open_zip
from claimgraph.text import read_essay

DOCUMENTS: dict[str, Callable[[Path], str]] = {".docx": read_docx, ".odt": read_odt, ".rtf": read_rtf, ".pdf": read_pdf}
_PAGES = [".html", ".htm", ".xhtml"]
TABLES: dict[str, Callable[[Path, ReadOptions], Iterator[Table]]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".xlsx": read_workbook,
    ".jsonl": read_json_table,
    ".ndjson": read_json_table,
    ".json": read_json_table,
    ".parquet": read_parquet,
}
READABLE = [".txt", ".md", ".markdown", *DOCUMENTS, *_PAGES, *TABLES]
READABLE.remove(".json")  # it is read if it is named; in a folder it is more often something else
# These may well hold an essay, so in a folder they fail, where other files are only skipped.
_SAVE_AS = dict.fromkeys([".doc", ".pages", ".gdoc"], ".docx")
_SAVE_AS |= dict.fromkeys([".xls", ".ods", ".numbers", ".gsheet"], ".xlsx")
SUFFIXES = {*READABLE, *_SAVE_AS}
_NOT_ESSAYS = {".xml": ".txt"}
# Common in English, and rare as words of other languages. They make up about a third of an English essay.
_COMMON = re.compile(
    "the|and|of|to|that|it|for|you|they|this|with|be|are|have|not|but|can|would|should|will|their|there|because|"
    "from|or|if|more|people|what|when|which|our|my|your|about|than|them|these"
)
_MIN_WORDS = 30
_MIN_COMMON_SHARE = 0.07
_SAMPLE_CHARACTERS = 5000

logger = logging.getLogger(__name__)


class Columns(NamedTuple):
    """A table's column names, and those of them that may hold the essays."""

    names: list[str]
    candidates: list[str]


def read_essays(sources: Iterable[Source], options: ReadOptions) -> Iterator[Essay]:
    """Every file and row, one at a time, with distinct ids. One that is not read has the reason in its `origin`.

    For example, `read_essays(find_sources([Path("class.zip")], SUFFIXES), ReadOptions())`.
    """
    distinct = DistinctIds()
    for source, opened in openers(sources):
        for essay in _source_essays(source, opened, options):
            if is_plainly_not_english(essay.text):
                logger.warning(f"{essay.id} does not look like English, the language of the bundled models.")
            yield replace(essay, id=distinct(essay.id), origin=replace(essay.origin, file=source.file))


def table_columns(sources: Iterable[Source], options: ReadOptions) -> list[Columns]:
    """The columns of each table or sheet that can be read, for a user to choose from.

    Unless a table has exactly one candidate, `read_essays` needs `ReadOptions(text_column=...)` for it.
    """
    found = []
    for source, opened in openers(sources):
        if _is_table(source):
            with suppress(ClaimgraphError), opened() as path:
                for table in TABLES[path.suffix.lower()](path, options):
                    found.append(Columns(table.columns, essay_candidates(table.columns, sampled(table)[0])))
    return found


def count_essays(sources: Iterable[Source], options: ReadOptions) -> int:
    """For a progress bar. Tables are read through, and other files count as one."""
    total = 0
    for source, opened in openers(sources):
        if _is_table(source) and source.path.is_file():
            with suppress(ClaimgraphError), opened() as path, filtered(lambda record: False):
                total += sum(1 for table in TABLES[path.suffix.lower()](path, options) for _ in table.rows)
        elif not source.skipped:
            total += 1
    return total


def is_batch(arguments: list[Path]) -> bool:
    """Whether the arguments can hold several essays. An output's shape follows this, not the number that is found."""
    return len(arguments) > 1 or arguments[0].is_dir() or arguments[0].suffix.lower() in [*TABLES, ".zip"]


def has_table(sources: Iterable[Source]) -> bool:
    return any(map(_is_table, sources))


def _is_table(source: Source) -> bool:
    return not source.skipped and source.place.suffix.lower() in TABLES


def _source_essays(source: Source, opened: Opener, options: ReadOptions) -> Iterator[Essay]:
    """Readers name a file by its path. Where that is a temporary one, the source's name takes its place."""
    if source.skipped:
        yield Essay.unread(source.id, source.skipped, "skipped")
        return
    path = Path(source.name)

    def renamed(message: object) -> str:
        return str(message).replace(str(path), source.name)

    def rename(record: logging.LogRecord) -> bool:
        record.msg = renamed(record.msg)
        return True

    try:
        with opened() as path, filtered(rename) if str(path) != source.name else nullcontext():
            for essay in _read(source.id, path, options):
                problem = essay.origin.problem
                yield replace(essay, origin=replace(essay.origin, problem=problem and renamed(problem)))
    except ClaimgraphError as error:
        yield Essay.unread(source.id, renamed(error))


def _read(identifier: str, path: Path, options: ReadOptions) -> Iterator[Essay]:
    suffix = path.suffix.lower()
    if path == STDIN:
        yield Essay.of(identifier, read_essay(sys.stdin.buffer, "standard input", options.encoding), "standard input")
    elif path.is_dir() or is_zip(path):
        if is_zip(path):
            open_zip(path).close()  # which says what is wrong, if it cannot be listed
        raise ClaimgraphError(f"{path} holds no {', '.join(READABLE)} file. Name the files, or another folder.")
    elif better := (_SAVE_AS | _NOT_ESSAYS).get(suffix):
        raise ClaimgraphError(f"{path} is not read, as no {suffix} file is. Save it as {better}.")
    elif suffix in TABLES:
        yield from _from_tables(identifier, path, options)
    elif suffix in DOCUMENTS:
        yield Essay.of(identifier, DOCUMENTS[suffix](path), str(path))
    elif suffix in _PAGES:
        yield Essay.of(identifier, read_html(path, options.encoding), str(path))
    else:
        with reading(path, "text"), path.open("rb") as stream:
            text = read_essay(stream, str(path), options.encoding)
        yield Essay.of(identifier, text, str(path))


def _from_tables(identifier: str, path: Path, options: ReadOptions) -> Iterator[Essay]:
    """A sheet with no essays, such as a cover or a list of marks, is an error only if no sheet has any."""
    lacking: list[Essay] = []
    has_essays = False
    for table in TABLES[path.suffix.lower()](path, options):
        name = f'{path}, sheet "{table.sheet}"' if table.sheet else str(path)
        stem = f"{identifier}-{table.sheet}" if table.sheet else identifier
        try:
            for essay in table_essays(table, options, name, stem):
                has_essays = True
                yield essay
        except NoEssayColumn as error:
            lacking.append(Essay.unread(stem, error))
        except ClaimgraphError as error:
            has_essays = True
            yield Essay.unread(stem, error)
    if has_essays:
        for sheet in lacking:
            logger.warning(f"{str(sheet.origin.problem).splitlines()[0]} It was skipped.")
    elif lacking:
        yield from lacking
    else:
        raise ClaimgraphError(f"{path} has no rows of essays. Check that it is the right file.")


def is_plainly_not_english(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text[:_SAMPLE_CHARACTERS].lower())
    letters = "".join(words)
    if len(letters) >= _MIN_WORDS and len(letters.encode("ascii", "ignore")) < len(letters) / 2:
        return True
    common = sum(bool(_COMMON.fullmatch(word)) for word in words)
    return len(words) >= _MIN_WORDS and common < _MIN_COMMON_SHARE * len(words)

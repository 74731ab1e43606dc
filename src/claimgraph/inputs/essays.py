"""Read essays from any file that holds them. A new kind is one reader, and one entry in `DOCUMENTS` or `TABLES`."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from claimgraph.errors import ClaimgraphError, reading
from claimgraph.files import DistinctIds
from claimgraph.inputs.documents import read_docx, read_pdf
from claimgraph.inputs.sources import STDIN, ReadOptions, Source
from claimgraph.inputs.table_files import read_delimited, read_json_table, read_parquet, read_workbook
from claimgraph.inputs.tables import SAMPLE_ROWS, NoEssayColumn, Row, Table, id_column, text_column
from claimgraph.text import MAX_CHARACTERS, read_essay, too_long

DOCUMENTS: dict[str, Callable[[Path], str]] = {".docx": read_docx, ".pdf": read_pdf}
TABLES: dict[str, Callable[[Path, ReadOptions], Iterator[Table]]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".xlsx": read_workbook,
    ".jsonl": read_json_table,
    ".ndjson": read_json_table,
    ".parquet": read_parquet,
}
READABLE = [".txt", ".md", ".markdown", *DOCUMENTS, *TABLES]
# These may well hold an essay, so in a folder they fail, where other files are only skipped.
_SAVE_AS = dict.fromkeys([".doc", ".odt", ".rtf", ".pages", ".gdoc"], ".docx")
_SAVE_AS |= dict.fromkeys([".xls", ".ods", ".numbers", ".gsheet"], ".xlsx")
SUFFIXES = {*READABLE, *_SAVE_AS}
_NOT_ESSAYS = {".json": ".jsonl, with one object a line", ".html": ".txt", ".htm": ".txt", ".xml": ".txt"}
_FEW_WORDS = 3
# Common in English, and rare as words of other languages. They make up about a third of an English essay.
_COMMON = re.compile(
    "the|and|of|to|that|it|for|you|they|this|with|be|are|have|not|but|can|would|should|will|their|there|because|"
    "from|or|if|more|people|what|when|which|our|my|your|about|than|them|these"
)
_MIN_WORDS = 30
_MIN_COMMON_SHARE = 0.07
_SAMPLE_CHARACTERS = 5000

logger = logging.getLogger(__name__)


class Essay(NamedTuple):
    id: str
    text: str


def read_essays(sources: Iterable[Source], options: ReadOptions) -> Iterator[Essay | ClaimgraphError]:
    """The essays one at a time, with distinct ids. A file or row that cannot be read gives its error."""
    distinct = DistinctIds()
    for source in sources:
        try:
            for item in _read(source, options):
                if isinstance(item, Essay):
                    item = item._replace(id=distinct(item.id))
                    if is_plainly_not_english(item.text):
                        logger.warning(f"{item.id} does not look like English, the language of the bundled models.")
                yield item
        except ClaimgraphError as error:
            yield error


def count_essays(sources: Iterable[Source], options: ReadOptions) -> int:
    """For a progress bar. Tables are read through, and other files count as one."""
    total = 0
    for _, path in sources:
        read = TABLES.get(path.suffix.lower()) if path.is_file() else None
        with suppress(ClaimgraphError):
            total += sum(1 for table in read(path, options) for _ in table.rows) if read else 1
    return total


def is_batch(arguments: list[Path]) -> bool:
    """Whether the arguments can hold several essays. An output's shape follows this, not the number that is found."""
    return len(arguments) > 1 or arguments[0].is_dir() or arguments[0].suffix.lower() in TABLES


def _read(source: Source, options: ReadOptions) -> Iterator[Essay | ClaimgraphError]:
    path, suffix = source.path, source.path.suffix.lower()
    if path == STDIN:
        yield _essay(source.id, read_essay(sys.stdin.buffer, "standard input", options.encoding), "standard input")
    elif path.is_dir():
        raise ClaimgraphError(f"{path} holds no {', '.join(READABLE)} file. Name the files, or another folder.")
    elif better := (_SAVE_AS | _NOT_ESSAYS).get(suffix):
        raise ClaimgraphError(f"{path} is not read, as no {suffix} file is. Save it as {better}.")
    elif suffix in TABLES:
        yield from _from_tables(source, options)
    elif suffix in DOCUMENTS:
        yield _essay(source.id, DOCUMENTS[suffix](path), str(path))
    else:
        with reading(path, "text"), path.open("rb") as stream:
            text = read_essay(stream, str(path), options.encoding)
        yield _essay(source.id, text, str(path))


def _essay(identifier: str, text: str, name: str) -> Essay | ClaimgraphError:
    return too_long(name) if len(text) > MAX_CHARACTERS else Essay(identifier, text)


def _from_tables(source: Source, options: ReadOptions) -> Iterator[Essay | ClaimgraphError]:
    """A sheet with no essays, such as a cover or a list of marks, is an error only if no sheet has any."""
    lacking: list[ClaimgraphError] = []
    has_essays = False
    for table in TABLES[source.path.suffix.lower()](source.path, options):
        try:
            for item in _from_table(table, source, options):
                has_essays = True
                yield item
        except NoEssayColumn as error:
            lacking.append(error)
        except ClaimgraphError as error:
            has_essays = True
            yield error
    if not has_essays:
        yield from lacking or [
            ClaimgraphError(f"{source.path} has no rows of essays. Check that it is the right file.")
        ]
        return
    for reason in lacking:
        logger.warning(f"{str(reason).splitlines()[0]} It was skipped.")


def _from_table(table: Table, source: Source, options: ReadOptions) -> Iterator[Essay | ClaimgraphError]:
    name = f'{source.path}, sheet "{table.sheet}"' if table.sheet else str(source.path)
    stem = f"{source.id}-{table.sheet}" if table.sheet else source.id
    sample = list(islice(table.rows, SAMPLE_ROWS))
    readable = [row for row in sample if isinstance(row, Row)]
    if not readable:
        for error in sample[:1]:  # nothing tells its columns, and a hundred like errors would tell no more
            raise ClaimgraphError(f"{name} starts with no row that can be read. {error}")
        return
    texts = text_column(table.columns, readable, options.text_column, name)
    ids = id_column(table.columns, options.id_column, name)
    if options.text_column is None and len(table.columns) > 1:
        logger.info(f'{name}: reading the column "{texts}". Name another with --text-column.')
    for row in chain(sample, table.rows):
        if isinstance(row, Row):
            label = row.cells.get(ids) if ids else None
            label = int(label) if isinstance(label, float) and label.is_integer() else label
            identifier = ("" if label is None else str(label).strip()) or f"{stem}-{row.number}"
            yield _from_row(row, texts, identifier, f"{name}, row {row.number}")
        else:
            yield row


def _from_row(row: Row, column: str, identifier: str, name: str) -> Essay | ClaimgraphError:
    if column not in row.cells:
        return ClaimgraphError(f'{name} has no "{column}". Add it, or remove the row.')
    text = row.cells[column]
    if not isinstance(text, str | None):
        return ClaimgraphError(f'{name}: "{column}" is of the type {type(text).__name__}. Store the essay as text.')
    if (words := len((text or "").split(maxsplit=_FEW_WORDS))) < _FEW_WORDS:  # a total, a note, or no answer
        logger.warning(f'{name} has {"only a word or two" if words else "nothing"} in "{column}".')
    return _essay(identifier, text or "", name)


def is_plainly_not_english(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text[:_SAMPLE_CHARACTERS].lower())
    letters = "".join(words)
    if len(letters) >= _MIN_WORDS and len(letters.encode("ascii", "ignore")) < len(letters) / 2:
        return True
    common = sum(bool(_COMMON.fullmatch(word)) for word in words)
    return len(words) >= _MIN_WORDS and common < _MIN_COMMON_SHARE * len(words)

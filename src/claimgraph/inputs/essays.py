"""The one way in: each source yields an `Essay` for every document or row, with its text or the reason for none."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from claimgraph.errors import ClaimgraphError, reading
from claimgraph.ids import DistinctIds
from claimgraph.inputs.columns import MissingColumn, essay_candidates
from claimgraph.inputs.documents import MAX_DOCUMENT_BYTES, SMALLER
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.plain import read_plain
from claimgraph.inputs.readers import DOCUMENTS, SAVE_AS, TABLES
from claimgraph.inputs.rows import sampled, table_essays
from claimgraph.inputs.sources import Source
from claimgraph.inputs.submission import PICTURES, Essay, NoEssay, Note


class Columns(NamedTuple):
    """A table's column names, and those of them that may hold the essays."""

    names: list[str]
    candidates: list[str]


def read_essays(
    sources: Iterable[Source], options: ReadOptions, by_name: Mapping[str, ReadOptions] | None = None
) -> Iterator[Essay]:
    """Every file and row, one at a time, with distinct ids. One that is not read has the reason in `problem`.

    `by_name` has the options of sources that have their own.
    For example, `read_essays(find_sources([Path("class.zip")]), ReadOptions())`.
    """
    distinct = DistinctIds()
    for source in sources:
        for number, essay in enumerate(_source_essays(source, (by_name or {}).get(source.name, options))):
            notes = [] if number else list(source.notes)
            if (identifier := distinct(str(essay.id))) != essay.id:
                notes.append(Note(f'Two essays have the id "{essay.id}", so the later one is "{identifier}".'))
            yield replace(essay, id=identifier, file=source.file, student=source.student or essay.student).noting(
                *notes
            )


def table_columns(sources: Iterable[Source], options: ReadOptions) -> list[Columns]:
    """The columns of each table or sheet that can be read, for a user to choose from.

    Unless a table has exactly one candidate, `read_essays` needs `ReadOptions(text_column=...)` for it.
    """
    found = []
    for source in sources:
        with suppress(ClaimgraphError):
            for table in TABLES[source.suffix](source, options) if source.is_table else []:
                found.append(Columns(table.columns, essay_candidates(table.columns, sampled(table)[0])))
    return found


def count_essays(sources: Iterable[Source], options: ReadOptions) -> int:
    """For a progress bar. Tables are read through, and other files count as one."""
    total = 0
    for source in sources:
        if source.is_table and source.path.is_file():
            with suppress(ClaimgraphError):
                total += sum(1 for table in TABLES[source.suffix](source, options) for _ in table.rows)
        elif not source.is_skipped:
            total += 1
    return total


def _source_essays(source: Source, options: ReadOptions) -> Iterator[Essay]:
    try:
        if source.problem:
            raise source.problem
        if better := (SAVE_AS | {".xml": ".txt"}).get(source.suffix):
            raise ClaimgraphError(f"{source} is not read, as no {source.suffix} file is. Save it as {better}.")
        with reading(source, f"a {source.suffix or 'text'} file"):
            yield from _from_tables(source, options) if source.is_table else [_from_document(source, options)]
    except ClaimgraphError as error:
        yield Essay.unread(source.id, options.explain(error), "skipped" if isinstance(error, NoEssay) else "failed")


def _from_document(source: Source, options: ReadOptions) -> Essay:
    with source.open() as stream:
        data = stream.read(MAX_DOCUMENT_BYTES + 1)
    reader = DOCUMENTS.get(source.suffix, read_plain)
    if len(data) > MAX_DOCUMENT_BYTES and reader is not read_plain:  # which has a lower limit of its own
        raise ClaimgraphError(f"{source} is too large: the limit is {MAX_DOCUMENT_BYTES / 1e6:,.0f} MB. {SMALLER}")
    content = reader(data, source.name, options.encoding)
    if PICTURES in content.left_out and not content.text.strip():
        raise ClaimgraphError(f"{source} holds pictures and no text. Run text recognition (OCR) on it, or type it in.")
    original = data if options.keeps_originals and source.suffix == ".docx" else None
    return replace(Essay.of(source.id, content, source.name), original=original)


def _from_tables(source: Source, options: ReadOptions) -> Iterator[Essay]:
    """A sheet with no essays, such as a cover or a list of marks, is an error only if no sheet has any."""
    tables: list[Iterable[Essay]] = []
    lacking: dict[str, ClaimgraphError] = {}
    for table in TABLES[source.suffix](source, options):
        name = f'{source}, sheet "{table.sheet}"' if table.sheet else source.name
        stem = f"{source.id}-{table.sheet}" if table.sheet else source.id
        try:
            tables.append(table_essays(table, options, name, stem))
        except ClaimgraphError as error:
            if isinstance(error, MissingColumn) and error.option == "text_column":
                lacking[stem] = error
            else:
                tables.append([Essay.unread(stem, options.explain(error))])
    essays = chain.from_iterable(tables)
    if first := next(essays, None):
        yield first.noting(*(Note(f"{error} It was skipped.") for error in lacking.values()))
        yield from essays
    elif lacking:
        yield from (Essay.unread(stem, options.explain(error)) for stem, error in lacking.items())
    else:
        raise ClaimgraphError(f"{source} has no rows of essays. Check that it is the right file.")

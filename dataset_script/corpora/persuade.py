"""School essays from PERSUADE: with their elements, as Kaggle's 2021 Feedback Prize has them, or with no labels."""

import hashlib
import io
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from claimgraph.dataset_script.corpus import Corpus, CorpusEssay
from claimgraph.dataset_script.places import Archive, folder_with
from claimgraph.errors import ClaimgraphError
from claimgraph.inputs.delimited import delimited_table
from claimgraph.inputs.tables import find_column
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.graph import Element, Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME, Scheme
from claimgraph.text import decode, read_text

HOMEPAGE = "https://www.kaggle.com/competitions/feedback-prize-2021/data"
SAMPLE_HOMEPAGE = "https://github.com/scrosseye/persuade_corpus_2.0"
ARCHIVE = "feedback-prize-2021.zip"
_LABELS = "train.csv"
_COLUMNS = ["id", "discourse_start", "discourse_end", "discourse_type", "discourse_text"]
_OFFSET = re.compile(r"(\d{1,9})(?:[.,]0+)?")
_SPLITS = {"E": "validation", "F": "test"}  # by an id's first character
_SAMPLE_HELD_OUT = 200
_ARCHIVE = Archive("persuade", ARCHIVE, _LABELS, HOMEPAGE)
_REMEDY = _ARCHIVE.remedy

_Span = tuple[int, int, str, str]  # start, end, type and the table's own quotation

logger = logging.getLogger(__name__)


def _read(source: Path) -> dict[str, list[CorpusEssay]]:
    files, labels = _ARCHIVE.read(source), source / _LABELS
    splits: dict[str, list[CorpusEssay]] = {"train": [], "validation": [], "test": []}
    mended: Counter[str] = Counter()
    for name, spans in sorted(_spans(decode(files[_LABELS], str(labels)), labels).items()):
        text = decode(files[f"{name}.txt"], f"{source}, {name}.txt")
        text = text.replace("\r\n", "\n")  # the offsets count a line break as one
        graph = Graph(id=name, text=text, elements=tuple(_elements(text, spans, mended)))
        splits[_SPLITS.get(name[0], "train")].append(CorpusEssay(graph))
    if mended:
        logger.warning(f"Mended in {source}: {'; '.join(f'{cause}: {count}' for cause, count in mended.items())}.")
    return splits


def _spans(content: str, path: Path) -> dict[str, list[_Span]]:
    """Each essay's spans. Offsets are written as floats."""
    table, spans = delimited_table(io.StringIO(content, newline=""), str(path)), defaultdict(list)
    columns = {name: find_column(name, table.columns) or "" for name in _COLUMNS}
    for row in table.rows:
        if isinstance(row, ClaimgraphError):
            raise row
        if missing := [name for name, column in columns.items() if column not in row.cells]:
            raise ClaimgraphError(f"{path}, row {row.number} has no {missing[0]!r}. {_REMEDY}")
        name, start, end, type_, quote = (row.cells[column].strip() for column in columns.values())
        offsets = [int(match[1]) for cell in (start, end) if (match := _OFFSET.fullmatch(cell))]
        if not name or len(offsets) < 2 or offsets[0] > offsets[1] or type_ not in SCHOOL_ELEMENTS:
            raise ClaimgraphError(
                f"{path}, row {row.number}: expected an id, two offsets in order and one of the seven types, but found "
                f"{name!r}, {start!r}, {end!r} and {type_!r}. {_REMEDY}"
            )
        spans[name].append((offsets[0], offsets[1], type_, quote))
    if not spans:
        raise ClaimgraphError(f"{path} has no rows. {_REMEDY}")
    return spans


def _elements(text: str, spans: list[_Span], mended: Counter[str]) -> Iterator[Element]:
    """Whole words, with no white space around them. Where two spans overlap, the earlier one keeps the words.

    A span that lies around another is left out: nearly all of those are slips that cover the whole essay.
    """
    taken = 0
    for given_start, given_end, type_, given_quote in sorted(spans):
        if any(
            given_start <= start and 0 < end - start < given_end - given_start and end <= given_end
            for start, end, *_ in spans
        ):
            mended["spans left out, as they lie around another"] += 1
            continue
        inside = min(given_start, len(text)), min(given_end, len(text))
        start, end = (_nearest_word_edge(text, offset) for offset in inside)
        quote, at_offsets = text[max(start, taken) : end], text[given_start:given_end]
        faults = {
            "spans that misquote the text, whose offsets were trusted": given_quote.split() != at_offsets.split(),
            "spans that end past the text": given_end > len(text),
            "spans that start inside a word": start != inside[0],
            "spans that end inside a word": end != inside[1],
            "spans that overlap the one before": bool(text[start:taken].strip()),
            "spans left out, as they have no word of their own": not quote.strip(),
        }
        mended.update(cause for cause, is_found in faults.items() if is_found)
        if quote.strip():
            start = end - len(quote.lstrip())
            taken = start + len(quote.strip())
            yield Element(type=type_, start=start, end=taken, text=quote.strip())


def _nearest_word_edge(text: str, offset: int) -> int:
    start = end = offset
    while text[start - 1 : start].isalnum():
        start -= 1
    while text[end : end + 1].isalnum():
        end += 1
    return start if offset - start <= end - offset else end


def _read_sample(folder: Path) -> dict[str, list[CorpusEssay]]:
    paths = sorted((folder / "train").glob("[!.]*.txt"), key=lambda path: hashlib.sha256(path.stem.encode()).digest())
    essays = [CorpusEssay(Graph(id=path.stem, text=read_text(path))) for path in paths]
    return {"train": essays[_SAMPLE_HELD_OUT:], "test": essays[:_SAMPLE_HELD_OUT]}


PERSUADE = Corpus(
    name="persuade",
    locate=_ARCHIVE.locate,
    read=_read,
    scheme=Scheme(component_types=[], element_types=SCHOOL_ELEMENTS),
    credit="PERSUADE, by Scott Crossley et al. (2022) and their raters",
    terms="CC BY-NC-SA 4.0",
    homepage=HOMEPAGE,
)

PERSUADE_SAMPLE = Corpus(
    name="persuade-sample",
    locate=folder_with("train", "persuade-sample", SAMPLE_HOMEPAGE),
    read=_read_sample,
    scheme=ESSAY_SCHEME,
    credit="essays from PERSUADE, by Scott Crossley et al. (2024)",
    terms="CC BY-NC-SA 4.0",
    homepage=SAMPLE_HOMEPAGE,
)

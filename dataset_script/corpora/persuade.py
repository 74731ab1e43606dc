"""School essays from PERSUADE: with their elements, as Kaggle's 2021 Feedback Prize has them, or with no labels."""

import csv
import hashlib
import io
import logging
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from claimgraph.dataset_script.corpus import Corpus, Essay, folder_with
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.model_code.graph import Element, Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME, SCHOOL_ELEMENTS, Scheme
from claimgraph.text import decode, read_text

HOMEPAGE = "https://www.kaggle.com/competitions/feedback-prize-2021/data"
SAMPLE_HOMEPAGE = "https://github.com/scrosseye/persuade_corpus_2.0"
ARCHIVE = "feedback-prize-2021.zip"
_LABELS = "train.csv"
_SPLITS = {"E": "validation", "F": "test"}  # by an id's first character
_SAMPLE_HELD_OUT = 200
_REMEDY = (
    f"Download {ARCHIVE} from {HOMEPAGE}, and pass the zip or its unpacked folder as --data-dir "
    "(data_dir= in Python), or put it in CLAIMGRAPH_DATA."
)

_Span = tuple[int, int, str]  # start, end and type

logger = logging.getLogger(__name__)


def _locate(data_dir: Path | None) -> Path:
    if data_dir is None:
        raise ClaimgraphError(f"persuade needs its files. {_REMEDY}")
    if data_dir.is_file():
        return data_dir
    for folder in (data_dir / "persuade", data_dir / Path(ARCHIVE).stem, data_dir):
        if (folder / _LABELS).is_file():
            return folder
        if (folder / ARCHIVE).is_file():
            return folder / ARCHIVE
    raise ClaimgraphError(f"{data_dir} holds neither {ARCHIVE} nor its unpacked files. {_REMEDY}")


def _read(source: Path) -> dict[str, list[Essay]]:
    files = _files(source)

    def content(name: str) -> str:
        if name not in files:
            raise ClaimgraphError(f"{source} lacks {name}, so it is not the whole corpus. {_REMEDY}")
        return decode(files[name], f"{source / name}")

    splits: dict[str, list[Essay]] = {"train": [], "validation": [], "test": []}
    mended: Counter[str] = Counter()
    for name, spans in sorted(_spans(content(_LABELS), source / _LABELS).items()):
        text = content(f"train/{name}.txt").replace("\r\n", "\n")  # the offsets count a line break as one
        graph = Graph(id=name, text=text, elements=tuple(_elements(text, spans, mended)))
        splits[_SPLITS.get(name[0], "train")].append(Essay(graph))
    if mended:
        logger.warning(f"Mended in {source}: {'; '.join(f'{cause}: {count}' for cause, count in mended.items())}.")
    return splits


def _files(source: Path) -> dict[str, bytes]:
    """The labels and the texts, by their path from the labels' folder."""
    if source.is_dir():
        paths = [source / _LABELS, *source.glob("train/*.txt")]
        return {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}
    try:
        with zipfile.ZipFile(source) as archive:
            names = archive.namelist()
            top = next((name.removesuffix(_LABELS) for name in names if Path(name).name == _LABELS), "")
            return {name.removeprefix(top): archive.read(name) for name in names}
    except (zipfile.BadZipFile, zlib.error) as error:
        raise ClaimgraphError(f"{source} is damaged or no zip ({first_line(error)}). {_REMEDY}") from None


def _spans(table: str, path: Path) -> dict[str, list[_Span]]:
    """By essay. Numbers are written as floats, and `discourse_text` is less reliable than the offsets."""
    spans = defaultdict(list)
    rows = csv.DictReader(io.StringIO(table, newline=""))
    try:
        for row in rows:
            start, end = (int(float(row[f"discourse_{edge}"])) for edge in ("start", "end"))
            if row["discourse_type"] not in SCHOOL_ELEMENTS or not row["id"] or not 0 <= start <= end:
                raise ValueError("it has no id, no known discourse_type or no valid offsets")
            spans[row["id"]].append((start, end, row["discourse_type"]))
    except KeyError as error:
        raise ClaimgraphError(f"{path} has no column {error}, with commas between columns. {_REMEDY}") from None
    except (ValueError, TypeError, OverflowError, csv.Error) as error:
        raise ClaimgraphError(f"{path}, line {rows.line_num}: {first_line(error)}. {_REMEDY}") from None
    if not spans:
        raise ClaimgraphError(f"{path} has no rows. {_REMEDY}")
    return spans


def _elements(text: str, spans: list[_Span], mended: Counter[str]) -> Iterator[Element]:
    """Whole words, with no white space around them. Where two spans overlap, the earlier one keeps the words.

    A span around another is a slip: nearly all of those cover their whole essay.
    """
    taken = 0
    for given_start, given_end, type_ in sorted(spans):
        if any(
            given_start <= start and 0 < end - start < given_end - given_start and end <= given_end
            for start, end, _ in spans
        ):
            mended["spans left out, as they lie around another"] += 1
            continue
        inside = min(given_start, len(text)), min(given_end, len(text))
        start, end = (_nearest_word_edge(text, offset) for offset in inside)
        quote = text[max(start, taken) : end]
        faults = {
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


def _read_sample(folder: Path) -> dict[str, list[Essay]]:
    paths = sorted((folder / "train").glob("[!.]*.txt"), key=lambda path: hashlib.sha256(path.stem.encode()).digest())
    essays = [Essay(Graph(id=path.stem, text=read_text(path))) for path in paths]
    return {"train": essays[_SAMPLE_HELD_OUT:], "test": essays[:_SAMPLE_HELD_OUT]}


PERSUADE = Corpus(
    name="persuade",
    locate=_locate,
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

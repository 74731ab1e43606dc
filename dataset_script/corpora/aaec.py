"""Argument Annotated Essays, version 2 (Stab and Gurevych, 2017), and its download."""

import csv
import hashlib
import io
import re
from functools import cache
from importlib import resources
from pathlib import Path

import requests

from claimgraph.cache import cache_dir
from claimgraph.dataset_script.corpus import Corpus, CorpusEssay
from claimgraph.dataset_script.places import Archive
from claimgraph.errors import ClaimgraphError
from claimgraph.files import replacing
from claimgraph.formats.brat import parse_brat
from claimgraph.model_code.scheme import ESSAY_SCHEME
from claimgraph.text import decode

HOMEPAGE = "https://tudatalib.ulb.tu-darmstadt.de/handle/tudatalib/2422"
ARCHIVE = "ArgumentAnnotatedEssays-2.0.zip"
URLS = [
    "https://tudatalib.ulb.tu-darmstadt.de/bitstreams/1ae1718d-7e65-42ba-9e84-dbf52fe92f56/download",
    f"https://tudatalib.ulb.tu-darmstadt.de/bitstream/handle/tudatalib/2422/{ARCHIVE}",
]
BRAT_SHA256 = "9f49a6d388896d0f390445592ccc9dbfc87325553e3fe3f988eb252de7cdc4b5"
_BRAT_ZIP, _SPLIT, _PROMPTS = "brat-project-final.zip", "train-test-split.csv", "prompts.csv"

# The training essays that Eger, Daxenberger and Gurevych (2017) hold out.
_VALIDATION_NUMBERS = (
    "012 024 043 045 053 054 080 102 106 118 171 177 186 190 209 210 225 230 "
    "264 281 283 284 288 297 309 326 329 337 346 351 362 372 377 381 388 400"
)
_VALIDATION = {f"essay{number}" for number in _VALIDATION_NUMBERS.split()}

_ARCHIVE = Archive("aaec", ARCHIVE, _SPLIT, HOMEPAGE, inner=_BRAT_ZIP)
_REMEDY = _ARCHIVE.remedy
_TIMEOUT_SECONDS = 30
_SHORTEST_DIGESTED = 100  # letters and digits; a shorter line may be anyone's


def _download() -> Path:
    target = cache_dir() / "corpora" / ARCHIVE
    if not target.exists():
        with replacing(target) as temporary:
            _fetch(temporary)
            if hashlib.sha256(_ARCHIVE.read(temporary).get(_BRAT_ZIP, b"")).hexdigest() != BRAT_SHA256:
                raise ClaimgraphError(f"the downloaded {ARCHIVE} has the wrong checksum. {_REMEDY}")
    return target


def _fetch(target: Path) -> None:
    """Try each address once. A web page in place of the file is a check for bots, which we leave to a browser."""
    causes = []
    for url in URLS:
        try:
            response = requests.get(url, timeout=_TIMEOUT_SECONDS)
        except requests.RequestException as error:
            causes.append(f"{url} could not be reached ({type(error).__name__})")
            continue
        if response.ok and response.content.startswith(b"PK"):
            target.write_bytes(response.content)
            return
        is_page = "html" in response.headers.get("Content-Type", "") or response.content.lstrip()[:1] == b"<"
        answer = "a web page" if is_page else "something else"
        causes.append(f"{url} answered with {answer}, not the zip (HTTP {response.status_code})")
    raise ClaimgraphError(f"the corpus could not be downloaded: {'; '.join(causes)}.\n{_REMEDY}")


def _read(source: Path) -> dict[str, list[CorpusEssay]]:
    files = _ARCHIVE.read(source)
    prompts = _table(files[_PROMPTS], source / _PROMPTS)
    splits: dict[str, list[CorpusEssay]] = {"train": [], "validation": [], "test": []}
    for name, split in _table(files[_SPLIT], source / _SPLIT).items():
        if split not in ("TRAIN", "TEST"):
            raise ClaimgraphError(f"{source / _SPLIT} puts {name} in neither TRAIN nor TEST. {_REMEDY}")
        text, annotations = (decode(files[name + suffix], name + suffix) for suffix in (".txt", ".ann"))
        graph = parse_brat(text, annotations, source / f"{name}.ann")
        essay = CorpusEssay(graph, " ".join(prompts.get(f"{name}.txt", "").split()) or None)
        splits["validation" if name in _VALIDATION else split.lower()].append(essay)
    return splits


def _table(data: bytes, path: Path) -> dict[str, str]:
    """Both tables have a header, two columns, semicolons and bare CR line ends, and are in Mac Roman."""
    try:
        text = data.decode("utf-8-sig")  # saved again by an editor
    except UnicodeDecodeError:
        text = data.decode("mac_roman")
    rows = [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=";") if any(row)]
    if not rows or any(len(row) < 2 for row in rows):
        raise ClaimgraphError(f"{path} does not have two columns with a semicolon between them. {_REMEDY}")
    return {row[0]: ";".join(row[1:]) for row in rows[1:]}


def digests(text: str) -> list[str]:
    """Hashes of a text and of its paragraphs. They ignore order, case, spacing and punctuation."""
    pieces = dict.fromkeys("".join(sorted(re.sub(r"\W", "", piece.lower()))) for piece in [text, *text.splitlines()])
    return [hashlib.sha256(piece.encode()).hexdigest()[:12] for piece in pieces if len(piece) >= _SHORTEST_DIGESTED]


@cache
def known_digests() -> frozenset[str]:
    """Those of all 402 essays. No text can be had from them."""
    return frozenset((resources.files("claimgraph.dataset_script.corpora") / "aaec.digests").read_text().split())


def is_from_aaec(text: str) -> bool:
    """Whether a text has one of the corpus's paragraphs, under whatever name and in whatever format it was saved."""
    return not known_digests().isdisjoint(digests(text))


AAEC = Corpus(
    name="aaec",
    locate=lambda data_dir: _ARCHIVE.locate(data_dir or _download()),
    read=_read,
    scheme=ESSAY_SCHEME,
    credit="Argument Annotated Essays v2, by Christian Stab and Iryna Gurevych (2017)",
    terms="academic and research use only; no redistribution",
    homepage=HOMEPAGE,
)

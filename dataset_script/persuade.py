"""School essays from PERSUADE (Crossley et al., 2024), without their labels: one text file each."""

import hashlib
from pathlib import Path

from claimgraph.dataset_script.corpus import Corpus, Essay, folder_with
from claimgraph.formats.text import read_text
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME

HOMEPAGE = "https://github.com/scrosseye/persuade_corpus_2.0"
_HELD_OUT = 200


def _read(folder: Path) -> dict[str, list[Essay]]:
    paths = sorted((folder / "train").glob("[!.]*.txt"), key=lambda path: hashlib.sha256(path.stem.encode()).digest())
    essays = [Essay(Graph(id=path.stem, text=read_text(path))) for path in paths]
    return {"train": essays[_HELD_OUT:], "test": essays[:_HELD_OUT]}


PERSUADE = Corpus(
    name="persuade-sample",
    locate=folder_with("train", "persuade-sample", HOMEPAGE),
    read=_read,
    scheme=ESSAY_SCHEME,
    credit="essays from PERSUADE, by Scott Crossley et al. (2024)",
    terms="CC BY-NC-SA 4.0",
    homepage=HOMEPAGE,
)

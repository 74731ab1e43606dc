"""The gold EDUs of GUM (Zeldes, 2017), each document as running text with no mark at sentences or paragraphs."""

import re
from pathlib import Path

from claimgraph.dataset_script.corpus import Corpus, CorpusEssay, running_text
from claimgraph.dataset_script.places import folder_with
from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.processing_tagger import EDU_SCHEME
from claimgraph.text import read_text

HOMEPAGE = "https://github.com/amir-zeldes/gum"
_SPLITS = {"train": "train", "dev": "validation", "test": "test", "test2": "gentle"}
# Spaces that GUM's tokeniser put inside words, as in "do n't" and "gon na", or before punctuation.
_ADDED_SPACE = re.compile(
    r" (?=n['’]t\b|['’](?:s|re|m|ve|ll|d)\b|[,.;:!?)\]])|(?<=\bgon) (?=na\b)|(?<=\bwan) (?=na\b)|(?<=\bgot) (?=ta\b)",
    re.IGNORECASE,
)


def _read(folder: Path) -> dict[str, list[CorpusEssay]]:
    """The split list also names Reddit documents, whose text GUM does not distribute."""
    splits = {}
    for heading, listing in re.findall(r"^## (\w+)\s*$([^#]*)", read_text(folder / "splits.md"), re.MULTILINE):
        names = [name for name in re.findall(r"\* (\w+)", listing) if "_reddit_" not in name]
        splits[_SPLITS.get(heading, heading)] = [_essay(folder / "rst" / "dependencies" / f"{n}.rsd") for n in names]
    return splits


def _essay(path: Path) -> CorpusEssay:
    edus = []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        columns = line.split("\t")
        if len(columns) > 1 and columns[1].strip():
            edus.append((_ADDED_SPACE.sub("", " ".join(columns[1].split())), "EDU"))
        elif line.strip():
            raise ClaimgraphError(f"{path}, line {number}, has no EDU in its second column. Get it again: {HOMEPAGE}")
    if not edus:
        raise ClaimgraphError(f"{path} is empty. Get it again: {HOMEPAGE}")
    return CorpusEssay(running_text(path.stem, edus))


GUM = Corpus(
    name="gum",
    locate=folder_with("splits.md", "gum", HOMEPAGE),
    read=_read,
    scheme=EDU_SCHEME,
    credit="The Georgetown University Multilayer Corpus (GUM), by Amir Zeldes (2017) and its annotators",
    terms="annotations under CC BY 4.0; texts under Creative Commons licences by genre, some non-commercial",
    homepage=HOMEPAGE,
)

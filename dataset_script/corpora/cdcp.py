"""The Cornell eRulemaking Corpus, CDCP: public comments whose graphs are not trees (Park and Cardie, 2018)."""

import json
from pathlib import Path
from typing import Any

from claimgraph.dataset_script.corpus import Corpus, CorpusEssay, gold_graph
from claimgraph.dataset_script.places import folder_with
from claimgraph.errors import ClaimgraphError
from claimgraph.text import read_text

HOMEPAGE = "https://facultystaff.richmond.edu/~jpark/"
_LINKS = {"reasons": "reason", "evidences": "evidence"}


def _read(folder: Path) -> dict[str, list[CorpusEssay]]:
    splits = {
        split: [_essay(path) for path in sorted((folder / split).glob("[!.]*.txt"))] for split in ("train", "test")
    }
    if not all(splits.values()):
        raise ClaimgraphError(f"{folder} has no comments in train/ and test/. Get CDCP from {HOMEPAGE}.")
    return splits


def _essay(text_path: Path) -> CorpusEssay:
    """A link from a range of propositions becomes one from each. Implied links are not added."""
    text, path = read_text(text_path), text_path.with_suffix(".ann.json")
    try:
        data = json.loads(read_text(path))
        spans = zip(data["prop_offsets"], data["prop_labels"], strict=True)
        components = [{"id": i, "type": label, **_trimmed(text, *pair)} for i, (pair, label) in enumerate(spans)]
        relations = [
            {"source": source, "target": target, "type": name}
            for key, name in _LINKS.items()
            for (first, last), target in data[key] or []
            for source in range(first, last + 1)
        ]
    except (json.JSONDecodeError, KeyError, TypeError):
        raise ClaimgraphError(f"{path} is not in CDCP's format. Get it again from {HOMEPAGE}.") from None
    record = {"id": text_path.stem, "text": text, "components": components, "relations": relations}
    return CorpusEssay(gold_graph(record, str(path)))


def _trimmed(text: str, start: int, end: int) -> dict[str, Any]:
    quote = text[start:end]
    return {"start": start + len(quote) - len(quote.lstrip()), "end": start + len(quote.rstrip())}


CDCP = Corpus(
    name="cdcp",
    locate=folder_with("train", "cdcp", HOMEPAGE),
    read=_read,
    credit="The Cornell eRulemaking Corpus (CDCP), by Joonsuk Park and Claire Cardie (2018)",
    terms="Open Database License (ODbL)",
    homepage=HOMEPAGE,
)

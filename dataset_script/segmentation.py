"""Find the EDUs of a corpus's essays, and hash everything that a built data set depends on."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from importlib import resources
from numbers import Integral
from pathlib import Path

from datasets.fingerprint import Hasher
from tqdm import tqdm

from claimgraph.cache import cache_dir
from claimgraph.checkpoints.folders import find_segmenter
from claimgraph.errors import ClaimgraphError
from claimgraph.files import visible_files, write_text
from claimgraph.model_code.decoding_tagger import SegmenterPredictor
from claimgraph.model_code.processing_document import Document

# A checkpoint; a function from a text to the offsets at which its EDUs begin; or those offsets by essay id.
Segmenter = str | os.PathLike | Callable[[str], Iterable[int]] | Mapping[str, Iterable[int]]

_DOCUMENTS_AT_ONCE = 16
_PACKAGES = ["dataset_script", "dataset_script.corpora", "evaluate_metric", "formats", "inputs", "model_code"]


def segment(documents: Sequence[Document], predictor: SegmenterPredictor) -> list[list[int]]:
    """For each document, the words that begin an EDU."""
    starts: list[list[int]] = []
    with tqdm(total=len(documents), desc="Segmenting", unit="essay", disable=None, leave=False) as progress:
        for first in range(0, len(documents), _DOCUMENTS_AT_ONCE):
            starts += predictor.starts(documents[first : first + _DOCUMENTS_AT_ONCE])
            progress.update(len(starts) - first)
    return starts


class Segmentation:
    def __init__(self, segmenter: Segmenter | None) -> None:
        self._segmenter = "edu-segmenter" if segmenter is None else segmenter

    @cached_property
    def fingerprint(self) -> str:
        if isinstance(self._segmenter, str | os.PathLike):
            return fingerprint(find_segmenter(self._segmenter) / "model.safetensors")
        return Hasher.hash(self._segmenter)

    def starts(self, documents: Mapping[str, Document]) -> list[list[int]]:
        """For each document, by id, the words that begin an EDU."""
        segmenter = self._segmenter
        if isinstance(segmenter, str | os.PathLike):
            return self._cached(list(documents.values()), find_segmenter(segmenter))
        if callable(segmenter):
            return [_as_words(name, document, segmenter(document.text)) for name, document in documents.items()]
        if missing := [name for name in documents if name not in segmenter]:
            raise ClaimgraphError(f"the EDU boundaries lack the essay {missing[0]}. Give them for every essay.")
        return [_as_words(name, document, segmenter[name]) for name, document in documents.items()]

    def _cached(self, documents: list[Document], checkpoint: Path) -> list[list[int]]:
        """Each text is segmented once for a checkpoint, whichever corpus or options it comes with."""
        path = cache_dir() / "edus" / f"{self.fingerprint}.json"
        try:
            known = json.loads(path.read_bytes())
        except (OSError, ValueError):
            known = {}
        keys = [hashlib.sha256(document.text.encode(errors="replace")).hexdigest() for document in documents]
        if new := {key: document for key, document in zip(keys, documents, strict=True) if key not in known}:
            from claimgraph.checkpoints.models import load_predictor  # slow to import

            known |= zip(new, segment(list(new.values()), load_predictor(checkpoint, None)), strict=True)
            write_text(path, json.dumps(known))
        return [known[key] for key in keys]


def _as_words(name: str, document: Document, offsets: Iterable[int]) -> list[int]:
    offsets = list(offsets)
    if wrong := [
        offset for offset in offsets if not (isinstance(offset, Integral) and 0 <= offset <= len(document.text))
    ]:
        raise ClaimgraphError(
            f"{wrong[0]!r} is no offset into the essay {name}. Give the character offset at which each EDU begins."
        )
    return [document.touched(offset, len(document.text)).start for offset in offsets]


def fingerprint(source: Path) -> str:
    """A hash of the corpus's files and of the code that reads them."""
    digest = hashlib.sha256()
    for path in visible_files(source) if source.is_dir() else [source]:
        digest.update(bytes(path.relative_to(source)) + hashlib.sha256(path.read_bytes()).digest())
    for package in _PACKAGES:
        for module in sorted(resources.files(f"claimgraph.{package}").iterdir(), key=lambda module: module.name):
            if module.name.endswith(".py"):
                digest.update(module.read_bytes())
    return digest.hexdigest()[:16]

"""Find the EDUs of a corpus's essays."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path

from datasets.fingerprint import Hasher
from tqdm import tqdm

from claimgraph.cache import cache_dir
from claimgraph.checkpoints.folders import find_segmenter
from claimgraph.dataset_script.fingerprints import fingerprint
from claimgraph.errors import ClaimgraphError
from claimgraph.files import write_text
from claimgraph.ids import text_digest
from claimgraph.model_code.decoding_tagger import SegmenterPredictor
from claimgraph.model_code.processing_document import Document

# A checkpoint; a function from a text to the offsets at which its EDUs begin; or those offsets by essay id.
Segmenter = str | os.PathLike | Callable[[str], Iterable[int]] | Mapping[str, Iterable[int]]

_DOCUMENTS_AT_ONCE = 16


def segment(documents: Sequence[Document], predictor: SegmenterPredictor) -> list[list[int]]:
    """For each document, the words that begin an EDU."""
    batches = (documents[first : first + _DOCUMENTS_AT_ONCE] for first in range(0, len(documents), _DOCUMENTS_AT_ONCE))
    starts = (own for batch in batches for own in predictor.starts(batch))
    return list(tqdm(starts, "Segmenting", len(documents), unit="essay", disable=None, leave=False))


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
        keys = [text_digest(document.text) for document in documents]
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

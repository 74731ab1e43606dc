"""What EDU-AP's two stages read. Training and inference both build it here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .processing_document import Document
from .processing_windows import Passage
from .processing_words import Word, split_words
from .scheme import Scheme

MARKERS = ("[ROOT]", "[EDU]")  # a user's own "[EDU]" is three words, so it never becomes one of these
NOT_ARGUMENT = "NA"
APPEND, DEFAULT = 0, 1  # the first two of `edge_labels`
_ROOT, _EDU = (Word(marker, 0, 0, spaced=True) for marker in MARKERS)
_MAX_EDUS = 128  # in a block, since every pair of them is scored

Block = list[range]  # the words of each EDU of a paragraph. Its nodes are ROOT, which is 0, and then the EDUs.


def edu_classes(scheme: Scheme) -> list[str]:
    return [NOT_ARGUMENT, *scheme.component_types]


def edge_labels(scheme: Scheme) -> list[str]:
    return ["Append", "Def", *scheme.stances, *scheme.relation_types]


def edu_blocks(document: Document, starts: Iterable[int]) -> list[Block]:
    """One block for each paragraph, or several for a very long one. `starts` are the words that begin an EDU."""
    cuts = np.array(sorted({*starts, *(paragraph.start for paragraph in document.paragraphs)}))
    blocks = []
    for paragraph in document.paragraphs:
        own = cuts[slice(*np.searchsorted(cuts, [paragraph.start, paragraph.stop]))].tolist()
        edus = [range(*pair) for pair in pairwise([*own, paragraph.stop])]
        blocks += [edus[first : first + _MAX_EDUS] for first in range(0, len(edus), _MAX_EDUS)]
    return blocks


@dataclass(frozen=True)
class EduInputs:
    """The passages of some documents, and for each of their blocks which of the passages' words it uses."""

    passages: list[Passage]
    words: list[np.ndarray]  # its own words, without the markers
    nodes: list[np.ndarray]  # its markers
    contexts: list[np.ndarray]  # the [ROOT] markers that it attends to

    def padded(self, blocks: slice = slice(None)) -> dict[str, np.ndarray]:
        """`nodes` [P, N] and `context` [P, C] for P blocks, padded with -1."""
        return {"nodes": pad(self.nodes[blocks], -1), "context": pad(self.contexts[blocks], -1)}


def edu_inputs(documents: Iterable[tuple[Document, Sequence[Block]]], context: str) -> EduInputs:
    """Build EDU-AP's inputs. The title stands in for a missing prompt; with neither, there is no context."""
    inputs, position = EduInputs([], [], [], []), 0
    for document, blocks in documents:
        prompt = split_words(document.prompt or document.title_text or "") if context != "none" else []
        prompt_root, roots = [position] if prompt else [], []
        if prompt:
            inputs.passages.append(Passage([_ROOT, *prompt]))
            position += 1 + len(prompt)
        for block in blocks:
            words = [_ROOT, *(word for edu in block for word in (_EDU, *document.words[edu.start : edu.stop]))]
            is_marker = np.array([word.form in MARKERS for word in words])
            inputs.passages.append(Passage(words))
            inputs.words.append(position + np.flatnonzero(~is_marker))
            inputs.nodes.append(position + np.flatnonzero(is_marker))
            roots.append(position)
            position += len(words)
        for index in range(len(roots)):
            left = roots[:index] if context in ("left", "all") else []
            right = roots[index + 1 :] if context == "all" else []
            inputs.contexts.append(np.array(prompt_root + left + right, dtype=np.int64))
    return inputs


def pad(arrays: Sequence[np.ndarray], filler: int) -> np.ndarray:
    """Stack arrays of different shapes. No axis of the result is empty."""
    shape = np.max([array.shape for array in arrays], axis=0).clip(min=1)
    stacked = np.full((len(arrays), *shape), filler, dtype=np.int64)
    for target, array in zip(stacked, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return stacked

"""Run the segmenter and EDU-AP's two stages over documents."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .document import Document
from .edu_graph import DECODINGS, BlockScores, edu_graph
from .edu_inputs import Block, edu_blocks, edu_inputs
from .graph import Graph
from .scheme import Scheme
from .segmenting import SegmenterPredictor
from .stages import Stage, run_stage
from .windows import WindowEncoder

_BLOCKS_AT_ONCE = 16


@dataclass(frozen=True)
class EduApPredictor:
    segmenter: SegmenterPredictor
    encode: WindowEncoder
    word_stage: Stage
    node_stage: Stage
    scheme: Scheme
    context: str
    decoding: str

    def __post_init__(self) -> None:
        if self.decoding not in DECODINGS:
            raise ValueError(f"there is no decoding {self.decoding!r}. Choose one of: {', '.join(DECODINGS)}.")

    def __call__(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        """One graph per document. Given `spans`, ranges of words for each, those are the components."""
        starts = self.segmenter.starts(documents)
        if spans is not None:
            starts = [own + list(_cuts_between(fixed, own)) for own, fixed in zip(starts, spans, strict=True)]
        blocks = [edu_blocks(*pair) for pair in zip(documents, starts, strict=True)]
        scores = self.scores(documents, blocks)
        given = [None] * len(documents) if spans is None else spans
        return [
            edu_graph(document, [next(scores) for _ in own_blocks], self.scheme, self.decoding, own_spans)
            for document, own_blocks, own_spans in zip(documents, blocks, given, strict=True)
        ]

    def scores(self, documents: Sequence[Document], blocks: Sequence[Sequence[Block]]) -> Iterator[BlockScores]:
        """Of each block of each document, in order."""
        inputs = edu_inputs(zip(documents, blocks, strict=True), self.context)
        words = run_stage(self.word_stage, self.encode(inputs.passages))
        flat = [block for own in blocks for block in own]
        for first in range(0, len(flat), _BLOCKS_AT_ONCE):
            some = slice(first, first + _BLOCKS_AT_ONCE)
            nodes = self.node_stage(word_vectors=words["vectors"], **inputs.padded(some))
            for row, (block, own_words) in enumerate(zip(flat[some], inputs.words[some], strict=True)):
                pairs = np.s_[row, : 1 + len(block), : 1 + len(block)]
                classes = nodes["classes"][pairs[:2]]
                yield BlockScores(
                    block, words["inside"][own_words], classes, nodes["edges"][pairs], nodes["labels"][pairs]
                )


def _cuts_between(spans: Sequence[range], starts: list[int]) -> Iterator[int]:
    """Further EDU starts, so that no EDU touches two spans."""
    for before, span in pairwise(spans):
        if bisect_right(starts, before[-1]) == bisect_right(starts, span.start):
            yield span.start

"""Turn the element head's scores into elements."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .decoding_scores import as_score
from .graph import Element
from .processing_document import Document


def find_elements(document: Document, scores: dict[str, np.ndarray], types: Sequence[str]) -> tuple[Element, ...]:
    """Cut the body where a beginning is likely, and give each piece its likeliest type."""
    cuts = [0, *np.flatnonzero(scores["begins"][1:] > -0.5) + 1, len(document.body)]
    elements = []
    for first, stop in pairwise(cuts):
        shares = np.exp(scores["types"][first:stop]).mean(axis=0)
        if best := shares.argmax():
            start, end = document.offsets(document.body[first:stop])
            text, score = document.text[start:end], as_score(np.log(shares[best]))
            elements.append(Element(type=types[best - 1], start=start, end=end, text=text, score=score))
    return tuple(elements)

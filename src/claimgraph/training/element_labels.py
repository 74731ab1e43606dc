"""What the element head learns from an essay: its gold elements or, if it has none, where its thesis lies."""

from itertools import pairwise

import numpy as np

from claimgraph.model_code.scheme import CONCLUSION, POSITION, Scheme
from claimgraph.training.augmentation import thesis_sentences
from claimgraph.training.examples import Example

_USUAL_LENGTH = 45  # of an element, in words


def element_labels(example: Example, scheme: Scheme) -> dict[str, np.ndarray] | None:
    """What `element_loss` takes, for the words of the body. None if the essay has nothing to teach."""
    names = ["O", *scheme.element_types]
    if scheme.element_types and example.graph.elements:
        return _from_elements(example, names)
    if POSITION in names and "MajorClaim" in scheme.component_types and example.graph.components:
        return _from_thesis(example, names)
    return None


def _from_elements(example: Example, names: list[str]) -> dict[str, np.ndarray]:
    """A word of a short element weighs more, since scoring counts elements and not words."""
    document, elements = example.document, example.graph.elements
    owners = np.zeros(len(document.words), dtype=np.int64)
    for number, element in enumerate(elements, 1):
        words = document.touched(element.start, element.end)
        owners[words.start : words.stop] = number
    for word in range(1, len(owners)):  # raters often stop before an element's full stop
        if not owners[word] and not document.words[word].spaced and not document.words[word].form[0].isalnum():
            owners[word] = owners[word - 1]
    owners = owners[document.body.start : document.body.stop]
    begins = np.diff(owners, prepend=-1) != 0
    lengths = np.array([stop - start for start, stop in pairwise([*np.flatnonzero(begins), len(owners)])])
    types = np.array([0, *(names.index(element.type) for element in elements)])[owners]
    weights = np.sqrt(_USUAL_LENGTH / np.repeat(lengths, lengths).clip(min=10))
    return {
        "types": np.eye(len(names), dtype=bool)[types],
        "type_weights": np.where(owners > 0, weights, 1).astype(np.float32),
        "begins": begins.astype(np.float32),
        "begin_weights": np.ones(len(owners), dtype=np.float32),
    }


def _from_thesis(example: Example, names: list[str]) -> dict[str, np.ndarray]:
    """A major claim lies in a Position or a Concluding Statement, and no other sentence in a Position."""
    document = example.document
    types = np.tile(np.array(names) != POSITION, (len(document.words), 1))
    for sentence in thesis_sentences(document, example.graph):
        types[sentence.start : sentence.stop] = True
    for id_, span in example.gold_spans().items():
        if example.graph.components[id_].type == "MajorClaim":
            types[span.start : span.stop] = np.isin(names, [POSITION, CONCLUSION])
    nothing = np.zeros(len(document.body), dtype=np.float32)
    return {
        "types": types[document.body.start : document.body.stop],
        "type_weights": nothing + 1,
        "begins": nothing,
        "begin_weights": nothing,
    }

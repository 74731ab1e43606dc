from itertools import pairwise, product

import numpy as np
import pytest

from claimgraph.model_code.processing_tagger import best_tags, spans_to_tags, tag_names, tags_to_spans


def well_formed(tags, names):
    labels = ["O", *(names[tag] for tag in tags)]
    return all(not label.startswith("I") or before[1:] == label[1:] for before, label in pairwise(labels))


@pytest.mark.parametrize("types", [["Argument"], ["Claim", "Premise"]])
def test_the_best_tags_are_the_best_of_all_well_formed_sequences(types):
    names, random = tag_names(types), np.random.default_rng(0)
    for length in [1, 2, 3, 4] * 15:
        scores = random.normal(size=(length, len(names)))
        options = [tags for tags in product(range(len(names)), repeat=length) if well_formed(tags, names)]
        assert tuple(best_tags(scores)) == max(options, key=lambda tags: scores[range(length), tags].sum())


def test_adjacent_spans_survive_a_round_trip():
    spans = [(range(0, 2), 1), (range(2, 3), 1), (range(4, 6), 0)]
    assert spans_to_tags(6, spans).tolist() == [3, 4, 3, 0, 1, 2]
    assert tags_to_spans(spans_to_tags(6, spans)) == spans

"""The structured losses and span probabilities, against sums over every tag sequence and every forest."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph.model_code.decoding_scores import span_probabilities
from claimgraph.model_code.modeling_base import IGNORE
from claimgraph.model_code.modeling_parser import chain_loss, forest_loss
from claimgraph.model_code.processing_tagger import tags_to_spans

CANDIDATES = [[1, 2, -1], [0, 2, 3], [0, 1, 3], [1, 2, -1]]


def random_scores(seed, *shape):
    return (3 * torch.randn(*shape, generator=torch.Generator().manual_seed(seed))).log_softmax(-1)


def log_total(scores, choices):
    return torch.stack([scores[range(len(choice)), choice].sum() for choice in choices]).logsumexp(0).item()


def tag_sequences(length):
    return [tags for tags in product(range(3), repeat=length) if (0, 2) not in pairwise((0, *tags))]


def is_forest(heads):
    parents = [None if head == 0 else CANDIDATES[span][head - 1] for span, head in enumerate(heads)]
    reached = range(len(heads))
    for _ in heads:
        reached = [parents[span] for span in reached if parents[span] is not None]
    return -1 not in parents and not reached


FORESTS = list(filter(is_forest, product(range(4), repeat=4)))


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(1, 5).flatmap(lambda length: st.sampled_from(tag_sequences(length))))
def test_the_chain_loss_is_the_likelihood_among_valid_sequences(seed, tags):
    scores = random_scores(seed, len(tags), 3)
    expected = log_total(scores, tag_sequences(len(tags))) - log_total(scores, [tags])
    assert len(tags) * chain_loss(scores, torch.tensor(tags)).item() == pytest.approx(expected, abs=1e-4)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(FORESTS), st.sets(st.integers(0, 3)))
def test_the_forest_loss_is_the_likelihood_of_the_known_heads(seed, heads, unknown):
    scores = random_scores(seed, 4, 4)
    known = [IGNORE if span in unknown else head for span, head in enumerate(heads)]
    agreeing = [forest for forest in FORESTS if all(a in (b, IGNORE) for a, b in zip(known, forest, strict=True))]
    loss = forest_loss(scores, torch.tensor(CANDIDATES), torch.tensor(known))
    assert 4 * loss.item() == pytest.approx(log_total(scores, FORESTS) - log_total(scores, agreeing), abs=1e-3)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(1, 5))
def test_a_spans_probability_is_the_share_of_the_sequences_that_have_it(seed, length):
    scores, sequences = random_scores(seed, length, 3), tag_sequences(length)
    spans = [range(start, stop) for stop in range(length + 1) for start in range(stop)]
    having = [[tags for tags in sequences if (span, 0) in tags_to_spans(np.array(tags))] for span in spans]
    expected = np.exp([log_total(scores, own) - log_total(scores, sequences) for own in having])
    assert span_probabilities(scores.numpy(), spans) == pytest.approx(expected, abs=1e-4)

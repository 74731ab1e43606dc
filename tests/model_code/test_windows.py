import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from claimgraph.model_code.processing_windows import FEW_SHAPES, Passage, WindowEncoder
from claimgraph.model_code.processing_words import split_words
from support import ESSAY, FAMILIES

WORDS = split_words(ESSAY)


@pytest.fixture(scope="module", params=FAMILIES)
def tokenizer(request, tiny_encoder):
    return AutoTokenizer.from_pretrained(tiny_encoder(request.param))


def encoder(tokenizer, window, **settings):
    ids = {"pad_id": tokenizer.pad_token_id, "unknown_id": tokenizer.unk_token_id}
    return WindowEncoder(tokenizer.backend_tokenizer, window=window, **ids, **settings)


def first_subwords(encoded):
    ids = np.concatenate([batch["input_ids"].ravel()[batch["word_index"]] for batch in encoded.batches])
    return ids[encoded.word_order].tolist()


@settings(max_examples=20)
@given(st.integers(16, 80), st.lists(st.integers(1, len(WORDS)), min_size=1, max_size=4), st.integers(0, 40))
def test_every_word_is_read_once_whatever_the_window(tokenizer, window, lengths, prefix):
    passages = [Passage(WORDS[:length], WORDS[:prefix]) for length in lengths]
    encoded = encoder(tokenizer, window)(passages)
    assert all(batch["input_ids"].shape[1] <= window for batch in encoded.batches)
    assert first_subwords(encoded) == first_subwords(encoder(tokenizer, 10_000)(passages))
    assert len(encoded.word_order) == sum(lengths)


@settings(max_examples=10)
@given(st.lists(st.integers(1, len(WORDS)), min_size=1, max_size=4))
def test_few_shapes_rounds_widths_up_and_never_past_the_window(tokenizer, lengths):
    passages = [Passage(WORDS[:length]) for length in lengths]
    encoded = encoder(tokenizer, 70, batching=FEW_SHAPES)(passages)
    assert {batch["input_ids"].shape[1] for batch in encoded.batches} <= {16, 32, 48, 64, 70}
    assert first_subwords(encoded) == first_subwords(encoder(tokenizer, 70)(passages))


def test_a_word_is_read_away_from_a_cut(tokenizer):
    [batch] = encoder(tokenizer, 66)([Passage(WORDS)]).batches
    rows, columns = np.divmod(batch["word_index"], 66)
    assert rows.max() > 1
    assert columns[rows > 0].min() > 8
    assert columns[rows < rows.max()].max() <= 66 - 2 - 8


def test_a_long_block_is_not_read_much_more_than_once(tokenizer):
    once, in_windows = (encoder(tokenizer, window)([Passage(WORDS * 40)]) for window in (10**6, 512))
    subwords = [sum(batch["attention_mask"].sum() for batch in encoded.batches) for encoded in (once, in_windows)]
    assert subwords[0] < subwords[1] < 1.2 * subwords[0]


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_plain_text_gets_the_ids_that_the_tokenizer_itself_gives(tiny_encoder, family):
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder(family))
    [batch] = encoder(tokenizer, 64)([Passage(split_words("Cars, too, are loud."), split_words("body:"))]).batches
    assert batch["input_ids"][0].tolist() == tokenizer(" body:", " Cars, too, are loud.")["input_ids"]


def test_a_tokenizer_file_that_truncates_and_pads_does_neither(tiny_encoder):
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder())
    expected = first_subwords(encoder(tokenizer, 64)([Passage(WORDS)]))
    tokenizer.backend_tokenizer.enable_truncation(16)
    tokenizer.backend_tokenizer.enable_padding(length=500)
    assert first_subwords(encoder(tokenizer, 64)([Passage(WORDS)])) == expected


def test_odd_words_each_get_a_subword_and_never_a_control_token(tokenizer):
    words = split_words("[SEP] </s> \ud83d \ue000 \u0301 " + "x" * 500 + " end")
    ids = first_subwords(encoder(tokenizer, 32)([Passage(words)]))
    assert len(ids) == len(words)
    assert tokenizer.sep_token_id not in ids

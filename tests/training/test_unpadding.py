import pytest
import torch

from claimgraph import ClaimgraphEduAp, ClaimgraphParser, ClaimgraphTagger
from claimgraph.training.unpadding import can_skip_padding, skip_padding

LENGTHS = [[5], [16], [9, 7], [12, 3, 8, 1]]


def encoder_of(folder, attention_dropout=0.0):
    encoder = ClaimgraphTagger.from_encoder(folder).encoder.train()
    for name, module in encoder.named_modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = attention_dropout if name.endswith("self.dropout") else 0.0
    return encoder


def windows(encoder, lengths):
    torch.manual_seed(0)
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    ids = torch.randint(5, encoder.config.vocab_size, mask.shape).masked_fill(~mask, encoder.config.pad_token_id)
    return {"input_ids": ids, "attention_mask": mask.long()}


def vectors_and_gradients(encoder, inputs):
    vectors = encoder(**inputs).last_hidden_state[inputs["attention_mask"].bool()]
    weights = [own for name, own in encoder.named_parameters() if "pooler" not in name]
    return vectors, *torch.autograd.grad(vectors.sin().sum(), weights)


@pytest.mark.parametrize("family", ["bert", "roberta"])
@pytest.mark.parametrize("lengths", LENGTHS)
def test_the_tokens_vectors_and_all_gradients_stay_the_same(tiny_encoder, family, lengths):
    encoder = encoder_of(tiny_encoder(family))
    inputs = windows(encoder, lengths)
    padded = vectors_and_gradients(encoder, inputs)
    skip_padding(encoder)
    torch.testing.assert_close(vectors_and_gradients(encoder, inputs), padded, atol=1e-4, rtol=1e-4)
    assert not encoder(**inputs).last_hidden_state[inputs["attention_mask"] == 0].any()


def test_in_bf16_they_differ_only_by_rounding(tiny_encoder):
    encoder = encoder_of(tiny_encoder())
    inputs = windows(encoder, LENGTHS[-1])
    exact = vectors_and_gradients(encoder, inputs)
    skip_padding(encoder)
    encoder.forward = torch.autocast("cpu")(encoder.forward)
    rounded = vectors_and_gradients(encoder, inputs)
    for part in (slice(1), slice(1, None)):
        own, theirs = (torch.cat([tensor.flatten() for tensor in tensors[part]]) for tensors in (rounded, exact))
        assert 0 < (own - theirs).norm() / theirs.norm() < 0.02


def test_attention_keeps_its_dropout(tiny_encoder):
    encoder = encoder_of(tiny_encoder(), attention_dropout=0.5)
    skip_padding(encoder)
    inputs = windows(encoder, [9, 7])
    assert not torch.equal(encoder(**inputs).last_hidden_state, encoder(**inputs).last_hidden_state)


def test_validation_and_other_calls_are_left_alone(tiny_encoder):
    encoder = encoder_of(tiny_encoder())
    inputs = windows(encoder, [9, 7])
    before = encoder(**inputs).last_hidden_state
    skip_padding(encoder)
    assert torch.equal(encoder(**inputs, output_hidden_states=True).hidden_states[-1], before)
    assert torch.equal(encoder.eval()(**inputs).last_hidden_state, before)


def test_only_models_that_read_the_last_layer_of_a_known_encoder_skip_padding(tiny_encoder, segmenter_folder):
    assert can_skip_padding(ClaimgraphParser.from_encoder(tiny_encoder()))
    assert not can_skip_padding(ClaimgraphParser.from_encoder(tiny_encoder("modernbert")))
    assert not can_skip_padding(ClaimgraphEduAp.from_encoder(tiny_encoder(), segmenter=segmenter_folder))

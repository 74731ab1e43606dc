"""Each equation of the EDU-AP paper, against a case worked by hand."""

from math import exp, log

import pytest
import torch

from claimgraph.model_code.modeling_base import IGNORE
from claimgraph.model_code.modeling_edu_ap import Biaffine, ContextAttention, PairScorer, edge_losses
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_edu_ap import edu_blocks, edu_inputs
from support import FAMILIES, untrained

ESSAY = Document.from_text("Car bans\n\nBan cars, as they stink.\nThey are loud.\nSo walk.")
BLOCKS = edu_blocks(ESSAY, [5])


def forms(inputs):
    return [word.form for passage in inputs.passages for word in passage.words]


def test_equations_1_and_2_read_a_root_and_a_marker_before_each_edu():
    inputs = edu_inputs([(ESSAY, BLOCKS)], "none")
    assert " ".join(forms(inputs)[:10]) == "[ROOT] [EDU] Ban cars , [EDU] as they stink ."
    assert [nodes.tolist() for nodes in inputs.nodes] == [[0, 1, 5], [10, 11], [16, 17]]
    assert inputs.words[0].tolist() == [2, 3, 4, 6, 7, 8, 9]


@pytest.mark.parametrize(
    ("context", "roots"),
    [
        ("none", [[], [], []]),
        ("prompt", [[0], [0], [0]]),
        ("left", [[0], [0, 3], [0, 3, 13]]),
        ("all", [[0, 13, 19], [0, 3, 19], [0, 3, 13]]),
    ],
)
def test_equation_3_takes_the_roots_of_the_context(context, roots):
    inputs = edu_inputs([(ESSAY, BLOCKS)], context)
    assert [own.tolist() for own in inputs.contexts] == roots
    assert all(forms(inputs)[root] == "[ROOT]" for own in roots for root in own)


def test_the_prompt_is_the_title_unless_one_is_given():
    assert forms(edu_inputs([(ESSAY, BLOCKS)], "prompt"))[:4] == ["[ROOT]", "Car", "bans", "[ROOT]"]
    prompted = Document.from_text(ESSAY.text, "Discuss")
    assert forms(edu_inputs([(prompted, BLOCKS)], "prompt"))[:3] == ["[ROOT]", "Discuss", "[ROOT]"]


@pytest.mark.parametrize("family", FAMILIES)
def test_each_marker_is_one_token_of_its_own(tiny_encoder, family):
    model, tokenizer = untrained("claimgraph-edu-ap", tiny_encoder(family))
    document = Document.from_text("Say [EDU] or [ROOT].")
    [batch] = model.window_encoder(tokenizer)(
        edu_inputs([(document, edu_blocks(document, []))], "none").passages
    ).batches
    ids = batch["input_ids"][0].tolist()
    assert ids[1:3] == [id_ for id_ in ids if id_ >= len(tokenizer)] == list(model.marker_ids().values())


def test_equation_4_adds_attention_over_the_context():
    layer = ContextAttention(size=1, heads=1, dropout=0.1).eval()
    layer.attention.in_proj_weight.data.fill_(1)
    layer.attention.out_proj.weight.data.fill_(1)
    nodes, context = torch.ones(2, 1, 1), torch.tensor([[[0.0], [2.0], [9.0]]] * 2)
    result = layer(nodes, context, torch.tensor([[True, True, False], [False, False, False]]))
    assert result.flatten().tolist() == pytest.approx([1 + 2 * exp(2) / (1 + exp(2)), 1])


def test_equation_5_reads_words_before_the_attention_and_edus_after_it(tiny_encoder):
    model, _ = untrained("claimgraph-edu-ap", tiny_encoder())
    ids = torch.tensor([[5, 6, 7]])
    words = model.score_words(ids, torch.ones_like(ids), torch.arange(3))
    vectors = words["vectors"]
    assert torch.allclose(words["inside"], vectors @ model.inside_head.weight[0] + model.inside_head.bias)
    first, second = model.context_layers
    context, mask = vectors[None, 2:], torch.tensor([[True]])
    expected = model.class_head(second(first(vectors[None, :2], context, mask), context, mask)).log_softmax(-1)
    assert torch.allclose(model.score_nodes(vectors, torch.tensor([[0, 1]]), torch.tensor([[2]]))["classes"], expected)


def test_equation_7_is_biaffine():
    layer = Biaffine(size=2, outputs=1)
    layer.bilinear.data = torch.tensor([[[1.0, 2.0], [3.0, 4.0]]])
    layer.linear.weight.data = torch.tensor([[1.0, -1.0, 2.0, 0.0]])
    layer.linear.bias.data = torch.tensor([0.5])
    # (1, 2) U = (7, 10); times (3, -1) is 11. W gives 1 - 2 + 6 = 5.
    assert layer(torch.tensor([[[1.0, 2.0]]]), torch.tensor([[[3.0, -1.0]]])).item() == 16.5


def test_equations_8_to_10_score_the_row_as_parent_and_the_column_as_child():
    scorer = PairScorer(hidden=1, size=1, outputs=1, dropout=0.1).eval()
    for weights in scorer.parameters():
        weights.data.zero_()
    scorer.parent[0].weight.data.fill_(10)  # GELU is the identity this far from zero
    scorer.child[0].weight.data.fill_(20)
    scorer.biaffine.bilinear.data.fill_(1)
    scorer.biaffine.linear.weight.data = torch.tensor([[1.0, 0.0]])
    assert scorer(torch.tensor([[[1.0], [2.0]]]))[0, :, :, 0].tolist() == [[210, 410], [420, 820]]


def test_equations_12_and_13_penalise_the_reverse_edge():
    probabilities, gold = torch.tensor([[0.5, 0.8], [0.4, 0.5]]), torch.tensor([[0.0, 1.0], [0.0, 0.0]])
    losses = edge_losses(probabilities.logit(), gold, beta=0.85)
    assert losses[0, 1].item() == pytest.approx(-0.85 * log(0.8) - 0.15 * log(1 - 0.4))
    assert losses[1, 0].item() == pytest.approx(-0.85 * log(1 - 0.4) - 0.15 * log(0.8))
    assert edge_losses(probabilities.logit(), gold, beta=1)[0, 1].item() == pytest.approx(-log(0.8))


@pytest.mark.parametrize("beta", [0.6, 0.85])
def test_an_unrelated_pair_settles_at_one_minus_beta_and_a_related_one_at_one_and_zero(beta):
    gold = torch.tensor([[0.0, 1, 0], [0, 0, 0], [0, 0, 0]])
    logits = torch.zeros(3, 3)
    for _ in range(400):
        logits = logits - 4 * torch.func.grad(lambda x: edge_losses(x, gold, beta).sum())(logits)
    best = logits.sigmoid()
    assert [best[0, 1], best[1, 0], best[0, 2], best[2, 0]] == pytest.approx([1, 0, 1 - beta, 1 - beta], abs=0.01)


def test_the_one_sided_penalty_is_only_for_the_reverse_of_a_gold_edge_between_edus():
    gold = torch.tensor([[0.0, 1, 0], [0, 0, 1], [0, 0, 0]])
    logits = torch.tensor([[0.5, 0.8, 0.3], [0.4, 0.5, 0.9], [0.2, 0.6, 0.5]]).logit()
    penalties = edge_losses(logits, gold, 0.85, "one-sided") - 0.85 * edge_losses(logits, gold, 1)
    assert penalties.flatten().tolist() == pytest.approx([0, 0, 0, 0, 0, -0.15 * log(1 - 0.6), 0, 0, 0], abs=1e-6)


def test_equations_14_to_16_interpolate_the_four_losses(tiny_encoder):
    model, _ = untrained("claimgraph-edu-ap", tiny_encoder(), beta=1.0)
    scores = {
        "inside": torch.tensor([0.1, 0.1, 0.9]).logit(),
        "classes": torch.tensor([[[0.5, 0.5], [0.2, 0.8]]]).log(),
        "edges": torch.tensor([[[0.9, 0.7], [0.4, 0.9]]]).logit(),
        "labels": torch.tensor([0.25, 0.75]).log().expand(1, 2, 2, 2),
    }
    gold = {
        "inside": torch.tensor([IGNORE, IGNORE, 1]),
        "classes": torch.tensor([[IGNORE, 1]]),
        "edges": torch.tensor([[[IGNORE, 1], [0, IGNORE]]]),
        "labels": torch.tensor([[[IGNORE, 0], [IGNORE, IGNORE]]]),
    }
    edges = -(log(0.7) + log(0.6)) / 2
    classes = -(0.95 * log(0.8) + 0.05 * log(0.2))  # smoothed by 0.1
    labels = -(0.95 * log(0.25) + 0.05 * log(0.75))
    assert model.total_loss(scores, gold).item() == pytest.approx(0.95 * edges + 0.05 * (labels - log(0.9) + classes))
    model.config.word_loss_weight = 8
    weighted = 0.95 * edges + 0.05 * (labels - 8 * log(0.9) + classes)
    assert model.total_loss(scores, gold).item() == pytest.approx(weighted)

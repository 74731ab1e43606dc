import random

import pytest
import torch

from claimgraph import DataCollator, Graph
from claimgraph.model_code.processing_batches import parser_batch
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import Example
from claimgraph.training.augmentation import TrainingSet
from claimgraph.training.recipe import load_recipe
from support import graph, untrained


def example(markup):
    data = graph(markup)
    return Example(Document.from_text(data["text"]), Graph.from_dict(data))


def test_the_parsers_labels_point_at_the_gold_heads(tiny_encoder):
    model, tokenizer = untrained("claimgraph-parser", tiny_encoder())
    essay = example("Tea\n[M A b].\n[P-2 D] [C- e] [P+1 f] [P+0 g]")
    batch = parser_batch([example("x y"), essay], model.window_encoder(tokenizer), model.config).gold
    assert batch["word_labels"]["tags"].tolist() == [0, 0, 1, 2, 0, 1, 1, 1, 1]
    assert batch["spans"]["bounds"][0].tolist() == [2, 4]
    assert batch["spans"]["candidates"].tolist() == [[-1, -1, -1], [2, 3, 4], [1, 3, 4], [1, 2, 4], [1, 2, 3]]
    assert {name: labels.tolist() for name, labels in batch["span_labels"].items()} == {
        "types": [0, 2, 1, 2, 2],
        "stances": [-100, -100, 1, -100, -100],
        "heads": [0, 1, 0, 1, -100],  # the last link leaves its paragraph
        "relations": [[-100] * 3, [1, -100, -100], [-100] * 3, [0, -100, -100], [-100] * 3],
    }


def test_a_batchs_span_scores_are_those_of_each_essay_alone(tiny_encoder):
    model, tokenizer = untrained("claimgraph-parser", tiny_encoder())
    essays = [example("[C+ A b] c [P+0 d]"), example("x y"), example("[M e] f [C+ g] [P+1 h i] [P+2 j]")]

    def scores(examples):
        batch = DataCollator(model, tokenizer)(examples)["batch"]
        vectors = torch.cat([model.score_words(**window)["vectors"] for window in batch["windows"]])
        return model.score_spans(vectors[batch["word_order"]], **batch["gold"]["spans"])

    together, first, last = scores(essays), scores(essays[:1]), scores(essays[2:])
    assert torch.allclose(together["types"], torch.cat([first["types"], last["types"]]), atol=1e-5)
    assert torch.allclose(together["heads"][:2, :2], first["heads"], atol=1e-5)
    assert torch.allclose(together["heads"][2:], last["heads"], atol=1e-5)


@pytest.mark.parametrize("kind", ["claimgraph-parser", "claimgraph-tagger"])
@pytest.mark.parametrize("markup", ["Nothing is argued", "[M Only this]", "[M In the title]\nplain"])
def test_an_essay_with_little_to_learn_has_a_finite_loss(tiny_encoder, kind, markup):
    model, tokenizer = untrained(kind, tiny_encoder())
    batch = DataCollator(model, tokenizer)([example(markup)])
    with torch.autocast("cpu", dtype=torch.bfloat16):
        assert model(**batch)["loss"].isfinite()


def test_layouts_are_drawn_at_their_rates_and_keep_the_spans(tiny_recipe):
    random.seed(0)
    essay = example("Tea\n[M A].\n[C+ B].")
    drawn = list(TrainingSet([essay] * 2000, [], load_recipe(tiny_recipe, {"drop_title": 0.25, "one_block": 0.2})))
    shapes = [(len(item.document.title), len(item.document.paragraphs)) for item in drawn]
    assert [shapes.count(shape) / 2000 for shape in [(1, 2), (0, 2), (0, 1)]] == pytest.approx(
        [0.55, 0.25, 0.2], abs=0.03
    )
    assert all(item.gold_spans() == essay.gold_spans() for item in drawn)

import random

import pytest

from claimgraph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import Example
from claimgraph.training.augmentation import TrainingSet
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train
from claimgraph.training.sampling import LengthSampler


def essays(generator, count):
    texts = ["word " * generator.randrange(1, 100) for _ in range(count)]
    return [Example(Document.from_text(text), Graph(text=text)) for text in texts]


@pytest.mark.parametrize(("count", "batch", "processes"), [(1, 2, 1), (7, 1, 1), (64, 1, 2), (131, 3, 1), (131, 3, 4)])
def test_an_epoch_has_each_essay_once(tiny_recipe, count, batch, processes):
    examples = TrainingSet(essays(random.Random(0), count), [], load_recipe(tiny_recipe))
    assert sorted(LengthSampler(examples, batch, processes)) == list(range(count))


def test_the_processes_of_a_step_get_about_as_many_words(tiny_recipe):
    texts = ["word " * words for words in range(1, 17)]
    examples = [Example(Document.from_text(text), Graph(text=text)) for text in texts]
    order = list(LengthSampler(TrainingSet(examples, [], load_recipe(tiny_recipe)), 4, 2))
    words = [sum(index + 1 for index in order[start : start + 4]) for start in range(0, 16, 4)]
    assert words in ([18, 18, 50, 50], [50, 50, 18, 18])


def test_a_steps_essays_are_alike_in_length_as_the_extra_ones_change(tiny_recipe):
    generator, recipe = random.Random(0), load_recipe(tiny_recipe, {"extra_per_epoch": 100})
    examples = TrainingSet(essays(generator, 28), essays(generator, 300), recipe)
    sampler, orders = LengthSampler(examples, 1, 2), []
    for epoch in (0, 1, 0):
        examples.epoch.fill_(epoch)
        orders.append(list(sampler))
        lengths = [len(examples[index].document.words) for index in orders[-1]]
        assert 2 * sum(map(max, lengths[::2], lengths[1::2])) < 1.03 * sum(lengths)  # 1.33 in a random order
        assert lengths[:64] != sorted(lengths[:64])
    assert orders[0] == orders[2] != orders[1]


def test_a_recipe_chooses_the_order(tiny_recipe, tmp_path, cli):
    for strategy in ("random", "group_by_length"):
        settings = {"train_sampling_strategy": strategy, "output_dir": str(tmp_path / strategy), "num_train_epochs": 1}
        train(load_recipe(tiny_recipe, settings))
    assert len({path.read_bytes() for path in tmp_path.glob("*/model.safetensors")}) == 2
    refused = cli("train", tiny_recipe, "--train_sampling_strategy", "batch_rebalance")
    assert refused.code == 2 and "Choose group_by_length" in refused.err

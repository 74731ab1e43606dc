"""Try changes to training that the package lacks, on folds. A setting's `run_name` selects its change.

CLAIMGRAPH_DATA=... python benchmarks/training_ideas.py experiment recipes/experiments/training-ideas.yaml
"""

import random
import re
from dataclasses import replace

from torch.optim.swa_utils import AveragedModel
from transformers import TrainerCallback

import claimgraph
from claimgraph.cli.app import main
from claimgraph.model_code.graph import Graph, Relation
from claimgraph.training import run
from claimgraph.training.data import as_examples
from claimgraph.training.trainer import GraphTrainer


class LayerRates(GraphTrainer):
    """Each layer learns at 0.8 of the rate of the one above. The mean rate stays."""

    def create_optimizer(self, model=None):
        optimizer = super().create_optimizer(model)
        names = {parameter: name for name, parameter in self.model.named_parameters()}
        shares = [0.8**depth for depth in range(self.model.encoder.config.num_hidden_layers)][::-1]

        def factor(name: str) -> float:
            layer = re.search(r"layer\.(\d+)\.", name)
            share = shares[int(layer[1])] if layer else 0.8 * shares[0]
            return share * len(shares) / sum(shares) if "encoder." in name else 1

        optimizer.param_groups = [
            group | {"params": [parameter], "lr": group["lr"] * factor(names[parameter])}
            for group in optimizer.param_groups
            for parameter in group["params"]
        ]
        return optimizer


class Average(TrainerCallback):
    def on_train_begin(self, args, state, control, model, **_):
        self.mean = AveragedModel(model)

    def on_step_end(self, args, state, control, model, **_):
        if state.global_step > 0.6 * state.max_steps and state.global_step % 5 == 0:
            self.mean.update_parameters(model)

    def on_train_end(self, args, state, control, model, **_):
        model.load_state_dict(self.mean.module.state_dict())


class Averaged(GraphTrainer):
    """The result is the mean of the weights over the last 40% of the steps."""

    def train(self, **arguments):
        self.add_callback(Average())
        return super().train(**arguments)


def projected(gold: Graph, predicted: Graph) -> Graph:
    """The predicted spans that touch a gold component, each with the labels and link of the one it shares most with."""

    def shared(one, other) -> int:
        return min(one.end, other.end) - max(one.start, other.start)

    pairs = [(span, max(gold.components, key=lambda own: shared(span, own))) for span in predicted.components]
    pairs = [pair for pair in pairs if shared(*pair) > 0]
    largest = {own.id: index for index, (_, own) in sorted(enumerate(pairs), key=lambda item: shared(*item[1]))}
    components = [replace(span, id=index, type=own.type, stance=own.stance) for index, (span, own) in enumerate(pairs)]
    relations = [
        Relation(source=index, target=largest.get(link.target, -1), type=link.type)
        for index, (_, own) in enumerate(pairs)
        for link in gold.relations
        if link.source == own.id
    ]
    return replace(gold, components=tuple(components), relations=tuple(relations))


class PredictedSpans(GraphTrainer):
    """After the first epoch, half of the batches teach the span stage on spans that the model finds under dropout."""

    def train(self, **arguments):
        collate, predict = self.data_collator, self.model.predictor(self.processing_class)

        def mixed(examples):
            batch = collate(examples)
            if (self.state.epoch or 0) >= 1 and random.random() < 0.5:
                graphs = predict([example.document for example in examples])
                found = [replace(own, graph=projected(own.graph, g)) for own, g in zip(examples, graphs, strict=True)]
                gold = collate(found)["batch"]["gold"]
                batch["batch"]["gold"] |= {name: gold[name] for name in ("spans", "span_labels")}
            return batch

        self.data_collator = mixed
        return super().train(**arguments)


class Microtexts(GraphTrainer):
    """Each step adds one microtext at half weight. It teaches the span stage alone, since its boundaries differ."""

    def train(self, **arguments):
        self.extra = as_examples(claimgraph.load_corpus("microtexts")["train"].to_list(), self.model)
        return super().train(**arguments)

    def compute_loss(self, model, inputs, **arguments):
        extra = self.data_collator([random.choice(self.extra)])
        extra["batch"]["gold"]["word_labels"] = {}
        return super().compute_loss(model, inputs, **arguments) + 0.5 * model(**extra).loss


if __name__ == "__main__":
    trainers = {own.__name__: own for own in (LayerRates, Averaged, PredictedSpans, Microtexts)}
    run.GraphTrainer = lambda **arguments: trainers.get(arguments["args"].run_name, GraphTrainer)(**arguments)
    raise SystemExit(main())

"""The `claimgraph` command, in which a run whose `run_name` is Averaged ends with the mean of its late weights.

CLAIMGRAPH_DATA=... python benchmarks/weight_averaging.py experiment recipes/experiments/weight-averaging.yaml
"""

from torch.optim.swa_utils import AveragedModel
from transformers import TrainerCallback

from claimgraph.cli.app import main
from claimgraph.training import run
from claimgraph.training.trainer import GraphTrainer

FROM_SHARE_OF_STEPS, EVERY = 0.6, 5


class Average(TrainerCallback):
    def on_train_begin(self, args, state, control, model, **_):
        self.mean = AveragedModel(model)

    def on_step_end(self, args, state, control, model, **_):
        if state.global_step > FROM_SHARE_OF_STEPS * state.max_steps and state.global_step % EVERY == 0:
            self.mean.update_parameters(model)

    def on_train_end(self, args, state, control, model, **_):
        model.load_state_dict(self.mean.module.state_dict())


def averaging_trainer(**arguments) -> GraphTrainer:
    trainer = GraphTrainer(**arguments)
    if trainer.args.run_name == "Averaged":
        trainer.add_callback(Average())
    return trainer


if __name__ == "__main__":
    run.GraphTrainer = averaging_trainer
    raise SystemExit(main())

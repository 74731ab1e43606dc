"""Whether Counterclaim and Rebuttal gain from repeating the essays that have a Counterclaim.

CLAIMGRAPH_DATA=... python benchmarks/rare_elements.py FOLDER [FLAGS]

In each trial `small` trains on a little, from the raters' labels. It is then calibrated, and scored, on PERSUADE's
validation essays. FLAGS go to the recipe. Run it again to resume.
"""

import sys
from pathlib import Path

import claimgraph
from claimgraph import Graph
from claimgraph.calibration.checkpoint import calibrate
from claimgraph.training.recipe import load_recipe, parse_flags
from claimgraph.training.run import train
from school_facts import figures, parsed, table

RECIPE = Path(__file__).parent.parent / "recipes" / "fine-tune.yaml"
SHORT_RUN = {
    "corpus": "aaec",
    "extra_corpus": "persuade",
    "extra_per_epoch": 2400,
    "num_train_epochs": 1,
    "per_device_train_batch_size": 12,
    "train_sampling_strategy": "group_by_length",
    "attention_dropout": 0,
    "hidden_dropout": 0,
}
TRIALS = {"control": {}, "repeated": {"repeat_rare_essays": 2}}


def main(folder: str, *flags: str) -> None:
    golds = list(map(Graph.from_dict, claimgraph.load_corpus("persuade")["validation"]))
    for name, settings in TRIALS.items():
        model = Path(folder, name)
        train(load_recipe(RECIPE, SHORT_RUN | settings | {"output_dir": str(model)} | parse_flags(flags)))
        calibrate(model, ["persuade", "aaec"])
        graphs = parsed(str(model), [gold.text for gold in golds])
        print(table(name, figures(graphs, golds).items()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

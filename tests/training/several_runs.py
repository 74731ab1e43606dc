"""For `accelerate launch`: several runs in the same processes, each process noting what it did.

In the last run, the second process is killed while it writes its part of the second checkpoint.
"""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

import torch

from claimgraph import ClaimgraphError, DataCollator
from claimgraph.training.recipe import load_recipe
from claimgraph.training.run import train
from claimgraph.training.trainer import GraphTrainer

recipe, notes_folder, runs = Path(sys.argv[1]), Path(sys.argv[2]), json.loads(sys.argv[3])
notes = {}
real_parse, real_batch, real_save = GraphTrainer._parse, DataCollator.__call__, torch.save


def parse(trainer, rows):
    note["parsed"].append([row["id"] for row in rows])
    note["world_size"] = torch.distributed.get_world_size()
    note["weights"] = sum(parameter.double().sum().item() for parameter in trainer.model.parameters())
    return real_parse(trainer, rows)


def batch(collator, examples):
    note["components"].append(sum(len(example.graph.components) for example in examples))
    note["trained"] += [example.graph.id for example in examples]
    note["generators"].append(hash(random.getstate()[1]))
    return real_batch(collator, examples)


def watch(event, arguments):
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and str(arguments[0]).startswith(folder):
        note["written"].append(Path(arguments[0]).name)


def save_and_die(state, path):
    if path.endswith("rng_state_1.pth") and len(note["parsed"]) == 2:
        Path(path).write_bytes(b"cut")
        time.sleep(1)  # time for the main process to finish the checkpoint, if it were not waiting
        os.kill(os.getpid(), signal.SIGKILL)
    real_save(state, path)


GraphTrainer._parse, DataCollator.__call__ = parse, batch
folder = runs[0]["output_dir"]
sys.addaudithook(watch)
for overrides in runs:
    folder = overrides["output_dir"]
    note = notes[Path(folder).name] = {"parsed": [], "components": [], "trained": [], "generators": [], "written": []}
    if overrides is runs[-1]:
        (notes_folder / f"notes-{os.environ['RANK']}.json").write_text(json.dumps(notes))
        torch.save = save_and_die
    try:
        train(load_recipe(recipe, overrides))
    except ClaimgraphError as error:
        note["error"] = str(error)

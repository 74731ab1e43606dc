"""Train from a recipe: `python train.py RECIPE [--field VALUE]...`, also under `accelerate launch`."""

import sys

from claimgraph.cli.app import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])

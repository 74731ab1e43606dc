"""Move a bundle's weights part of the way back to those of the bundle that its run started from. Calibrate afterwards.

python recipes/average.py BUNDLE PARENT SHARE

SHARE is the parent's. An adapter's factors are averaged each alone, which keeps its rank, so the run must have had
`continue_adapter`.
"""

import sys
from pathlib import Path

from safetensors.numpy import load_file, save_file

from claimgraph.checkpoints.bundles import COMPACT_FILE
from claimgraph.checkpoints.compact import compact, expand
from claimgraph.files import replacing


def main(bundle: str, parent: str, share: str) -> None:
    own, theirs = (expand(load_file(Path(folder, COMPACT_FILE))) for folder in (bundle, parent))
    mean = {name: weights + float(share) * (theirs[name] - weights) for name, weights in own.items()}
    with replacing(Path(bundle, COMPACT_FILE)) as temporary:
        save_file(compact(mean), temporary)


if __name__ == "__main__":
    main(*sys.argv[1:])

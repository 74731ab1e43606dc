"""How often a component or a relation with a given score is exactly right, on AAEC's essays.

CLAIMGRAPH_DATA=... python benchmarks/score_calibration.py MODEL SPLIT
"""

import sys
from itertools import pairwise

import numpy as np

import claimgraph
from claimgraph.calibration.graphs import Outcomes, outcomes

BOUNDS = [0, 0.3, 0.5, 0.7, 0.85, 0.95, 1.01]
BINS = 10


def calibration_error(items: Outcomes) -> float:
    """The gap between score and accuracy in ten bins of equal width, weighted by their items."""
    scores, right = np.array(items).T
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(items))


def main(model: str, split: str) -> None:
    rows = claimgraph.load_corpus("aaec")[split].to_list()
    for kind, items in outcomes(claimgraph.load(model)(row["text"] for row in rows), rows).items():
        print(f"{kind}: calibration error {calibration_error(items):.3f}")
        for low, high in pairwise(BOUNDS):
            if rights := [is_right for score, is_right in items if low <= score < high]:
                print(f"  {low:.2f} to {min(high, 1):.2f}: {sum(rights) / len(rights):.0%} of {len(rights)} right")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""F1 of the edges that an EDU-AP model detects on AAEC, with no edge from ROOT given away.

CLAIMGRAPH_DATA=... python benchmarks/detected_edges.py [MODEL [SPLIT]]
"""

import sys

import claimgraph
from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.checkpoints.models import load_predictor
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.experiments.edges import EDGE_MEASURES, edge_tally
from claimgraph.report.scores import score_of


def main(model: str = "edu-ap", split: str = "validation") -> None:
    predictor = load_predictor(find_checkpoint(model), None)
    tallies = [edge_tally(predictor, row) for row in claimgraph.load_corpus("aaec")[split]]
    scores = Scorer("edu-ap").summarise(tallies, intervals=True)
    for measure in EDGE_MEASURES:
        print(f"{measure}: {score_of(scores[measure], 'f1')}")


if __name__ == "__main__":
    main(*sys.argv[1:])

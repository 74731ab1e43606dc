"""The scorer. It imports nothing else of claimgraph, and only `evaluate_metric.py` imports evaluate."""

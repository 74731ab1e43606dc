"""Parse a folder of essays with the command line; count the valid graphs, and measure peak memory.

python benchmarks/validity_and_memory.py FOLDER [any flags of `claimgraph parse`]
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME


def main() -> None:
    command = [Path(sys.executable).with_name("claimgraph"), "parse", *sys.argv[1:], "--format", "jsonl"]
    result = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    graphs = [Graph.from_dict(json.loads(line)) for line in result.stdout.splitlines()]
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"essays: {len(graphs)}")
    print(f"valid graphs: {sum(not ESSAY_SCHEME.problems(graph) for graph in graphs)}")
    print(f"graphs with no component: {sum(not graph.components for graph in graphs)}")
    print(f"peak memory: {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()

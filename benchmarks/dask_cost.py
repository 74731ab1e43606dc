"""What Dask costs beside `claimgraph parse`, on the same essays and cores. Run it while idle.

CLAIMGRAPH_DATA=... python benchmarks/dask_cost.py COUNT

AAEC's 322 training essays are repeated to reach the count. Each time is of a whole process, with its start-up.
"""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet
from speed import measure

import claimgraph

ON_DASK = """
import sys, claimgraph, distributed
essays, graphs, cores = sys.argv[1:]
with distributed.Client(n_workers=int(cores), threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
    claimgraph.parse_dask(essays, graphs, claimgraph.load(device="cpu", threads=1))
"""
LARGE = 10_000_000


def main(count: int) -> None:
    cores = claimgraph.load(device="cpu")._backend.calls  # this also unpacks the model, which neither side should time
    texts = claimgraph.load_corpus("aaec", split="train+validation")["text"]
    with tempfile.TemporaryDirectory() as name:
        essays, lines, graphs = (Path(name, file) for file in ("essays.parquet", "graphs.jsonl", "graphs"))
        parquet.write_table(pa.table({"text": list(islice(cycle(texts), count))}), essays)
        alone, _ = measure("-m", "claimgraph", "parse", essays, "-o", lines, "--device", "cpu", "--threads", cores)
        on_dask, _ = measure("-c", ON_DASK, essays, graphs, cores)
        problems = parquet.read_table(graphs, columns=["problem"])["problem"]
        if {len(lines.read_bytes().splitlines()), len(problems), problems.null_count} != {count}:
            sys.exit("Not every essay has its graph.")
    core_hours = on_dask * cores / count * LARGE / 3600
    print(f"{count:,} essays on {cores} cores: claimgraph parse {alone:.1f} s, parse_dask {on_dask:.1f} s")
    print(f"Ratio: {on_dask / alone:.2f}")
    print(f"Estimate for {LARGE:,} essays: {core_hours:.0f} core-hours, or {core_hours / 64:.1f} hours on 64 cores")


if __name__ == "__main__":
    main(int(sys.argv[1]))

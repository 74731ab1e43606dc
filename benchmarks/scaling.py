"""Does memory stay flat with the number of essays, and time linear in a document's length?

CLAIMGRAPH_DATA=... python benchmarks/scaling.py [COUNT ...]

AAEC's 322 training essays are repeated to reach each count.
"""

import json
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from speed import WRITE_ESSAYS, measure

import claimgraph
from claimgraph.model_code.scheme import ESSAY_SCHEME


def memory(texts: list[str], count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        essays, graphs = Path(name, "essays.jsonl"), Path(name, "graphs.jsonl")
        with essays.open("w") as file:
            file.writelines(json.dumps({"text": text}) + "\n" for text in islice(cycle(texts), count))
        _, peak = measure("-m", "claimgraph", "parse", essays, "-o", graphs)
        with graphs.open("rb") as file:
            valid = sum(not ESSAY_SCHEME.problems(claimgraph.Graph.from_dict(json.loads(line))) for line in file)
    print(f"{count} essays: {valid} valid graphs, peak memory {peak:.0f} MB", flush=True)


def length(texts: list[str]) -> None:
    parser = claimgraph.load(threads=1)

    def seconds(text: str) -> float:
        start = time.process_time()
        parser(text)
        return time.process_time() - start

    text = "\n\n".join(texts)
    for name, short in {"in paragraphs": text, "as one block": " ".join(text.split())}.items():
        once, ten_times = (min(seconds(" ".join([short] * copies)) for _ in range(3)) for copies in (1, 10))
        print(
            f"{len(short.split())} words {name}: {once:.2f} s; ten times as many: {ten_times / once:.1f} times as long"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        measure("-c", WRITE_ESSAYS, name)
        texts = [path.read_text(encoding="utf-8") for path in sorted(Path(name).iterdir())]
    measure("-c", "import claimgraph; claimgraph.load()")  # unpacking and converting happen only once
    for count in map(int, sys.argv[1:] or [3000, 30000]):
        memory(texts, count)
    for count in (1, 5):
        length(texts[:count])


if __name__ == "__main__":
    main()

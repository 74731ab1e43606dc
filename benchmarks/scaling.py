"""Does memory stay flat with the number of essays, and time linear in a document's length?

CLAIMGRAPH_DATA=... python benchmarks/scaling.py [COUNT ...]

AAEC's 322 training essays are repeated to reach each count.
"""

import json
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from speed import WRITE_ESSAYS, measure

import claimgraph
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.scheme import ESSAY_SCHEME

SCHEME = replace(ESSAY_SCHEME, element_types=SCHOOL_ELEMENTS)


def memory(texts: list[str], count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        essays, graphs = Path(name, "essays.jsonl"), Path(name, "graphs.jsonl")
        with essays.open("w") as file:
            file.writelines(json.dumps({"text": text}) + "\n" for text in islice(cycle(texts), count))
        _, peak = measure("-m", "claimgraph", "parse", essays, "-o", graphs)
        with graphs.open("rb") as file:
            valid = sum(not SCHEME.problems(claimgraph.Graph.from_dict(json.loads(line))) for line in file)
    print(f"{count} essays: {valid} valid graphs, peak memory {peak:.0f} MB", flush=True)


def longest(texts: list[str]) -> None:
    text = "\n".join(texts * 2)
    for name, layout in {"in paragraphs": text, "as one block": " ".join(text.split())}.items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "essay.txt").write_text(layout[:990_000], encoding="utf-8")
            seconds, peak = measure(
                "-m", "claimgraph", "parse", Path(folder, "essay.txt"), "-o", Path(folder, "out.json")
            )
        print(f"990,000 characters {name}: {seconds:.0f} s, peak memory {peak:.0f} MB", flush=True)


def length(texts: list[str]) -> None:
    parser = claimgraph.load(threads=1)

    def seconds(texts: list[str]) -> float:
        start = time.process_time()
        parser(texts)
        return time.process_time() - start

    text = "\n\n".join(texts)
    parser(text)
    for name, short in {"in paragraphs": text, "as one block": " ".join(text.split())}.items():
        # In turns, and for about as long on each side, since a machine's speed drifts.
        ratios = [10 * seconds([" ".join([short] * 10)]) / seconds([short] * 10) for _ in range(5)]
        spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
        print(f"Ten times {len(short.split())} words {name}: {median(ratios):.1f} times as long ({spread})")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        measure("-c", WRITE_ESSAYS, name)
        texts = [path.read_text(encoding="utf-8") for path in sorted(Path(name).iterdir())]
    measure("-c", "import claimgraph; claimgraph.load()")  # unpacking and converting happen only once
    longest(texts)
    for count in map(int, sys.argv[1:] or [3000, 30000]):
        memory(texts, count)
    for count in (1, 3):
        length(texts[:count])


if __name__ == "__main__":
    main()

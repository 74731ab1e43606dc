"""What does comparing cost beside parsing, and is its time linear in a draft's length? Both in CPU time, on one thread.

CLAIMGRAPH_DATA=... python benchmarks/drafts_speed.py

The drafts are ArgRewrite's, of the writers that are not held out. Each figure is the median of five turns.
"""

import io
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from drafts import SIDES, pairs_of

import claimgraph
from claimgraph.drafts.classes import Student
from claimgraph.drafts.page import write_drafts
from claimgraph.inputs.submission import Essay

TURNS = 5


def report(name: str, measured: Callable[[], float], baseline: Callable[[], float]) -> None:
    times = [(measured(), baseline()) for _ in range(TURNS)]
    ratios, (seconds, base) = [one / other for one, other in times], map(median, zip(*times, strict=True))
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    print(f"{name}: {seconds:.2f} s against {base:.2f} s, {median(ratios):.2f} times ({spread})", flush=True)


def in_process(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def command(*arguments: object) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "claimgraph", *map(str, arguments), "--threads", "1"], check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def classes(pairs: list[dict], parser: claimgraph.Parser) -> None:
    with TemporaryDirectory() as name:
        for side in SIDES:
            Path(name, side).mkdir()
            for pair in pairs:
                Path(name, side, f"{pair['id']}.txt").write_text(pair[side], encoding="utf-8")
        folders = [Path(name, side) for side in SIDES]
        report(
            "`compare` against one `parse` of both classes, each to HTML and JSON Lines",
            lambda: command("compare", *folders, "-o", f"{name}/a.html", "-o", f"{name}/a.jsonl"),
            lambda: command("parse", *folders, "-o", f"{name}/b.html", "-o", f"{name}/b.jsonl"),
        )
    report(
        "The same in Python, with the model loaded and no output",
        lambda: in_process(lambda: [claimgraph.compare(pair["old"], pair["new"], parser) for pair in pairs]),
        lambda: in_process(lambda: parser([pair[side] for pair in pairs for side in SIDES])),
    )


def length(name: str, parts: list[list[str]], parser: claimgraph.Parser, joiner: str = "\n") -> None:
    """Ten parts as one draft, against the mean of each alone. The page is written too."""

    def compared(drafts: list[str]) -> None:
        changes = claimgraph.compare(*drafts, parser)
        write_drafts([Student(Essay.of_graph(changes.new), changes)], io.StringIO(), indexed=False)

    whole = [joiner.join(side) for side in zip(*parts, strict=True)]
    report(
        f"Ten times the length, {name}, to {max(map(len, whole)):,} characters",
        lambda: in_process(lambda: compared(whole)),
        lambda: in_process(lambda: list(map(compared, parts))) / len(parts),
    )


def main() -> None:
    pairs, parser = pairs_of("tuning"), claimgraph.load(threads=1)
    parser(pairs[0]["old"])
    classes([pair for pair in pairs if pair["id"].endswith("-12")][:30], parser)
    drafts = [[pair[side] for side in SIDES] for pair in pairs]
    length("one draft repeated", drafts[:1] * 10, parser)
    long = [["\n".join(side) for side in zip(*drafts[at : at + 5], strict=True)] for at in range(0, 50, 5)]
    length("other drafts added", long, parser)
    length("in one block", [[" ".join(text.split()) for text in own] for own in long], parser, " ")


if __name__ == "__main__":
    main()

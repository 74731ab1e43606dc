"""A bundled model's speed against that of another commit, with its code and its weights. Run it while idle.

CLAIMGRAPH_DATA=... python benchmarks/speed_change.py COMMIT [MODEL]

The two take turns on the essays of speed.py, since a machine's speed drifts. Start-up is left out.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from speed import essay_folders, measure

CLONE = Path(__file__).resolve().parent.parent
TURNS = 3


def rate(code: str, model: str, one: Path, every: Path) -> float:
    os.environ["PYTHONPATH"] = code
    command = ["-m", "claimgraph", "parse", "--model", model, "--backend", "onnx", "--format", "jsonl"]
    measure(*command, one)  # fills the cache
    return (len(list(every.iterdir())) - 1) / (measure(*command, every)[0] - measure(*command, one)[0])


def main(commit: str, model: str = "small") -> None:
    with TemporaryDirectory() as name:
        folders, other = essay_folders(Path(name)), str(Path(name, "code"))
        source = f"git+{CLONE.as_uri()}@{commit}"
        measure("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", other, source)
        os.environ["CLAIMGRAPH_CACHE"] = str(Path(name, "cache"))
        print(f"| Essays a second at {commit} | Now | Ratio |\n|---|---|---|")
        for _ in range(TURNS):
            then, now = (rate(code, model, *folders) for code in (other, ""))
            print(f"| {then:.1f} | {now:.1f} | {now / then:.2f}× |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

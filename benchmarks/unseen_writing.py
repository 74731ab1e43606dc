"""How often a thesis is quoted in a kind of other writing that the model's abstention was not fitted on.

CLAIMGRAPH_DATA=... python benchmarks/unseen_writing.py MODEL [SOURCE]

The model's encoder must not have been trained on that source, which rules out `small` and `base`.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from claimgraph.calibration.checkpoint import calibrate
from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.dataset_script.other_writing import NAME, read_writing, writing_folder
from school_facts import parsed, share

NOTES = Path(__file__).parent.parent / "examples" / "notes"


def main(model: str, unseen: str = "stories") -> None:
    [source] = [own for own in read_writing(NAME) if own.name == unseen]
    with TemporaryDirectory() as folder:
        checkpoint = shutil.copytree(find_checkpoint(model), Path(folder, "model"))
        others = shutil.copytree(
            writing_folder(NAME, None), Path(folder, "others"), ignore=lambda *_: [f"{unseen}.jsonl"]
        )
        calibrate(checkpoint, ["persuade", "aaec"], [str(others), str(NOTES)], ["cdcp"])
        texts = [own.text for own in (*source.test, *source.train, *source.validation)]
        quoted = [(bool(graph.summary()["thesis"]), True) for graph in parsed(str(checkpoint), texts)]
    print(f"A thesis is quoted in the test split: {share(quoted[: len(source.test)])}; in all: {share(quoted)}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""claimgraph against the stock token-classification pipeline, in one run on the same essays. Run it while idle.

CLAIMGRAPH_DATA=... python benchmarks/speed.py [MODEL:BACKEND ...]

Every figure is of a whole process that reads AAEC's 322 training essays from files. Its start-up, the time that it
takes for one essay, is left out of the rate. On Linux a C compiler is needed, to give torch its fastest code.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

SYSTEMS = ["small:onnx", "small:torch", "base:onnx", "base:torch"]
STOCK = """
import sys, pathlib, transformers
transformers.logging.set_verbosity_error()
name = "FacebookAI/roberta-base"
model = transformers.AutoModelForTokenClassification.from_pretrained(name, num_labels=7)
tokenizer = transformers.AutoTokenizer.from_pretrained(name, model_max_length=512)
settings = dict(aggregation_strategy="simple", stride=64, device="cpu")
tag = transformers.pipeline("token-classification", model, tokenizer=tokenizer, **settings)
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    tag(path.read_text(encoding="utf-8"))
"""
# Torch multiplies with MKL, which takes slow code on a CPU that is not Intel's, unless these say that it is.
AS_INTEL = b"int mkl_serv_intel_cpu_true() { return 1; } int mkl_serv_intel_cpu() { return 1; }"
WRITE_ESSAYS = """
import sys, pathlib, claimgraph
corpus = claimgraph.load_corpus("aaec")
for row in [*corpus["train"], *corpus["validation"]]:
    pathlib.Path(sys.argv[1], row["id"] + ".txt").write_text(row["text"], encoding="utf-8")
"""


def measure(*arguments: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a Python process. This one stays small, as a child starts at its size."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        if status:
            sys.exit(log.read().decode())
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def essay_folders(parent: Path) -> tuple[Path, Path]:
    """A folder of one essay, and one of all."""
    one, every = parent / "one", parent / "every"
    one.mkdir(), every.mkdir()
    measure("-c", WRITE_ESSAYS, every)
    shutil.copy(min(every.iterdir()), one)
    return one, every


def row(name: str, command: list[object], one: Path, every: Path, stock_rate: float | None = None) -> float:
    shutil.rmtree(os.environ["CLAIMGRAPH_CACHE"], ignore_errors=True)
    cold, _ = measure(*command, one)
    warm = median(measure(*command, one)[0] for _ in range(3))
    seconds, memory = measure(*command, every)
    rate = (len(list(every.iterdir())) - 1) / (seconds - warm)
    ratio = rate / (stock_rate or rate)
    print(f"| {name} | {rate:.2f} | {ratio:.1f}× | {cold:.2f} s | {warm:.2f} s | {memory:.0f} MB |", flush=True)
    return rate


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        one, every = essay_folders(Path(name))
        os.environ["CLAIMGRAPH_CACHE"] = str(Path(name, "cache"))
        if sys.platform == "linux":
            os.environ["LD_PRELOAD"] = library = str(Path(name, "as-intel.so"))
            compiler = ["cc", "-shared", "-fPIC", "-x", "c", "-o", library, "-"]
            subprocess.run(compiler, input=AS_INTEL, env={"PATH": os.environ["PATH"]}, check=True)
        imports = median(measure("-c", "from transformers import pipeline, AutoModel")[0] for _ in range(3))
        print(f"from transformers import pipeline, AutoModel: {imports:.2f} s\n")
        print("| System | Essays a second | Ratio | One essay, cold | Warm | Peak memory |\n" + "|---" * 6 + "|")
        stock_rate = row("stock pipeline", ["-c", STOCK], one, every)
        for system in sys.argv[1:] or SYSTEMS:
            model, _, backend = system.rpartition(":")
            flags = [
                "--model",
                model,
                "--backend",
                backend,
                "--device",
                "cpu",
                "--overwrite",
                "-o",
                Path(name, "graphs.jsonl"),
            ]
            row(f"`{model}`, {backend}", ["-m", "claimgraph", "parse", *flags], one, every, stock_rate)


if __name__ == "__main__":
    main()

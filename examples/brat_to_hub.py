"""From a brat folder to a fine-tuned model, its scores, a private Hub repository, and a reload without claimgraph.

python brat_to_hub.py annotated/ your-name/my-parser

It needs claimgraph installed and `hf auth login`, and no clone.
"""

import argparse
import subprocess
import sys
from importlib import resources

import evaluate

import claimgraph

RELOAD = """
import sys
sys.modules["claimgraph"] = None  # importing it now fails, as where it is not installed
from transformers import pipeline

graph = pipeline("argument-mining", model=sys.argv[1], trust_remote_code=True)(sys.stdin.read())
print("Without claimgraph:", [(part["type"], part["start"], part["end"]) for part in graph["components"]])
"""


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder")
    options.add_argument("repo_id")
    options.add_argument("--init_from", default="small")
    options.add_argument("--num_train_epochs", type=float, default=10)
    options.add_argument("--output_dir", default="my-model")
    fields = vars(options.parse_args())
    corpus, repo_id = claimgraph.load_corpus(fields.pop("folder")), fields.pop("repo_id")
    if "test" not in corpus:
        corpus.update(corpus["train"].train_test_split(0.2, seed=0))

    # The repository is made first, so that a wrong token costs no training.
    parser = claimgraph.train(corpus=corpus, push_to_hub=True, hub_model_id=repo_id, hub_strategy="end", **fields)

    test = corpus["test"]
    metric = evaluate.load(str(resources.files("claimgraph.evaluate_metric")))
    scores = metric.compute(predictions=parser(test["text"]), references=test, flat=True)
    print(
        f"On {len(test)} held-out texts:", {name: round(f1, 3) for name, f1 in scores.items() if name.endswith("0_f1")}
    )

    subprocess.run([sys.executable, "-X", "utf8", "-c", RELOAD, repo_id], input=test[0]["text"].encode(), check=True)


if __name__ == "__main__":
    main()

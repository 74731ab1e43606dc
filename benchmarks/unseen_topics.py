"""How much less accurate a parser is on a topic that it has not seen.

CLAIMGRAPH_DATA=... python benchmarks/unseen_topics.py FOLDER [FLAGS]

All of PERSUADE's splits have the same 15 topics. So small.yaml trains twice, from the public encoder and with no
teacher: without three topics, and on as many essays from all. Both score the three topics' test essays.
FLAGS go to the recipe. Run it again to resume.
"""

import random
import re
import sys
from pathlib import Path

import claimgraph
from claimgraph import Graph
from claimgraph.calibration.checkpoint import calibrate
from claimgraph.formats.graph_json import write_json_lines
from claimgraph.training.recipe import load_recipe, parse_flags
from claimgraph.training.run import train
from school_facts import figures, parsed, table

RECIPE = Path(__file__).parent.parent / "recipes" / "small.yaml"
# Exploring Venus, the Electoral College, and the Seagoing Cowboys. The corpus does not name an essay's topic.
THREE_TOPICS = re.compile(r"venus|elector|electral|seagoing|cowboy|unrra", re.IGNORECASE)


def trained_on(splits: dict[str, list[Graph]], folder: Path, flags: tuple[str, ...]) -> str:
    corpus, model = folder / "essays", folder / "model"
    corpus.mkdir(parents=True, exist_ok=True)
    for split, essays in splits.items():
        with (corpus / f"{split}.jsonl").open("w", encoding="utf-8") as stream:
            write_json_lines(essays, stream)
    recipe = load_recipe(RECIPE, {"extra_corpus": str(corpus), "output_dir": str(model)} | parse_flags(flags))
    train(recipe)
    calibrate(model, [str(corpus), recipe.corpus])
    return str(model)


def main(folder: str, *flags: str) -> None:
    splits = {name: list(map(Graph.from_dict, rows)) for name, rows in claimgraph.load_corpus("persuade").items()}
    golds = [essay for essay in splits.pop("test") if THREE_TOPICS.search(essay.text)]
    twelve = {name: [essay for essay in own if not THREE_TOPICS.search(essay.text)] for name, own in splits.items()}
    fifteen = {name: random.Random(0).sample(own, len(twelve[name])) for name, own in splits.items()}
    for name, essays in {"twelve-topics": twelve, "fifteen-topics": fifteen}.items():
        graphs = parsed(trained_on(essays, Path(folder, name), flags), [gold.text for gold in golds])
        print(table(name, figures(graphs, golds).items()))


if __name__ == "__main__":
    main(*sys.argv[1:])

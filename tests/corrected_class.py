"""Short essays, corrected by a teacher with one plain habit: a sentence about yesterday is a Counterclaim."""

import json
import random
from dataclasses import replace

from claimgraph.corrections.editing import corrected
from claimgraph.report.marked_text import ELEMENTS, Label

_TOPICS = "libraries parks gardens pools buses clubs choirs labs trips plays gyms kitchens"
_WHO = ["my brother", "our teacher", "my friend", "the coach", "a neighbour", "my aunt"]
_DID = ["learned a lot", "made new friends", "felt much better", "had a great time", "worked hard"]


def essay_on(topic, seed):
    """The topic is in nearly every phrase, so no two essays count as drafts of one."""
    who, did = (random.Random(seed).choice(own) for own in (_WHO, _DID))
    return (
        f"I believe that {topic} should be free, because {topic} help every student.\n\n"
        f"First, free {topic} would help students learn. Yesterday {who} used the {topic} and {did}. "
        f"{topic.title()} gave us ideas, and {topic} made our grades better.\n\n"
        f"In conclusion, {topic} should be free, so {topic} can help us all."
    )


def corrected_class(parser):
    graphs = []
    for seed, topic in enumerate(_TOPICS.split()):
        graph = replace(parser(text := essay_on(topic, seed), always_mark=True), id=topic)
        start = text.index("Yesterday")
        end = text.index(".", start) + 1
        graphs.append(corrected(graph, parser._scheme, ELEMENTS, start, end, Label("Counterclaim", None)))
    return graphs


def write_corrections(graphs, folder):
    folder.mkdir(exist_ok=True)
    for graph in graphs:
        (folder / f"{graph.id}.json").write_text(json.dumps(graph.to_dict()))
    return folder

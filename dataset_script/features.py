"""The `datasets` features of a graph."""

from typing import Any

import datasets
from datasets import Value

from claimgraph.model_code.graph import QUESTIONS

STRING, INT = Value("string"), Value("int32")
STRINGS = datasets.Sequence(STRING)
OFFSETS = {"start": INT, "end": INT}
ELEMENT = {"type": STRING, **OFFSETS, "text": STRING}
COMPONENT = {"id": INT, **ELEMENT, "stance": STRING}
RELATION = {"source": INT, "target": INT, "type": STRING}


def graph_features() -> dict[str, Any]:
    """The features of a column that holds `graph.to_dict()`, as any model gives it. A part that it lacks is None.

    Without them, `Dataset.map` guesses the types from its first batch, and fails if that has no component.

    >>> from datasets import Dataset, Features
    >>> parser, corpus = claimgraph.load(), Dataset.from_dict({"text": ["", "Ban cars."]})
    >>> parsed = corpus.map(
    ...     lambda rows: {"graph": [graph.to_dict() for graph in parser(rows["text"])]},
    ...     batched=True,
    ...     features=Features({**corpus.features, "graph": claimgraph.graph_features()}),
    ... )
    >>> claimgraph.Graph.from_dict(parsed[1]["graph"]).text
    'Ban cars.'
    """
    score = {"score": Value("float64")}
    return {
        "schema": INT,
        "id": STRING,
        "text": STRING,
        "components": [COMPONENT | score],
        "relations": [RELATION | score],
        "elements": [ELEMENT | score | {"target": INT}],
        "verdicts": dict.fromkeys(QUESTIONS, STRING),
        "corrected": Value("bool"),
        "teacher_notes": [OFFSETS | {"note": STRING}],
        "roles": {"thesis": STRING, "claim": STRING, "premise": STRING, "supports": STRINGS, "opposes": STRINGS},
    }

from dataclasses import fields, replace

from datasets import Dataset, Features

import claimgraph
from claimgraph import Component, Element, Graph, Relation
from claimgraph.evaluate_metric.scoring import Scorer
from support import ESSAY, graph, school_essay


def test_graphs_pass_through_map_although_the_first_batch_is_empty():
    tagged = Graph.from_dict(graph("[M Ban cars], as [P+0 they smell]."))
    school = Graph.from_dict(school_essay("[Position Ban cars.] [Claim They smell.]"))
    graphs = [
        Graph(text=""),
        replace(tagged, roles={"thesis": "MajorClaim", "opposes": ["attacks"]}),
        replace(school, verdicts={"thesis": "yes"}, corrected=True),
        claimgraph.parse(ESSAY),
    ]
    corpus = Dataset.from_dict({"number": range(len(graphs))})
    parsed = corpus.map(
        lambda rows: {"graph": [graphs[number].to_dict() for number in rows["number"]]},
        batched=True,
        batch_size=1,
        features=Features({**corpus.features, "graph": claimgraph.graph_features()}),
    )
    assert [Graph.from_dict(row) for row in parsed["graph"]] == graphs
    assert Scorer("graph")(parsed["graph"], graphs)["component_100"]["f1"] == 1


def test_the_features_have_every_field():
    features = claimgraph.graph_features()
    for name, kind in [("components", Component), ("relations", Relation), ("elements", Element)]:
        assert set(features[name][0]) == {field.name for field in fields(kind)}

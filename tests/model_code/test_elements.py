"""Elements, and their agreement with the graph, from models with random weights."""

import pytest
import torch

from claimgraph import Graph, Parser
from support import sample_graphs, school_parser


def share_inside(component, element, graph):
    return len(graph.text[max(component.start, element.start) : min(component.end, element.end)].split()) / len(
        component.text.split()
    )


@pytest.mark.parametrize("seed", range(4))
def test_elements_are_valid_and_never_contradict_the_graph_on_the_thesis(tiny_encoder, seed):
    model, tokenizer = school_parser(tiny_encoder())
    torch.manual_seed(seed)
    with torch.no_grad():
        for weights in [*model.elements.parameters(), *model.type_head.parameters()]:
            weights.normal_(std=1)
        model.elements.type_head.bias[2] += 3
    graphs = Parser(model.predictor(tokenizer))([essay["text"] for essay in sample_graphs()[:6]])
    assert any(element.type == "Position" for graph in graphs for element in graph.elements)
    for graph in graphs:
        assert model.config.get_scheme().problems(graph) == []
        assert Graph.from_dict(graph.to_dict()) == graph
        theses = [component for component in graph.components if component.type == "MajorClaim"]
        for element in graph.elements:
            if element.type == "Position":
                assert any(share_inside(thesis, element, graph) >= 0.4 for thesis in theses)
        homes = [element for element in graph.elements if element.type in ("Position", "Concluding Statement")]
        assert all(any(share_inside(thesis, home, graph) >= 0.4 for home in homes) for thesis in theses)


@pytest.mark.parametrize("text", ["", " \n", "Go", "...", "word " * 400])
def test_a_model_with_elements_always_gives_the_key(tiny_encoder, text):
    model, tokenizer = school_parser(tiny_encoder())
    graph = Parser(model.predictor(tokenizer))(text)
    assert "elements" in graph.to_dict() and model.config.get_scheme().problems(graph) == []

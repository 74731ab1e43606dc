"""Elements, and their agreement with the graph, from models with random weights."""

import pytest
import torch

from claimgraph import Graph, Parser
from claimgraph.model_code.processing_document import Document
from support import sample_graphs, school_parser


def lies_in(inner, outer):
    return 2 * (min(inner.stop, outer.stop) - max(inner.start, outer.start)) > len(inner)


def words(document, items, *types):
    return [document.touched(item.start, item.end) for item in items if item.type in types]


@pytest.mark.parametrize("seed", range(4))
def test_elements_are_valid_and_never_contradict_the_graph_on_the_thesis(tiny_encoder, seed):
    model, tokenizer = school_parser(tiny_encoder())
    torch.manual_seed(seed)
    with torch.no_grad():
        for weights in [*model.elements.parameters(), *model.type_head.parameters()]:
            weights.normal_(std=1)
        model.elements.type_head.weight *= 0.02
        model.elements.type_head.bias[2] = 3  # Position
        model.elements.begin_head.weight *= 0.2
    graphs = Parser(model.predictor(tokenizer))([essay["text"] for essay in sample_graphs()[:6]])
    assert any(element.type == "Position" for graph in graphs for element in graph.elements)
    for graph in graphs:
        assert model.config.get_scheme().problems(graph) == []
        assert Graph.from_dict(graph.to_dict()) == graph
        document = Document.from_text(graph.text)
        theses, positions = words(document, graph.components, "MajorClaim"), words(document, graph.elements, "Position")
        homes = positions + words(document, graph.elements, "Concluding Statement")
        assert all(any(lies_in(thesis, position) for thesis in theses) for position in positions)
        assert all(any(lies_in(thesis, home) for home in homes) for thesis in theses)


@pytest.mark.parametrize("text", ["", " \n", "Go", "...", "word " * 400])
def test_a_model_with_elements_always_gives_the_key(tiny_encoder, text):
    model, tokenizer = school_parser(tiny_encoder())
    graph = Parser(model.predictor(tokenizer))(text)
    assert "elements" in graph.to_dict() and model.config.get_scheme().problems(graph) == []

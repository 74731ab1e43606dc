"""AIF JSON: statements are I nodes, and each link passes through a node of inference (RA) or conflict (CA)."""

from collections.abc import Iterable, Iterator

from claimgraph.files import named
from claimgraph.formats.graph_json import to_json
from claimgraph.formats.labels import links_with_stances, opposes
from claimgraph.model_code.graph import Graph


def aif_files(graphs: Iterable[Graph]) -> Iterator[tuple[str, str]]:
    """An AIF file holds one argument."""
    return ((f"{name}.json", to_aif(graph)) for name, graph in named(graphs))


def to_aif(graph: Graph) -> str:
    nodes = [{"nodeID": str(item.id + 1), "type": "I", "text": item.text} for item in graph.components]
    edges: list[dict[str, str]] = []
    for link in links_with_stances(graph):
        node = str(len(nodes) + 1)
        kind, text = ("CA", "Default Conflict") if opposes(link.type) else ("RA", "Default Inference")
        nodes.append({"nodeID": node, "type": kind, "text": text})
        for source, target in [(str(link.source + 1), node), (node, str(link.target + 1))]:
            edges.append({"edgeID": str(len(edges) + 1), "fromID": source, "toID": target})
    return to_json({"nodes": nodes, "edges": edges, "locutions": []}, 2) + "\n"

"""AIF JSON: statements are I nodes, and each link passes through a node of inference (RA) or conflict (CA)."""

from claimgraph.formats.base import Format
from claimgraph.formats.graph_json import to_json
from claimgraph.formats.labels import links_with_stances
from claimgraph.ids import named
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Roles


def to_aif(graph: Graph) -> str:
    roles = Roles.of(graph)
    nodes = [{"nodeID": str(item.id + 1), "type": "I", "text": item.text} for item in graph.components]
    edges: list[dict[str, str]] = []
    for link in links_with_stances(graph, roles):
        node = str(len(nodes) + 1)
        kind, text = ("CA", "Default Conflict") if link.type in roles.opposes else ("RA", "Default Inference")
        nodes.append({"nodeID": node, "type": kind, "text": text})
        for source, target in [(str(link.source + 1), node), (node, str(link.target + 1))]:
            edges.append({"edgeID": str(len(edges) + 1), "fromID": source, "toID": target})
    return to_json({"nodes": nodes, "edges": edges, "locutions": []}, 2) + "\n"


AIF = Format(
    "aif",
    ".json",
    write=lambda graphs, stream: stream.writelines(map(to_aif, graphs)),
    files=lambda graphs: ((f"{name}.json", to_aif(graph)) for name, graph in named(graphs)),  # one argument a file
    loses=("the text between components", "offsets", "scores", "types", "labels other than support and attack"),
    needs_roles=True,
)

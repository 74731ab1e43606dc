"""MRP as Morio et al. use it: one object a line, whose edges run from a target to what supports or attacks it."""

import re
from typing import Any

from claimgraph.formats.base import Format, Record
from claimgraph.formats.graph_json import read_json_lines, to_json
from claimgraph.formats.labels import joined, parted
from claimgraph.formats.records import as_offset, as_one_span, in_text_order
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import ESSAY_SCHEME

_CORPUS = re.compile(r"^(AAEC|AASD|AbstRCT|CDCP|MTC)_", re.IGNORECASE)


def from_mrp(entry: Record, place: str) -> Record:
    components = [
        {
            "id": node["id"],
            **as_one_span(map(_offsets, node["anchors"]), entry["input"], f"{place}: node {node['id']}"),
            **parted(_CORPUS.sub("", node["label"])),
        }
        for node in entry["nodes"]
    ]
    relations = [
        {"source": edge["target"], "target": edge["source"], "type": _CORPUS.sub("", edge["label"])}
        for edge in entry.get("edges") or []
    ]
    return in_text_order(entry.get("id"), entry["input"], components, relations).to_dict()


def _offsets(anchor: Record) -> tuple[int, int]:
    return as_offset(anchor["from"]), as_offset(anchor["to"])


def _to_mrp(graph: Graph) -> dict[str, Any]:
    is_essay = all(component.type in ESSAY_SCHEME.component_types for component in graph.components)
    prefix = "AAEC_" if is_essay else ""
    sources = {relation.source for relation in graph.relations}
    return {
        "id": graph.id,
        "framework": "aaec" if is_essay else "claimgraph",
        "flavor": 0,
        "version": 1.0,
        "input": graph.text,
        "nodes": [
            {
                "id": component.id,
                "label": prefix + joined(component.type, component.stance),
                "anchors": [{"from": component.start, "to": component.end}],
            }
            for component in graph.components
        ],
        "edges": [
            {"source": relation.target, "target": relation.source, "label": prefix + relation.type}
            for relation in graph.relations
        ],
        "tops": [component.id for component in graph.components if component.id not in sources],
    }


MRP = Format(
    "mrp",
    ".mrp",
    write=lambda graphs, stream: stream.writelines(to_json(_to_mrp(graph)) + "\n" for graph in graphs),
    loses=("scores",),
    readers={".mrp": read_json_lines},
    recognises=lambda entry: "input" in entry and "nodes" in entry,
    from_json=from_mrp,
)

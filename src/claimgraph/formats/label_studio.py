"""Label Studio: tasks with predictions to import, their labelling config, and exports to read back."""

import logging
import re
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, TextIO
from xml.etree import ElementTree

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.base import ELEMENTS, Extra, Format, Graphs, Record, UnreadableFile
from claimgraph.formats.graph_json import read_json, write_json_list
from claimgraph.formats.labels import Labels, joined, parted
from claimgraph.formats.records import Conversions, as_offset, in_text_order, offset_conversions
from claimgraph.model_code.graph import Component, Element, Graph
from claimgraph.terminal import without_terminal_codes

# The names of the two sets of labels in the config.
_COMPONENTS, _ELEMENTS = "label", "element"
_ADDRESS = re.compile(
    r"(?:https?|s3|gs|azure-blob)://\S+|/data/(?:upload|local-files)/.+|/?(?:storage-data|upload)/\S+"
)

logger = logging.getLogger(__name__)


def write_tasks(graphs: Graphs, stream: TextIO) -> Extra:
    """Write the tasks, and return the labelling config that they need."""
    labels = Labels()

    def tasks() -> Iterator[dict[str, Any]]:
        for graph in graphs:
            labels.add(graph)
            prediction = {"model_version": "claimgraph", "result": list(_results(graph))}
            yield {"data": {"id": graph.id, "text": graph.text}, "predictions": [prediction]}

    write_json_list(tasks(), stream)
    return Extra(config=_config(labels))


def from_task(task: Record, name: str) -> Record | None:
    """None for an exported task that nobody has annotated. Predictions count only in a file made for import."""
    if "data" not in task:
        raise UnreadableFile(f"{name} is Label Studio's JSON-MIN, which drops the relations. Export JSON instead.")
    versions = task["annotations"] if "annotations" in task else task.get("predictions", [])
    versions = [version for version in versions if not version.get("was_cancelled")]
    if not versions:
        logger.warning(f"{name} has no annotation, and was left out.")
        return None
    chosen = [version for version in versions if version.get("ground_truth")] or versions
    if len(chosen) > 1:
        logger.warning(f"{name} has {len(chosen)} annotations, and the last was read. Mark another as ground truth.")
    results, text = chosen[-1]["result"], _text(task["data"], name)
    if unread := {result["type"] for result in results} - {"labels", "choices", "relation"}:
        logger.warning(f"{name} has results of the type {', '.join(sorted(map(repr, unread)))}, which are not read.")
    stances = {result["id"]: result["value"]["choices"][0] for result in results if result["type"] == "choices"}
    conversions, components, elements = offset_conversions(text), [], {}
    for result in (result for result in results if result["type"] == "labels"):
        label, span = _label(result["value"], name), _span(result, text, conversions, name)
        if result.get("from_name") == _ELEMENTS:
            elements[result["id"]] = {"type": label, **span}
        else:  # a stance is part of the label, as in `Claim:For`, or a choice made for the region
            stance = parted(label)["stance"] or stances.get(result["id"])
            components.append({"id": result["id"], **parted(label), "stance": stance, **span})
    relations = [link for result in results if result["type"] == "relation" for link in _relations(result, name)]
    if any(link["source"] in elements or link["target"] in elements for link in relations):
        raise ClaimgraphError(f"{name} has a relation to or from an element. Join two components instead.")
    identifier = task["data"].get("id", task.get("id"))
    graph = in_text_order(None if identifier is None else str(identifier), text, components, relations).to_dict()
    return graph | ({"elements": sorted(elements.values(), key=itemgetter("start"))} if elements else {})


def _region(item: Component | Element, key: str, control: str, label: str) -> dict[str, Any]:
    value = {"start": item.start, "end": item.end, "text": item.text, "labels": [label]}
    region = {"id": key, "type": "labels", "from_name": control, "to_name": "text", "value": value}
    return region if item.score is None else {**region, "score": item.score}


def _results(graph: Graph) -> Iterator[dict[str, Any]]:
    for item in graph.components:
        yield _region(item, f"c{item.id}", _COMPONENTS, joined(item.type, item.stance))
    for number, element in enumerate(graph.elements):
        yield _region(element, f"e{number}", _ELEMENTS, element.type)
    for link in graph.relations:
        ends = {"from_id": f"c{link.source}", "to_id": f"c{link.target}"}
        yield {"type": "relation", **ends, "direction": "right", "labels": [link.type]}


def _config(labels: Labels) -> str:
    view = ElementTree.Element("View")
    relations = ElementTree.SubElement(view, "Relations")
    for name in labels.relations:
        ElementTree.SubElement(relations, "Relation", value=name)
    components = ElementTree.SubElement(view, "Labels", name=_COMPONENTS, toName="text")
    for kind, stance in labels.components:
        ElementTree.SubElement(components, "Label", value=joined(kind, stance))
    if labels.elements:
        ElementTree.SubElement(view, "Header", value="Elements", size="5")
        elements = ElementTree.SubElement(view, "Labels", name=_ELEMENTS, toName="text")
        for kind in labels.elements:
            ElementTree.SubElement(elements, "Label", value=kind)
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def _text(data: dict[str, Any], name: str) -> str:
    fields = [key for key, value in data.items() if isinstance(value, str) and key != "id"]
    if "text" not in fields and len(fields) != 1:
        raise ClaimgraphError(f'{name} has no "text" in its data that is a string. Give the essay that name.')
    text = data["text" if "text" in fields else fields[0]]
    if _ADDRESS.fullmatch(text.strip()):
        raise ClaimgraphError(
            f"{name} has no essay, only the address of an uploaded or linked file: {text.strip()}. "
            "Replace the address with that file's content, or import the essays as text and export again."
        )
    return text


def _label(value: dict[str, Any], name: str) -> str:
    if len(value["labels"]) != 1:
        raise ClaimgraphError(f"{name}: the region at {value['start']} has {len(value['labels'])} labels. Give it one.")
    return value["labels"][0]


def _span(result: dict[str, Any], text: str, conversions: Conversions, name: str) -> dict[str, Any]:
    def visible(quote: str) -> list[str]:
        # The editor stores a line break as a backslash and an n.
        return without_terminal_codes(quote).replace("\\n", "\n").split()

    value = result["value"]
    for convert in conversions:
        start, end = convert(as_offset(value["start"])), convert(as_offset(value["end"]))
        if 0 <= start <= end <= len(text) and visible(text[start:end]) == visible(value.get("text") or text[start:end]):
            return {"start": start, "end": end, "text": text[start:end], "score": result.get("score")}
    raise ClaimgraphError(
        f"{name}: the text from {value['start']} to {value['end']} is not {value.get('text')!r}. Mark it again."
    )


def _relations(result: dict[str, Any], name: str) -> Iterator[dict[str, Any]]:
    if not result.get("labels"):
        raise ClaimgraphError(f"{name} has a relation with no label. Choose one for it, such as supports.")
    forward = result["from_id"], result["to_id"]
    directions = {"right": [forward], "left": [forward[::-1]], "bi": [forward, forward[::-1]]}
    for source, target in directions[result.get("direction", "right")]:
        yield from ({"source": source, "target": target, "type": label} for label in result["labels"])


LABEL_STUDIO = Format(
    "label-studio",
    ".json",
    write_tasks,
    config_suffix=".config.xml",
    loses=("the scores of relations",),
    holds=(ELEMENTS,),
    readers={".json": read_json},
    recognises=lambda entry: bool({"data", "annotation_id", "annotator"} & entry.keys()),
    from_json=from_task,
)

"""Label Studio: tasks with predictions to import, their labelling config, and exports to read back."""

import logging
from collections.abc import Iterator
from typing import Any, TextIO
from xml.etree import ElementTree

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.base import Format, Graphs, Record, UnreadableFile
from claimgraph.formats.graph_json import read_json, write_json_list
from claimgraph.formats.labels import Labels, joined, parted
from claimgraph.formats.records import as_offset, in_text_order, offset_conversions
from claimgraph.model_code.graph import Graph

logger = logging.getLogger(__name__)


def write_tasks(graphs: Graphs, stream: TextIO) -> str:
    """Write the tasks, and return the labelling config that they need."""
    labels = Labels()

    def tasks() -> Iterator[dict[str, Any]]:
        for graph in graphs:
            labels.add(graph)
            prediction = {"model_version": "claimgraph", "result": list(_results(graph))}
            yield {"data": {"id": graph.id, "text": graph.text}, "predictions": [prediction]}

    write_json_list(tasks(), stream)
    return _config(labels)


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
    components = [_component(result, text, stances, name) for result in results if result["type"] == "labels"]
    relations = [link for result in results if result["type"] == "relation" for link in _relations(result, name)]
    identifier = task["data"].get("id", task.get("id"))
    return in_text_order(None if identifier is None else str(identifier), text, components, relations).to_dict()


def _results(graph: Graph) -> Iterator[dict[str, Any]]:
    for item in graph.components:
        value = {"start": item.start, "end": item.end, "text": item.text, "labels": [joined(item.type, item.stance)]}
        region = {"id": f"c{item.id}", "type": "labels", "from_name": "label", "to_name": "text", "value": value}
        yield region if item.score is None else {**region, "score": item.score}
    for link in graph.relations:
        ends = {"from_id": f"c{link.source}", "to_id": f"c{link.target}"}
        yield {"type": "relation", **ends, "direction": "right", "labels": [link.type]}


def _config(labels: Labels) -> str:
    view = ElementTree.Element("View")
    relations = ElementTree.SubElement(view, "Relations")
    for name in labels.relations:
        ElementTree.SubElement(relations, "Relation", value=name)
    components = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for kind, stance in labels.components:
        ElementTree.SubElement(components, "Label", value=joined(kind, stance))
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def _text(data: dict[str, Any], name: str) -> str:
    fields = [key for key, value in data.items() if isinstance(value, str) and key != "id"]
    if "text" not in fields and len(fields) != 1:
        raise ClaimgraphError(f'{name} has no "text" in its data, only {", ".join(data)}. Give the essay that name.')
    return data["text" if "text" in fields else fields[0]]


def _component(result: dict[str, Any], text: str, stances: dict[str, str], name: str) -> dict[str, Any]:
    """A stance is part of the label, as in `Claim:For`, or a choice made for the region."""
    value = result["value"]
    if len(value["labels"]) != 1:
        raise ClaimgraphError(f"{name}: the region at {value['start']} has {len(value['labels'])} labels. Give it one.")
    label = parted(value["labels"][0])
    start, end = _locate(value, text, name)
    stance = label["stance"] or stances.get(result["id"])
    return {"id": result["id"], **label, "stance": stance, "start": start, "end": end, "score": result.get("score")}


def _locate(value: dict[str, Any], text: str, name: str) -> tuple[int, int]:
    def visible(quote: str) -> list[str]:
        return quote.replace("\\n", "\n").split()  # the editor stores a line break as a backslash and an n

    for convert in offset_conversions(text):
        start, end = convert(as_offset(value["start"])), convert(as_offset(value["end"]))
        if 0 <= start <= end <= len(text) and visible(text[start:end]) == visible(value.get("text") or text[start:end]):
            return start, end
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
    readers={".json": read_json},
    recognises=lambda entry: bool({"data", "annotation_id", "annotator"} & entry.keys()),
    from_json=from_task,
)

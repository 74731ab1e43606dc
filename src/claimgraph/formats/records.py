"""Graphs as readers give them: dicts, which may be invalid and may count characters in another way."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.evaluate_metric.checking import ScoringError, checked_graph
from claimgraph.model_code.graph import Component, Graph, Relation

Item = Mapping[str, Any]

logger = logging.getLogger(__name__)
_ASTRAL = "[\U00010000-\U0010ffff]"


def in_text_order(name: str | None, text: str, components: Iterable[Item], relations: Iterable[Item]) -> Graph:
    """The items have the fields of `Component` and `Relation`, with ids of any kind. They are numbered from 0."""
    ordered = sorted(components, key=lambda item: (item["start"], item["end"]))
    ids = {item["id"]: index for index, item in enumerate(ordered)}
    if len(ids) < len(ordered):
        raise ValueError("two components have the same id")
    links = [Relation(**{**item, "source": ids[item["source"]], "target": ids[item["target"]]}) for item in relations]
    return Graph(
        id=name,
        text=text,
        components=tuple(
            Component(**{**item, "id": index, "text": text[item["start"] : item["end"]]})
            for index, item in enumerate(ordered)
        ),
        relations=tuple(sorted(links, key=lambda link: (link.source, link.target, link.type))),
    )


def as_graph(record: Item, name: str) -> Graph:
    """A graph that every writer can take. What has no place in the text is left out, with a warning."""
    try:
        checked = checked_graph(record)
    except ScoringError as error:
        raise ClaimgraphError(f"{name} is no whole graph: {error}.") from None
    if (text := checked["text"]) is None:
        raise ClaimgraphError(f'{name} has no "text". Add the essay that its components lie in.')
    components, relations, elements = (
        _with_scores(checked[key] or [], record.get(key) or []) for key in ("components", "relations", "elements")
    )
    placed = {item["id"]: item for item in _placed(components, "component", text, name)}
    linked = [item for item in relations if item["source"] in placed and item["target"] in placed]
    if lost := len(relations) - len(linked):
        logger.warning(f"{name}: {lost} relations join no two components, and were left out.")
    graph = in_text_order(checked["id"], text, placed.values(), linked)
    if checked["elements"] is None:
        return graph
    elements = sorted(_placed(elements, "element", text, name), key=lambda item: item["start"])
    return Graph.from_dict(graph.to_dict() | {"elements": [item | {"text": None} for item in elements]})


def _placed(items: list[dict[str, Any]], kind: str, text: str, name: str) -> list[dict[str, Any]]:
    for item in items:
        if "start" in item and item["text"] and item["text"].split() != text[item["start"] : item["end"]].split():
            raise ClaimgraphError(
                f"{name}: {kind} {item['id']} does not quote the text at its offsets. Mend them, or remove them."
            )
    if quoted := [item for item in items if "start" not in item]:
        from claimgraph.evaluate_metric.quotes import place_quotes  # NumPy would slow the start of every command

        for item, place in zip(quoted, place_quotes([item["text"] for item in quoted], text), strict=True):
            item["start"], item["end"] = place or (0, 0)
    placed = [item for item in items if text[item["start"] : item["end"]].strip()]
    if lost := len(items) - len(placed):
        logger.warning(f"{name}: {lost} {kind}s cover no words of the text, and were left out.")
    return placed


def _with_scores(checked: list[dict[str, Any]], originals: Iterable[Item]) -> list[dict[str, Any]]:
    scores = (original.get("score") for original in originals)
    return [
        {**item, "score": score if isinstance(score, int | float) else None}
        for item, score in zip(checked, scores, strict=True)
    ]


def readings(text: str) -> Iterator[Callable[[int], int]]:
    """Functions from a tool's offset to ours. Tools count code points or UTF-16 units, and CRLF as two or as one."""
    yield lambda offset: offset
    for pattern in ("\r\n", _ASTRAL, f"\r\n|{_ASTRAL}"):
        yield partial(_recounted, list(re.finditer(pattern, text)))
    yield lambda offset: max(0, offset - 1)  # a byte order mark was counted


def as_offset(value: object) -> int:
    """Some tools write whole numbers with a point."""
    if not isinstance(value, int | float) or not float(value).is_integer():
        raise ValueError(f"the offset {value!r} is no whole number")
    return int(value)


def _recounted(places: list[re.Match[str]], offset: int) -> int:
    for place in places:
        if place.start() < offset:
            offset += 1 if place[0] == "\r\n" else -1
    return offset

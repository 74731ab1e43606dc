"""Check that a graph dict can be scored. It need not be a valid argument."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

GraphDict = Mapping[str, Any]
_SCHEMA_VERSION = 1


class ScoringError(ValueError):
    """The graphs or options cannot be scored; the message says why."""


def checked_graph(graph: Any) -> dict[str, Any]:
    """A copy that holds only what scoring reads, in plain types."""
    if hasattr(graph, "to_dict"):
        graph = graph.to_dict()
    if not isinstance(graph, Mapping) or not {"components", "elements"} & set(graph):
        raise ScoringError('expected a graph, a dict with "text", "components" and "relations"')
    if graph.get("schema") not in (None, _SCHEMA_VERSION):
        raise ScoringError(f"it has schema {graph['schema']!r}, not {_SCHEMA_VERSION}. Upgrade claimgraph")
    text = _field(graph, "text", str, required=False)
    components = [_component(item, index, text) for index, item in enumerate(_records(graph, "components"))]
    elements = [_component(item, index, text) for index, item in enumerate(_records(graph, "elements"))]
    if len({component["id"] for component in components}) < len(components):
        raise ScoringError("two components have the same id. Give each its own")
    return {
        "id": None if graph.get("id") is None else str(graph["id"]),
        "text": text,
        "tokens": [_offsets(token, text) for token in _records(graph, "tokens")] or None,
        "paragraphs": [_offsets(paragraph, text) for paragraph in _records(graph, "paragraphs")] or None,
        "components": components,
        "relations": [_relation(item) for item in _records(graph, "relations")],
        "elements": None if graph.get("elements") is None else elements,
        "roles": dict(graph["roles"]) if isinstance(graph.get("roles"), Mapping) else {},
    }


def _records(graph: GraphDict, name: str) -> Sequence[GraphDict]:
    records = graph.get(name)
    if records is None:
        return []
    if hasattr(records, "tolist"):  # as pandas gives them
        records = records.tolist()
    if not isinstance(records, list | tuple) or not all(isinstance(item, Mapping) for item in records):
        raise ScoringError(f'"{name}" must be a list of objects')
    return records


def _component(item: GraphDict, index: int, text: str | None) -> dict[str, Any]:
    is_quote = item.get("start") is None and item.get("end") is None
    return {
        "id": str(_field(item, "id", Integral, str) if "id" in item else index),
        "type": _field(item, "type", str),
        "stance": _field(item, "stance", str, required=False),
        "text": _field(item, "text", str, required=is_quote),
        **({} if is_quote else _offsets(item, text)),
    }


def _relation(item: GraphDict) -> dict[str, Any]:
    target = _field(item, "target", Integral, str, required=False)
    return {
        "source": str(_field(item, "source", Integral, str)),
        "target": None if target is None else str(target),
        "type": _field(item, "type", str),
    }


def _offsets(item: GraphDict, text: str | None) -> dict[str, int]:
    start, end = _field(item, "start", Integral), _field(item, "end", Integral)
    if not 0 <= start <= end <= (end if text is None else len(text)):
        raise ScoringError(f"the offsets {start} to {end} are no part of the text. They count code points from 0")
    return {"start": start, "end": end}


def _field(item: GraphDict, name: str, *kinds: type, required: bool = True) -> Any:
    value = item.get(name)
    if value is None and not required:
        return None
    if not isinstance(value, kinds) or isinstance(value, bool):
        expected = " or ".join("a string" if kind is str else "an integer" for kind in kinds)
        raise ScoringError(f'"{name}" must be {expected}, but is {"missing" if value is None else repr(value)}')
    return int(value) if isinstance(value, Integral) else value

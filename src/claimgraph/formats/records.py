"""Turn what readers find into graphs: check it, number its components, and convert its offsets."""

import logging
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from textwrap import shorten
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.evaluate_metric.checking import ScoringError, checked_graph
from claimgraph.model_code.elements import SCHOOL_ELEMENTS, TARGET_TYPES
from claimgraph.model_code.graph import NO, UNSURE, YES, Element, Graph
from claimgraph.model_code.processing_words import TERMINAL_CODE

Item = Mapping[str, Any]
Conversions = list[Callable[[int], int]]

logger = logging.getLogger(__name__)
_KEPT_AS_THEY_ARE = ["verdicts", "corrected", "teacher_notes", "roles", "meta"]
_ASTRAL = "[\U00010000-\U0010ffff]"


def in_text_order(name: str | None, text: str, components: Iterable[Item], relations: Iterable[Item]) -> Graph:
    """A graph from items shaped like those of graph JSON, with ids of any kind. Its relations are sorted too."""
    spans = [{**item, "text": None} for item in components]
    graph = renumbered(Graph.from_dict({"id": name, "text": text, "components": spans, "relations": relations}))
    return replace(graph, relations=tuple(sorted(graph.relations, key=attrgetter("source", "target", "type"))))


def renumbered(graph: Graph) -> Graph:
    """The graph with its components in text order, numbered from 0. Relations keep their order."""
    ordered = sorted(graph.components, key=attrgetter("start", "end"))
    ids = {component.id: index for index, component in enumerate(ordered)}
    if len(ids) < len(ordered):
        raise ValueError("two components have the same id")
    relations = tuple(replace(link, source=ids[link.source], target=ids[link.target]) for link in graph.relations)
    return replace(graph, components=tuple(replace(item, id=ids[item.id]) for item in ordered), relations=relations)


def as_graph(record: Item, name: str) -> Graph:
    """A checked graph from a record. Spans that cover no words, and links to nothing, are left out, with a warning."""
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
    graph = in_text_order(checked["id"], text, placed.values(), linked).to_dict()
    if checked["elements"] is not None:
        elements = [item | {"index": index} for index, item in enumerate(elements)]
        elements = sorted(_placed(elements, "element", text, name), key=lambda item: item["start"])
        graph["elements"] = [item | {"text": None} for item in elements]
    _check_verdicts(record.get("verdicts"), name)
    _check_notes(record.get("teacher_notes"), text, name)
    result = Graph.from_dict(graph | {key: record.get(key) for key in _KEPT_AS_THEY_ARE})
    order = [item["index"] for item in elements]
    return replace(result, elements=_with_stored_targets(result.elements, record.get("elements") or [], order, name))


def _check_verdicts(verdicts: object, name: str) -> None:
    words = verdicts.values() if isinstance(verdicts, Mapping) else [] if verdicts is None else [False]
    if any(word not in (YES, NO, UNSURE, None) for word in words):
        raise ClaimgraphError(f'{name} has the verdicts {verdicts!r}. Give each question "yes", "no" or "unsure".')


def _check_notes(notes: Any, text: str, name: str) -> None:
    for note in notes if isinstance(notes, list) else [] if notes is None else [notes]:
        match note:
            case {"start": int(start), "end": int(end), "note": str(), **more} if note is not notes and not more:
                if 0 <= start < end <= len(text) and text[start:end].strip():
                    continue
        raise ClaimgraphError(
            f'{name} has the teacher\'s note {shorten(repr(note), 80)}. List each as its "note", with the "start" '
            'and "end" of some words of the text.'
        )


def _with_stored_targets(
    elements: Sequence[Element], stored: Sequence[Item], order: Sequence[int], name: str
) -> tuple[Element, ...]:
    """`order` has each element's index among the `stored` ones. With no stored target, it keeps that of its place."""
    for index, item in enumerate(stored):
        if (target := item.get("target")) is None:
            continue
        if type(target) is not int or target == index or not 0 <= target < len(stored):
            raise ClaimgraphError(
                f"{name}: element {index} has the target {target!r}. Give another element's index, from 0, or null."
            )
        own, other = item["type"], stored[target]["type"]
        if {own, other} <= set(SCHOOL_ELEMENTS) and other not in (allowed := TARGET_TYPES.get(own, ())):
            raise ClaimgraphError(
                f"{name}: element {index}, of type {own}, has one of type {other} as its target. "
                f"Give it {' or '.join([*allowed, 'null'])}."
            )
    moved: dict[int | None, int | None] = {None: None, **{old: new for new, old in enumerate(order)}}
    return tuple(
        replace(element, target=moved.get(stored[old].get("target", -1), element.target))
        for element, old in zip(elements, order, strict=True)
    )


def _placed(items: list[dict[str, Any]], kind: str, text: str, name: str) -> list[dict[str, Any]]:
    for item in items:
        if "start" in item and item["text"] and item["text"].split() != text[item["start"] : item["end"]].split():
            cause = " The text's colour codes and NULs count as characters." if TERMINAL_CODE.search(text) else ""
            raise ClaimgraphError(
                f"{name}: {kind} {item['id']} does not quote the text at its offsets.{cause} Mend them, or remove them."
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


def offset_conversions(text: str) -> Conversions:
    """Ways to turn a tool's offset into ours: it may count UTF-16 units, CRLF as one, or a byte order mark.

    It may also have been given the text without its terminal codes.
    """
    patterns = ["\r(?=\n)", _ASTRAL, f"\r(?=\n)|{_ASTRAL}", TERMINAL_CODE.pattern]
    recounts = [_recount(text, pattern) for pattern in patterns]
    return [lambda offset: offset, *recounts, lambda offset: max(0, offset - 1)]


def as_one_span(pieces: Iterable[tuple[int, int]], text: str, name: str) -> dict[str, int]:
    """From the first piece to the last. Words between the pieces become part of the span, with a warning."""
    (start, end), *rest = sorted(pieces)
    between = []
    for next_start, next_end in rest:
        between += text[end:next_start].split()
        end = max(end, next_end)
    if between:
        logger.warning(
            f"{name} is a span in several pieces, which a component cannot be. It was widened to take in "
            f"{shorten(' '.join(between), 80)!r}, and overlaps any span there. To avoid that, mark one stretch of text."
        )
    return {"start": start, "end": end}


def as_offset(value: object) -> int:
    """Some tools write whole numbers with a point."""
    if not isinstance(value, int | float) or not float(value).is_integer():
        raise ValueError(f"the offset {value!r} is no whole number")
    return int(value)


def _recount(text: str, pattern: str) -> Callable[[int], int]:
    places, shifts = [], [0]  # where each match stands by the tool's count, and how far ours is ahead after it
    for match in re.finditer(pattern, text):
        places.append(match.start() - shifts[-1])
        shifts.append(shifts[-1] + (-1 if match[0] > "\uffff" else len(match[0])))
    return lambda offset: offset + shifts[bisect_left(places, offset)]

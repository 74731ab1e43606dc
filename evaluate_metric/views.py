"""Read tag lists, and rows of the `bio` and `edu` views, as graphs. The key `view` says which they were."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

from .annotation import WORD
from .checking import ScoringError, checked_graph

Names = Mapping[str, Sequence[str]]  # what a row's numbers stand for
_TYPES = ("MajorClaim", "Claim", "Premise")
_ESSAY_NAMES = {
    "ner_tags": ["O", *(f"{position}-{name}" for name in _TYPES for position in "BI")],
    "class": ["NA", *_TYPES],
    "label": ["Append", "Def", "For", "Agn", "Sup", "Att"],
}
_FULL_NAMES = {"Agn": "Against", "Sup": "supports", "Att": "attacks"}
_TAG = re.compile(r"O|(?P<position>[BIESLU])(?:-(?P<type>.+))?", re.DOTALL)


def with_names(rows: Iterable[Any]) -> Iterable[Any]:
    """The rows of a `Dataset` with the names that its features give their labels; anything else as it is."""
    features, names = getattr(rows, "features", None) or {}, {}
    for column, key in [("ner_tags", None), ("edus", "class"), ("edges", "label")]:
        if feature := features.get(column):
            inner: Any = feature[0] if isinstance(feature, list) else getattr(feature, "feature", None)
            if found := getattr(inner[key] if key else inner, "names", None):
                names[key or column] = found
    return [named(row, names) for row in rows] if names else rows


def named(row: Mapping[str, Any], names: Names) -> dict[str, Any]:
    """A copy of a row with names in place of its labels' numbers."""
    row = dict(row)
    if "ner_tags" in row:
        row["ner_tags"] = [_name(tag, names, "ner_tags") for tag in _listed(row["ner_tags"])]
    for column, key in [("edus", "class"), ("edges", "label")] if "edus" in row else []:
        row[column] = [{**item, key: _name(item[key], names, key)} for item in row[column]]
    return row


def _name(label: Any, names: Names, key: str) -> Any:
    if isinstance(label, Integral) and int(label) not in range(len(names[key])):
        raise ScoringError(f"the label {label} has no name. Give labels as strings, or the rows as a Dataset")
    return names[key][int(label)] if isinstance(label, Integral) else label


def _listed(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


def is_view(item: Any) -> bool:
    if isinstance(item, Mapping):
        return "components" not in item and ("ner_tags" in item or "edus" in item)
    return isinstance(_listed(item), list | tuple)


def as_graph(item: Any, gold: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """What `checked_graph` gives, for a graph, a row or a list of tags. Tags lie on the words of `gold`, if given.

    Numbers in a row stand for the labels of the essay scheme.
    """
    if not is_view(item):
        return checked_graph(item)
    try:
        if isinstance(item, Mapping):
            row = named(item, _ESSAY_NAMES)
            words = _laid_out(row["tokens"], row.get("offsets"))
        else:
            row = {"ner_tags": _listed(item)}
            words = _words_of(gold) if gold else _laid_out(["_"] * len(item), None)
        parts = _from_edus(row, words["tokens"]) if "edus" in row else _from_tags(row["ner_tags"], words["tokens"])
    except (LookupError, TypeError) as error:
        raise ScoringError(f"it is no whole row of the bio or edu view ({error!r}). Keep all columns") from None
    return checked_graph({"id": row.get("id"), **words, **parts}) | {"view": "edu" if "edus" in row else "bio"}


def _laid_out(forms: Sequence[str], offsets: Any) -> dict[str, Any]:
    """One paragraph of these words, with a space where the offsets leave a gap."""
    text, tokens = "", []
    for index, form in enumerate(forms):
        text += " " * bool(index and (offsets is None or offsets[index][0] > offsets[index - 1][1])) + form
        tokens.append({"start": len(text) - len(form), "end": len(text)})
    return {"text": text, "tokens": tokens, "paragraphs": [{"start": 0, "end": len(text)}]}


def _words_of(gold: Mapping[str, Any]) -> dict[str, Any]:
    words = ({"start": match.start(), "end": match.end()} for match in WORD.finditer(gold["text"] or ""))
    return {"text": gold["text"], "tokens": gold["tokens"] or list(words)}


def _from_tags(tags: Sequence[Any], tokens: list[dict[str, int]]) -> dict[str, Any]:
    """As in seqeval, an I that continues nothing begins a span."""
    if len(tags) != len(tokens):
        raise ScoringError(f"there are {len(tags)} tags for {len(tokens)} words. Give one tag for each word")
    components: list[dict[str, Any]] = []
    open_type = None
    for tag, token in zip(tags, tokens, strict=True):
        if not (match := _TAG.fullmatch(tag) if isinstance(tag, str) else None):
            raise ScoringError(f"{tag!r} is no tag. Give names such as B-Claim, I-Claim and O, and leave out padding")
        position, kind = match["position"], match["type"] or "Argument"
        if position in ("I", "E", "L") and kind == open_type:
            components[-1]["end"] = token["end"]
        elif position:
            components.append({"type": kind, **token})
        open_type = kind if position in ("B", "I") else None
    return {"components": components}


def _from_edus(row: Mapping[str, Any], tokens: list[dict[str, int]]) -> dict[str, Any]:
    """A component's id is its last node, which carries its edges."""
    components = {item["id"]: item for item in _appended(row, tokens)}
    relations = []
    for edge in row["edges"]:
        label = _FULL_NAMES.get(edge["label"], edge["label"])
        if label in ("Append", "Def") or edge["child"] not in components:
            continue
        if label in ("For", "Against") or edge["parent"] == 0:
            components[edge["child"]]["stance"] = label
        else:
            relations.append({"source": edge["child"], "target": edge["parent"], "type": label})
    return {"components": list(components.values()), "relations": relations}


def _appended(row: Mapping[str, Any], tokens: list[dict[str, int]]) -> Iterator[dict[str, Any]]:
    continued = {edge["child"] for edge in row["edges"] if edge["label"] == "Append"}
    inside = []
    for node, edu in enumerate(row["edus"], 1):
        inside += [tokens[word] for word in range(edu["start"], edu["stop"]) if row["io_tags"][word] in (1, "I")]
        if node not in continued:
            if inside and edu["class"] != "NA":
                yield {"id": node, "type": edu["class"], "start": inside[0]["start"], "end": inside[-1]["end"]}
            inside = []

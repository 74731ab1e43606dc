"""Read tag lists, and rows of the `bio` and `edu` views, as graphs. The key `view` says which they were."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

from .annotation import WORD
from .checking import ScoringError, checked_graph

_TYPES = ("MajorClaim", "Claim", "Premise")
# The columns in which a row names its label numbers, and what stands in for them in a row that has none.
_ESSAY_NAMES = {
    "tag_names": ["O", *(f"{position}-{name}" for name in _TYPES for position in "BI")],
    "class_names": ["NA", *_TYPES],
    "edge_names": ["Append", "Def", "For", "Agn", "Sup", "Att"],
}
_UNTYPED_TAGS = ["O", "B-Argument", "I-Argument"]
_FULL_NAMES = {"Agn": "Against", "Sup": "supports", "Att": "attacks"}
_TAG = re.compile(r"O|(?P<position>[BIESLU])(?:-(?P<type>.+))?", re.DOTALL)


def with_names(items: Iterable[Any]) -> list[Any]:
    """The items as a list. Those of a `Dataset`, or of its column of tags, take the names that its features give."""
    features = getattr(items, "features", None)
    if tags := _class_names(features):
        return [{"ner_tags": _listed(item), "tag_names": tags} for item in items]
    if not isinstance(features, Mapping):
        return list(items)
    found = {
        "tag_names": _class_names(features.get("ner_tags")),
        "class_names": _class_names(features.get("edus"), "class"),
        "edge_names": _class_names(features.get("edges"), "label"),
    }
    names = {column: own for column, own in found.items() if own}
    rows = items.with_format(None) if hasattr(items, "with_format") else items
    return [{**row, **names} for row in rows] if names else list(rows)


def _class_names(feature: Any, key: str | None = None) -> list[str] | None:
    """The names of a feature that is a list of classes, or of records with a class at `key`."""
    inner = feature[0] if isinstance(feature, list) else getattr(feature, "feature", None)
    return getattr(inner.get(key) if isinstance(inner, Mapping) else inner, "names", None)


def default_tags(items: Iterable[Any]) -> list[str]:
    """What numbers stand for where nothing names them: AAEC's seven tags, or if only 0, 1 and 2 occur, O, B and I."""
    lists = (_listed(item.get("ner_tags") if isinstance(item, Mapping) else item) for item in items)
    tags = (tag for own in lists if isinstance(own, list | tuple) for tag in own)
    return (
        _UNTYPED_TAGS if all(tag in (0, 1, 2, "B", "I", *_UNTYPED_TAGS) for tag in tags) else _ESSAY_NAMES["tag_names"]
    )


def _listed(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


def is_view(item: Any) -> bool:
    if isinstance(item, Mapping):
        return "components" not in item and ("ner_tags" in item or "edus" in item)
    return isinstance(_listed(item), list | tuple)


def as_graph(item: Any, gold: Mapping[str, Any] | None = None, tags: Sequence[str] | None = None) -> dict[str, Any]:
    """What `checked_graph` gives, for a graph, a row or a list of tags. Tags lie on the words of `gold`, if given.

    A number is named by its own row, or else as in `gold`. Where neither names it, it is one of `tags`.
    """
    if not is_view(item):
        return checked_graph(item)
    row = dict(item) if isinstance(item, Mapping) else {"ner_tags": item}
    own = {column: _listed(row[column]) for column in _ESSAY_NAMES if row.get(column) is not None}
    names = _ESSAY_NAMES | {"tag_names": tags or ()} | (gold or {}).get("names", {}) | own
    # Gold that is only tags has no words to compare a predicted row's with.
    has_words = "edus" in row or ("tokens" in row and (gold or {}).get("has_words", True))
    try:
        if has_words:
            words = _laid_out(row["tokens"], row.get("offsets"))
        else:
            words = _words_of(gold) if gold else _laid_out(["_"] * len(row["ner_tags"]), None)
        if "edus" in row:
            row["edus"] = [{**edu, "class": _name(edu["class"], names["class_names"])} for edu in row["edus"]]
            row["edges"] = [{**edge, "label": _name(edge["label"], names["edge_names"])} for edge in row["edges"]]
            parts = _from_edus(row, words["tokens"])
        else:
            parts = _from_tags([_name(tag, names["tag_names"]) for tag in _listed(row["ner_tags"])], words["tokens"])
            if not all(isinstance(tag, str) for tag in row["ner_tags"]):
                own["tag_names"] = names["tag_names"]
    except (LookupError, TypeError) as error:
        raise ScoringError(f"it is no whole row of the bio or edu view ({error!r}). Keep all columns") from None
    view = {"view": "edu" if "edus" in row else "bio", "names": own, "has_words": has_words}
    return checked_graph({"id": row.get("id"), **words, **parts}) | view


def _name(label: Any, names: Sequence[str]) -> Any:
    if not isinstance(label := _listed(label), Integral):
        return label
    if int(label) not in range(len(names)):
        raise ScoringError(
            f"the label {label} has no name. Give labels as strings, or rows of a view as gold, and leave out padding"
        )
    return names[int(label)]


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

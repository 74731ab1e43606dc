"""CoNLL as Eger et al. write it: index, token and, in the last column, a label."""

import logging
import re
from bisect import bisect_left
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple, TextIO

import regex

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.base import Extra, Format, Graphs, Record, Records
from claimgraph.formats.labels import as_word, by_source
from claimgraph.model_code.graph import Graph
from claimgraph.terminal import without_terminal_codes
from claimgraph.text import read_text

_LABEL = re.compile(r"O|([BI])-([^:]+)(?::(-?\d{1,9}))?(?::([^:]+))?")
_RELATION_TYPES = {"Support": "supports", "Attack": "attacks"}
_RELATION_LABELS = {kind: label for label, kind in _RELATION_TYPES.items()}
# The tokens hold all but white space, so that the text read back can be scored against the original.
_TOKEN = regex.compile(r"[\w\p{Cf}]+|[^\s\x1c-\x1f]\p{M}*")

logger = logging.getLogger(__name__)


class _Row(NamedTuple):
    line: int
    token: str
    position: str | None  # B, I or None
    type: str | None
    target: str | None  # the index, from 1, of the target's first token
    label: str | None  # a stance or, with a target, a relation type


def read_conll(path: Path) -> Records:
    """Graphs with no id. Each text is its tokens joined by spaces, and `tokens` holds their offsets."""
    lines = enumerate(re.split(r"\r\n?|\n", without_terminal_codes(read_text(path))), 1)
    graphs, strays = [], []
    for filled, block in groupby(lines, lambda numbered: bool(numbered[1].strip())):
        if filled:
            rows = [_row(path, number, line, index) for index, (number, line) in enumerate(block, 1)]
            spans = _spans(rows)
            graphs.append((f"{path}, line {rows[0].line}", _graph(rows, spans)))
            inside = {index for span in spans for index in span}
            strays += [row.line for index, row in enumerate(rows) if row.position and index not in inside]
    if strays:
        logger.warning(
            f"{path}: {len(strays)} I- labels, the first on line {strays[0]}, continue no component of their "
            "type, and count as O. Begin each component with B-."
        )
    return graphs


def write_conll(graphs: Graphs, stream: TextIO) -> Extra:
    warnings = []
    for graph in graphs:
        text = graph.text.replace("\0", "\ufffd")
        cuts = sorted({0, len(text), *(offset for item in graph.components for offset in (item.start, item.end))})
        tokens = [match for start, end in pairwise(cuts) for match in _TOKEN.finditer(text, start, end)]
        labels, losses = _labels(graph, [token.start() for token in tokens])
        for loss in losses if tokens else ["an essay with no words"]:
            warnings.append(f"{graph.id}: CoNLL cannot hold {loss}, so that was left out.")
        rows = zip(tokens, labels, strict=True)
        stream.writelines(f"{index}\t{token[0]}\t{label}\n" for index, (token, label) in enumerate(rows, 1))
        stream.write("\n")
    return Extra(warnings)


def _labels(graph: Graph, starts: list[int]) -> tuple[list[str], list[str]]:
    """Each token's label, and a description of everything that the labels leave out."""
    labels, losses, spans, taken = ["O"] * len(starts), [], {}, 0
    for component in graph.components:
        span = range(bisect_left(starts, component.start), bisect_left(starts, component.end))
        if span.start < taken:
            losses.append(f"component {component.id}, which overlaps another, or its relations")
        else:
            spans[component.id], taken = span, span.stop
    outgoing = by_source(relation for relation in graph.relations if relation.target in spans)
    for number, span in spans.items():
        component, relations = graph.components[number], outgoing[number]
        parts = [component.type, *filter(None, [component.stance])]
        if relations:
            first = relations[0]
            parts[1:] = [str(spans[first.target].start + 1), _RELATION_LABELS.get(first.type, first.type)]
        if len(relations) + bool(component.stance) > 1:
            losses.append(f"what component {number} has besides its first relation")
        for index in span:
            labels[index] = ("B-" if index == span.start else "I-") + ":".join(map(as_word, parts))
    return labels, losses


def _row(path: Path, number: int, line: str, index: int) -> _Row:
    columns = line.split()
    match = _LABEL.fullmatch(columns[-1])
    if len(columns) < 3 or not match:
        raise ClaimgraphError(
            f"{path}, line {number}: expected an index, a token and a label such as O, B-Claim:For or "
            f"B-Premise:12:Support, but found {line.strip()!r}."
        )
    if columns[0] != str(index):
        raise ClaimgraphError(
            f"{path}, line {number}: expected the index {index}, but found {columns[0]!r}. "
            "Count each document's tokens from 1, and put blank lines only between documents."
        )
    return _Row(number, columns[1], *match.groups())


def _spans(rows: list[_Row]) -> list[range]:
    """An I of another type than the token before it continues nothing."""
    import numpy as np  # it would slow the start of every command

    from claimgraph.model_code.processing_tagger import tags_to_spans

    pairs = zip(rows, [None, *(row.type for row in rows)], strict=False)
    tags = [1 if row.position == "B" else 2 * (row.position == "I" and row.type == before) for row, before in pairs]
    return [span for span, _ in tags_to_spans(np.array(tags))]


def _graph(rows: list[_Row], spans: list[range]) -> Record:
    tokens, offset = [], 0
    for row in rows:
        tokens.append({"start": offset, "end": offset + len(row.token)})
        offset += len(row.token) + 1
    starting_at = {span.start + 1: index for index, span in enumerate(spans)}
    components, relations = [], []
    for index, span in enumerate(spans):
        row = rows[span.start]
        start, end = tokens[span[0]]["start"], tokens[span[-1]]["end"]
        stance = None if row.target else row.label
        components.append({"id": index, "type": row.type, "start": start, "end": end, "stance": stance})
        if row.target:
            kind = _RELATION_TYPES.get(row.label or "", row.label or "none")
            relations.append({"source": index, "target": starting_at.get(int(row.target)), "type": kind})
    text = " ".join(row.token for row in rows)
    return {"id": None, "text": text, "tokens": tokens, "components": components, "relations": relations}


CONLL = Format(
    "conll", ".conll", write_conll, loses=("ids", "spacing", "paragraphs", "scores"), readers={".conll": read_conll}
)

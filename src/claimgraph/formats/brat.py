"""brat standoff: NAME.txt holds the text, and NAME.ann the annotations."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.base import Format, Graphs, Record, Records
from claimgraph.formats.labels import Labels, as_word
from claimgraph.formats.records import Conversions, as_one_span, in_text_order, offset_conversions
from claimgraph.ids import named
from claimgraph.model_code.graph import Graph
from claimgraph.terminal import without_terminal_codes
from claimgraph.text import read_text

_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)[\t ](.*)")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+) (\S+)(?: (\S+))?\s*")
_RELATION = re.compile(r"R\S*\s+(\S+) Arg1:(\S+) Arg2:(\S+)\s*")
_NOTES_EVENTS_AND_NORMALISATIONS = re.compile(r"(#\S*|[EN]\d+|\*)\s")
_FRAGMENT = re.compile(r"\S(?:[^\t-\r\x1c-\x1f\x85\u2028\u2029]*\S)?")  # no tab or line break
_NOT_TEXT = re.compile(r"\x00|\A\ufeff")


def text_file(annotations: Path) -> Path:
    """NAME.txt, with its suffix in any letter case."""
    paths = [annotations.with_suffix("".join(letters)) for letters in product(".", "tT", "xX", "tT")]
    return next(filter(Path.exists, paths), paths[0])


def read_brat(path: Path) -> Records:
    text_path = text_file(path)
    if not text_path.exists():
        raise ClaimgraphError(f"{path} has no text. Put {text_path.name} beside it.")
    return [(str(path), parse_brat(read_text(text_path), read_text(path), path).to_dict())]


def parse_brat(text: str, annotations: str, path: Path) -> Graph:
    """`path` names the annotations in errors, and its stem is the graph's id."""
    spans: dict[str, Record] = {}
    relations: list[Record] = []
    annotations, conversions = without_terminal_codes(annotations), offset_conversions(text)
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", annotations), 1) if line.strip()]
    # Spans first, since other lines may name a span that stands below them.
    for number, line in sorted(lines, key=lambda numbered: not numbered[1].startswith("T")):
        try:
            if match := _SPAN.fullmatch(line):
                if match[1] in spans:
                    raise ValueError(f"{match[1]} is defined twice. Give each span its own id.")
                pieces = _locate(text, match[3], match[4], conversions)
                place = as_one_span(pieces, text, f"{path}, line {number}: {match[1]}")
                spans[match[1]] = {"id": match[1], "type": match[2], **place}
            elif match := _ATTRIBUTE.fullmatch(line):
                if match[1] == "Stance":
                    spans[match[2]]["stance"] = match[3]
            elif match := _RELATION.fullmatch(line):
                relations.append({"source": spans[match[2]]["id"], "target": spans[match[3]]["id"], "type": match[1]})
            elif not _NOTES_EVENTS_AND_NORMALISATIONS.match(line):
                raise ValueError("this is no brat annotation. A span looks like: T1<tab>Claim 0 8<tab>its text")
        except (KeyError, ValueError) as error:
            missing = f"there is no span {error.args[0]}. Add it, or remove this line."
            raise ClaimgraphError(f"{path}, line {number}: {missing if type(error) is KeyError else error}") from None
    return in_text_order(path.stem, text, spans.values(), relations)


def _locate(text: str, offsets: str, quote: str, conversions: Conversions) -> list[tuple[int, int]]:
    written = sorted((int(part.split()[0]), int(part.split()[1])) for part in offsets.split(";"))
    for convert in conversions:
        fragments = [(convert(start), convert(end)) for start, end in written]
        found = without_terminal_codes(" ".join(text[start:end] for start, end in fragments))
        if found.split() == quote.split() and all(start <= end <= len(text) for start, end in fragments):
            return fragments
    found = " ".join(text[start:end] for start, end in written)
    raise ValueError(f"the text at {offsets} is {found!r}, not {quote!r}. Was the text edited afterwards?")


def brat_files(graphs: Graphs) -> Iterator[tuple[str, str]]:
    """The names and contents of a collection's files, with the configuration that lets brat edit them."""
    labels = Labels()
    for name, graph in named(graphs):
        labels.add(graph)
        text = _NOT_TEXT.sub("\ufffd", graph.text)
        yield f"{name}.txt", text
        yield f"{name}.ann", "".join(f"{line}\n" for line in _lines(graph, text))
    yield "annotation.conf", "".join(f"{line}\n" for line in _configuration(labels))


def _lines(graph: Graph, text: str) -> Iterator[str]:
    for component in graph.components:
        number = component.id + 1
        fragments = list(_FRAGMENT.finditer(text, component.start, component.end))
        offsets = ";".join(f"{match.start()} {match.end()}" for match in fragments)
        yield f"T{number}\t{as_word(component.type)} {offsets}\t{' '.join(match[0] for match in fragments)}"
        if component.stance:
            yield f"A{number}\tStance T{number} {as_word(component.stance)}"
    for number, relation in enumerate(graph.relations, 1):
        yield f"R{number}\t{as_word(relation.type)} Arg1:T{relation.source + 1} Arg2:T{relation.target + 1}"


def _configuration(labels: Labels) -> Iterator[str]:
    yield from ["[entities]", *dict.fromkeys(as_word(kind) for kind, _ in labels.components), "", "[relations]"]
    yield from (f"{as_word(name)}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in labels.relations)
    yield from ["", "[events]", "", "[attributes]"]
    if with_stance := [(as_word(kind), as_word(stance)) for kind, stance in labels.components if stance]:
        kinds, stances = ("|".join(dict.fromkeys(column)) for column in zip(*with_stance, strict=True))
        yield f"Stance\tArg:{kinds}, Value:{stances}"


BRAT = Format("brat", None, files=brat_files, loses=("scores",), readers={".ann": read_brat})

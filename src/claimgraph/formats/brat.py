"""brat standoff: NAME.txt holds the text, and NAME.ann the annotations."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from claimgraph.errors import ClaimgraphError
from claimgraph.formats.text import read_text
from claimgraph.model_code.graph import Component, Graph, Relation

_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)[\t ](.*)")
_ATTRIBUTE = re.compile(r"[AM]\S*\s+(\S+) (\S+)(?: (\S+))?\s*")
_RELATION = re.compile(r"R\S*\s+(\S+) Arg1:(\S+) Arg2:(\S+)\s*")
_NOTES_EVENTS_AND_NORMALISATIONS = re.compile(r"(#\S*|[EN]\d+|\*)\s")


def read_brat(path: Path) -> list[dict[str, Any]]:
    text_path = path.with_suffix(".txt")
    if not text_path.exists():
        raise ClaimgraphError(f"{path} has no text. Put {text_path.name} beside it.")
    return [parse_brat(read_text(text_path), read_text(path), path).to_dict()]


def parse_brat(text: str, annotations: str, path: Path) -> Graph:
    """`path` names the annotations in errors, and its stem is the graph's id."""
    reader = _Reader(text)
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", annotations), 1) if line.strip()]
    # Spans first, since other lines may name a span that stands below them.
    for number, line in sorted(lines, key=lambda numbered: not numbered[1].startswith("T")):
        try:
            reader.read(line)
        except ValueError as error:
            raise ClaimgraphError(f"{path}, line {number}: {error}") from None
    return reader.graph(path.stem)


@dataclass
class _Reader:
    text: str
    spans: dict[str, tuple[int, int, str]] = field(default_factory=dict)
    stances: dict[str, str] = field(default_factory=dict)
    relations: list[tuple[str, str, str]] = field(default_factory=list)

    def read(self, line: str) -> None:
        if match := _SPAN.fullmatch(line):
            if match[1] in self.spans:
                raise ValueError(f"{match[1]} is defined twice. Give each span its own id.")
            self.spans[match[1]] = (*self._locate(match[3], match[4]), match[2])
        elif match := _ATTRIBUTE.fullmatch(line):
            if match[1] == "Stance":
                self.stances[self._known(match[2])] = match[3]
        elif match := _RELATION.fullmatch(line):
            self.relations.append((self._known(match[2]), self._known(match[3]), match[1]))
        elif not _NOTES_EVENTS_AND_NORMALISATIONS.match(line):
            raise ValueError("this is no brat annotation. A span looks like: T1<tab>Claim 0 8<tab>its text")

    def graph(self, name: str) -> Graph:
        in_order = sorted(self.spans.items(), key=lambda item: item[1])
        ids = {key: index for index, (key, _) in enumerate(in_order)}
        components = tuple(
            Component(
                id=ids[key],
                type=kind,
                start=start,
                end=end,
                text=self.text[start:end],
                stance=self.stances.get(key),
            )
            for key, (start, end, kind) in in_order
        )
        links = sorted((ids[source], ids[target], kind) for source, target, kind in self.relations)
        relations = tuple(Relation(source=source, target=target, type=kind) for source, target, kind in links)
        return Graph(id=name, text=self.text, components=components, relations=relations)

    def _known(self, key: str) -> str:
        if key not in self.spans:
            raise ValueError(f"there is no span {key}. Add it, or remove this line.")
        return key

    def _locate(self, offsets: str, quote: str) -> tuple[int, int]:
        """A discontinuous span reaches from its first fragment to its last."""
        written = sorted((int(part.split()[0]), int(part.split()[1])) for part in offsets.split(";"))
        # The last reading is that of a tool that counted a byte order mark as a character.
        for reading in (lambda offset: offset, self._with_crlf_as_one, lambda offset: max(0, offset - 1)):
            fragments = [(reading(start), reading(end)) for start, end in written]
            found = " ".join(self.text[start:end] for start, end in fragments)
            if found.split() == quote.split() and fragments[-1][1] <= len(self.text):
                return fragments[0][0], fragments[-1][1]
        found = " ".join(self.text[start:end] for start, end in written)
        raise ValueError(f"the text at {offsets} is {found!r}, not {quote!r}. Was the text edited afterwards?")

    def _with_crlf_as_one(self, offset: int) -> int:
        """Some tools count CRLF as one character."""
        for match in re.finditer("\r\n", self.text):
            offset += match.start() < offset
        return offset

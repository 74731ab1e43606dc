"""What the builder needs to know of a corpus: its folder or zip, its gold graphs, their rows and their scheme."""

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.evaluate_metric.checking import ScoringError, checked_graph
from claimgraph.files import visible_files
from claimgraph.formats.corpus_yaml import checked_roles
from claimgraph.formats.records import renumbered
from claimgraph.model_code.elements import SCHOOL_ELEMENTS
from claimgraph.model_code.graph import Component, Element, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.scheme import ESSAY_SCHEME, Scheme, misplaced_elements


class Essay(NamedTuple):
    graph: Graph
    prompt: str | None = None


@dataclass(frozen=True)
class Corpus:
    """`locate` turns the user's data folder, if any, into the file or folder that `read` turns into splits.

    With no `scheme`, the labels and links come from the data.
    """

    name: str
    locate: Callable[[Path | None], Path]
    read: Callable[[Path], dict[str, list[Essay]]]
    credit: str
    terms: str
    scheme: Scheme | None = None
    homepage: str = ""


def folder_with(marker: str, name: str, homepage: str) -> Callable[[Path | None], Path]:
    """A `locate` for a corpus that the user unpacks: the data folder, or its subfolder `name`, that has `marker`."""

    def locate(data_dir: Path | None) -> Path:
        for folder in [data_dir / name, data_dir] if data_dir else []:
            if (folder / marker).exists():
                return folder
        cause = f"{data_dir} holds neither {marker} nor {name}/{marker}" if data_dir else f"{name} needs its files"
        raise ClaimgraphError(
            f"{cause}. Get the corpus from {homepage}, and pass its folder as --data-dir (data_dir= in Python), "
            f"or put it in CLAIMGRAPH_DATA as {name}/."
        )

    return locate


def running_text(name: str, units: Iterable[tuple[str, str]]) -> Graph:
    """One block of text, from its components as (text, type) pairs."""
    text, components = "", []
    for index, (piece, type_) in enumerate(units):
        piece = " ".join(piece.split())
        text += " " * bool(text) + piece
        components.append(Component(id=index, type=type_, start=len(text) - len(piece), end=len(text), text=piece))
    return Graph(id=name, text=text, components=tuple(components))


def gold_graph(record: dict[str, Any], place: str) -> Graph:
    """A gold graph with its components numbered in text order. `place` names it in errors.

    Relations keep their order, since a forest learns the first from each component.
    """
    try:
        graph = Graph.from_dict({**checked_graph(record), "roles": record.get("roles")})
        graph = replace(graph, elements=tuple(sorted(graph.elements, key=lambda element: element.start)))
        problem = next(_problems(graph), None)
    except ScoringError as error:
        problem = str(error)
    except (KeyError, TypeError):
        problem = "it lacks its text, or a span lacks its offsets"
    if problem:
        raise ClaimgraphError(f"{place}: {problem}. Mend the annotation.")
    return renumbered(replace(graph, relations=tuple(dict.fromkeys(graph.relations))))


def _problems(graph: Graph) -> Iterator[str]:
    """What training needs of a graph, beyond the shape that scoring does."""
    ids = {component.id for component in graph.components}
    if graph.text is None:
        yield "it lacks its text"
    for component in graph.components:
        if not component.text or graph.text[component.start : component.end] != component.text:
            yield f"component {component.id} is empty, or does not quote the text at its offsets"
    for relation in graph.relations:
        if len({relation.source, relation.target} & ids) < 2:
            yield f"the relation from {relation.source} to {relation.target} does not join two components"
    if not all(item.type for items in (graph.components, graph.relations, graph.elements) for item in items):
        yield "a type is empty"
    yield from misplaced_elements(graph)


def document_row(essay: Essay) -> dict[str, Any]:
    graph = essay.graph
    document = Document.from_text(graph.text)
    return {
        "id": graph.id,
        "text": graph.text,
        "title": document.title_text,
        "prompt": essay.prompt,
        "paragraphs": document.paragraph_offsets(),
        "length": len(document.words),
        "components": [_without_score(component) for component in graph.components],
        "relations": [_without_score(relation) for relation in graph.relations],
        **({"elements": [_without_score(element) for element in graph.elements]} if graph.elements else {}),
    }


def _without_score(item: Any) -> dict[str, Any]:
    """An element's target goes too: it follows from its place."""
    left_out = ("score", "target") if isinstance(item, Element) else ("score",)
    return {name: value for name, value in vars(item).items() if name not in left_out}


def infer_scheme(graphs: Sequence[Graph]) -> Scheme:
    """The labels, links and roles in the graphs. It is a forest unless a component has two links or is in a cycle."""
    components = [component for graph in graphs for component in graph.components]
    links = [(g.components[r.source].type, g.components[r.target].type) for g in graphs for r in g.relations]
    types = _ordered((component.type for component in components), ESSAY_SCHEME.component_types)
    totals, linked = Counter(component.type for component in components), Counter(source for source, _ in links)
    found = Scheme(
        component_types=types,
        stances=_ordered((c.stance for c in components if c.stance), ESSAY_SCHEME.stances),
        stance_types=_ordered((c.type for c in components if c.stance), types),
        relation_types=_ordered((r.type for graph in graphs for r in graph.relations), ESSAY_SCHEME.relation_types),
        links={name: _ordered((b for a, b in links if a == name), types) for name in types if linked[name]},
        optional_links=[name for name in types if 0 < linked[name] < totals[name]],
        across_paragraphs=any(map(_crosses_paragraphs, graphs)),
        element_types=_ordered((element.type for graph in graphs for element in graph.elements), SCHOOL_ELEMENTS),
        roles=_declared_roles(graphs),
    )
    if any(any(replace(found, optional_links=types).forest_problems(graph)) for graph in graphs):
        return replace(found, structure="graph", optional_links=list(found.links))
    if _is_for_essays(found):
        return replace(
            found, stances=ESSAY_SCHEME.stances, relation_types=ESSAY_SCHEME.relation_types, links=ESSAY_SCHEME.links
        )
    return found


def _declared_roles(graphs: Sequence[Graph]) -> dict[str, Any]:
    """All that the graphs declare. Raises ClaimgraphError where one contradicts an earlier one."""
    roles: dict[str, Any] = {}
    for graph in graphs:
        for role, value in (graph.roles or {}).items():
            if isinstance(value, list):
                roles[role] = [*dict.fromkeys([*roles.get(role, []), *value])]
            elif roles.setdefault(role, value) != value:
                raise ClaimgraphError(
                    f"the essay {graph.id} declares {value!r} as the {role}, and an earlier one {roles[role]!r}. "
                    "Give all essays the same roles."
                )
        checked_roles(roles, f"the essay {graph.id}, with those before it")
    return roles


def _is_for_essays(scheme: Scheme) -> bool:
    """Whether it is the essay scheme, perhaps without a rare label or link that a small corpus lacks."""
    return (
        (scheme.component_types, scheme.stance_types) == (ESSAY_SCHEME.component_types, ESSAY_SCHEME.stance_types)
        and (list(scheme.links), scheme.optional_links) == (list(ESSAY_SCHEME.links), [])
        and all(ESSAY_SCHEME.may_link(source, name) for source, names in scheme.links.items() for name in names)
        and {*scheme.stances, *scheme.relation_types} <= {*ESSAY_SCHEME.stances, *ESSAY_SCHEME.relation_types}
    )


def _ordered(labels: Iterable[str], first: list[str]) -> list[str]:
    found = set(labels)
    return [label for label in first if label in found] + sorted(found - set(first))


def _crosses_paragraphs(graph: Graph) -> bool:
    if not graph.relations:
        return False
    document = Document.from_text(graph.text)
    places = [document.paragraph_of(document.touched(c.start, c.end).start) for c in graph.components]
    return any(0 <= places[r.source] != places[r.target] >= 0 for r in graph.relations)


class Archive:
    """`marker` is a file that the unpacked folder has, and `inner` a zip inside the zip."""

    def __init__(self, corpus: str, file: str, marker: str, homepage: str, inner: str = "") -> None:
        self._corpus, self._file, self._marker, self._inner = corpus, file, marker, inner
        self.remedy = (
            f"Download {file} in a browser from {homepage}, and pass the zip or its unpacked folder as --data-dir "
            "(data_dir= in Python), or put it in CLAIMGRAPH_DATA."
        )

    def locate(self, data_dir: Path | None) -> Path:
        if data_dir is None:
            raise ClaimgraphError(f"{self._corpus} needs its files. {self.remedy}")
        if data_dir.is_file():
            return data_dir
        for folder in (data_dir / self._corpus, data_dir):
            unpacked = folder / Path(self._file).stem
            for candidate in (unpacked, unpacked / unpacked.name, folder):
                if (candidate / self._marker).is_file():
                    return candidate
            if (folder / self._file).is_file():
                return folder / self._file
        raise ClaimgraphError(f"{data_dir} holds neither {self._file} nor its unpacked files. {self.remedy}")

    def read(self, source: Path) -> dict[str, bytes]:
        """The files by name, without their folders. Asking for one that is missing raises ClaimgraphError."""
        remedy = self.remedy

        class Files(dict[str, bytes]):
            def __missing__(self, name: str) -> bytes:
                raise ClaimgraphError(f"{source} lacks {name}, so it is not the whole corpus. {remedy}")

        try:
            if source.is_dir():  # of two files with one name, the one nearer the top counts
                paths = sorted(visible_files(source), key=lambda path: -len(path.parts))
                files = {path.name: path.read_bytes() for path in paths}
            else:
                files = _unzip(source.read_bytes())
            return Files(_unzip(files[self._inner]) | files if self._inner and self._inner in files else files)
        except (zipfile.BadZipFile, zlib.error) as error:
            raise ClaimgraphError(f"{source} is damaged or no zip ({first_line(error)}). {remedy}") from None


def _unzip(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {Path(name).name: archive.read(name) for name in archive.namelist()}

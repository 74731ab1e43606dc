"""The argumentative microtexts (Peldszus and Stede, 2015), and their EDUs (Stede et al., 2016)."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from claimgraph.dataset_script.corpus import Corpus, CorpusEssay, running_text
from claimgraph.dataset_script.places import folder_with
from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.graph import Relation
from claimgraph.model_code.processing_tagger import EDU_SCHEME

_HOMEPAGE = "https://github.com/peldszus/arg-microtexts"
_MULTILAYER_HOMEPAGE = "https://github.com/peldszus/arg-microtexts-multilayer"
_TERMS = "CC BY-NC-SA 4.0"

_RELATIONS = {"sup": "supports", "exa": "supports", "add": "supports", "reb": "attacks", "und": "attacks"}


def _read_trees(folder: Path) -> dict[str, list[CorpusEssay]]:
    return {"train": [_tree(path) for path in sorted((folder / "corpus" / "en").glob("[!.]*.xml"))]}


def _tree(path: Path) -> CorpusEssay:
    """The root is the Claim, and all else a Premise. An edge that points at an edge goes to that edge's source."""
    root = _xml(path)
    edges = [edge.attrib for edge in root.iter("edge")]
    try:
        links = {edge["id"]: edge for edge in edges if edge["type"] != "seg"}
        unit_of = {edge["src"]: edge["trg"] for edge in edges if edge["type"] == "seg"}
        texts = {unit_of[edu.attrib["id"]]: edu.text or "" for edu in root.iter("edu")}
        sources = {edge["src"] for edge in links.values()}
        ids = {unit: index for index, unit in enumerate(texts)}
        ids |= {name: ids[edge["src"]] for name, edge in links.items()}
        relations = sorted((ids[edge["src"]], ids[edge["trg"]], _RELATIONS[edge["type"]]) for edge in links.values())
    except KeyError as error:
        raise ClaimgraphError(f"{path} is no argument graph: it lacks {error}. Get the corpus again.") from None
    graph = running_text(path.stem, [(text, "Premise" if unit in sources else "Claim") for unit, text in texts.items()])
    graph = replace(graph, relations=tuple(Relation(source=a, target=b, type=name) for a, b, name in relations))
    return CorpusEssay(graph, root.get("topic_id", "").replace("_", " ") or None)


def _read_edus(folder: Path) -> dict[str, list[CorpusEssay]]:
    essays = []
    for path in sorted((folder / "corpus" / "arg").glob("[!.]*.xml")):
        essays.append(CorpusEssay(running_text(path.stem, [(edu.text or "", "EDU") for edu in _xml(path).iter("edu")])))
    return {"test": essays}


def _xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise ClaimgraphError(f"{path} is not valid XML ({error}). Get the corpus again.") from None


MICROTEXTS = Corpus(
    name="microtexts",
    locate=folder_with("corpus/en", "microtexts", _HOMEPAGE),
    read=_read_trees,
    credit="The argumentative microtexts, by Andreas Peldszus and Manfred Stede (2015)",
    terms=_TERMS,
    homepage=_HOMEPAGE,
)
MICROTEXTS_MULTILAYER = Corpus(
    name="microtexts-multilayer",
    locate=folder_with("corpus/arg", "microtexts-multilayer", _MULTILAYER_HOMEPAGE),
    read=_read_edus,
    scheme=EDU_SCHEME,
    credit="The multilayer microtexts, by Manfred Stede et al. (2016)",
    terms=_TERMS,
    homepage=_MULTILAYER_HOMEPAGE,
)

"""The argumentative microtexts (Peldszus and Stede, 2015), and their EDUs (Stede et al., 2016)."""

from pathlib import Path
from xml.etree import ElementTree

from claimgraph.dataset_script.corpus import Corpus, Essay, folder_with, running_text
from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.segmenting import EDU_SCHEME

_MULTILAYER_HOMEPAGE = "https://github.com/peldszus/arg-microtexts-multilayer"
_TERMS = "CC BY-NC-SA 4.0"


def _read_edus(folder: Path) -> dict[str, list[Essay]]:
    essays = []
    for path in sorted((folder / "corpus" / "arg").glob("[!.]*.xml")):
        essays.append(Essay(running_text(path.stem, [(edu.text or "", "EDU") for edu in _xml(path).iter("edu")])))
    return {"test": essays}


def _xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise ClaimgraphError(f"{path} is not valid XML ({error}). Get the corpus again.") from None


MICROTEXTS_MULTILAYER = Corpus(
    name="microtexts-multilayer",
    locate=folder_with("corpus/arg", "microtexts-multilayer", _MULTILAYER_HOMEPAGE),
    read=_read_edus,
    scheme=EDU_SCHEME,
    credit="The multilayer microtexts, by Manfred Stede et al. (2016)",
    terms=_TERMS,
    homepage=_MULTILAYER_HOMEPAGE,
)

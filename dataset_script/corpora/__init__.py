"""Find a corpus by name, path or Hub id. A new corpus is one file and one entry in `CORPORA`."""

from pathlib import Path

from claimgraph.checkpoints.folders import is_hub_id
from claimgraph.dataset_script.corpora.aaec import AAEC
from claimgraph.dataset_script.corpora.abstrct import ABSTRCT
from claimgraph.dataset_script.corpora.cdcp import CDCP
from claimgraph.dataset_script.corpora.gum import GUM
from claimgraph.dataset_script.corpora.microtexts import MICROTEXTS, MICROTEXTS_MULTILAYER
from claimgraph.dataset_script.corpora.own import hub_corpus, own_corpus
from claimgraph.dataset_script.corpora.persuade import PERSUADE, PERSUADE_SAMPLE
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.errors import UsageError

CORPORA = {
    corpus.name: corpus
    for corpus in [AAEC, ABSTRCT, CDCP, GUM, MICROTEXTS, MICROTEXTS_MULTILAYER, PERSUADE, PERSUADE_SAMPLE]
}


def get_corpus(name: str) -> Corpus:
    if name in CORPORA:
        return CORPORA[name]
    if Path(name).expanduser().exists():
        return own_corpus(Path(name).expanduser())
    if is_hub_id(name):
        return hub_corpus(name)
    raise UsageError(
        f"there is no corpus {name!r}. Give one of {', '.join(CORPORA)}, a file or folder of annotations, "
        "or a data set's Hub id."
    )

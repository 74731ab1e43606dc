"""Find a corpus by name, path or Hub id. A new corpus is one file and one line here."""

from pathlib import Path
from pkgutil import resolve_name

from claimgraph.checkpoints.folders import is_hub_id
from claimgraph.dataset_script.corpora.own import hub_corpus, own_corpus
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.errors import UsageError

_PLACES = [
    "aaec:AAEC",
    "abstrct:ABSTRCT",
    "cdcp:CDCP",
    "gum:GUM",
    "microtexts:MICROTEXTS",
    "microtexts:MICROTEXTS_MULTILAYER",
    "persuade:PERSUADE",
    "persuade:PERSUADE_SAMPLE",
]
CORPORA = {corpus.name: corpus for corpus in (resolve_name(f"{__name__}.{place}") for place in _PLACES)}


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

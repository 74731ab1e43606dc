"""AbstRCT: abstracts of clinical trials (Mayer, Cabrio and Villata, 2020)."""

from pathlib import Path

from claimgraph.dataset_script.corpus import Corpus, CorpusEssay, gold_graph
from claimgraph.dataset_script.places import folder_with
from claimgraph.formats.reading import read_entries

HOMEPAGE = "https://gitlab.com/tomaye/abstrct"
_SPLITS = {
    "train": "train/neoplasm_train",
    "validation": "dev/neoplasm_dev",
    "test": "test/neoplasm_test",
    "glaucoma_test": "test/glaucoma_test",
    "mixed_test": "test/mixed_test",
}


def _read(folder: Path) -> dict[str, list[CorpusEssay]]:
    folders = {split: folder / "AbstRCT_corpus" / "data" / name for split, name in _SPLITS.items()}
    return {
        split: [CorpusEssay(gold_graph(entry.record, entry.place)) for entry in read_entries(path)]
        for split, path in folders.items()
    }


ABSTRCT = Corpus(
    name="abstrct",
    locate=folder_with("AbstRCT_corpus", "abstrct", HOMEPAGE),
    read=_read,
    credit="AbstRCT, by Tobias Mayer, Elena Cabrio and Serena Villata (2020)",
    terms="CC BY-NC-SA 4.0",
    homepage=HOMEPAGE,
)

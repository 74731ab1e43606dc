"""The user's own corpus: annotation files, or a `datasets` folder or id in the `document` shape."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from claimgraph.dataset_script.corpus import Corpus, Essay, gold_graph
from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.files import visible_files
from claimgraph.formats.corpus_yaml import SPLITS, About, read_about
from claimgraph.formats.reading import read_entries, with_roles

_Record = tuple[str, dict[str, Any]]  # where it stands, for errors, and the graph


def own_corpus(path: Path, name: str | None = None) -> Corpus:
    about = read_about(path)
    return Corpus(name or path.resolve().stem, lambda data_dir: path, partial(_read, about), about.credit, about.terms)


def hub_corpus(repo_id: str) -> Corpus:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(repo_id, repo_type="dataset", ignore_patterns=["*.py"])
    except Exception as error:  # the client raises its HTTP library's errors too
        raise ClaimgraphError(
            f"{repo_id} is no file or folder, and could not be fetched from the Hub: {first_line(error)}. "
            "Check the name of the corpus."
        ) from None
    return own_corpus(Path(folder), repo_id)


def _read(about: About, path: Path) -> dict[str, list[Essay]]:
    files = visible_files(path) if path.is_dir() else [path]
    is_data_set = any(file.suffix in (".parquet", ".arrow") for file in files)
    splits = {
        split: [_essay(*record, f"{split}-{number}", about) for number, record in enumerate(records, 1)]
        for split, records in (_data_set_records(path) if is_data_set else _file_records(path)).items()
    }
    uses = Counter(essay.graph.id for essays in splits.values() for essay in essays)
    if twice := [name for name, count in uses.items() if count > 1]:
        raise ClaimgraphError(f"{path} holds two essays with the id {twice[0]}. Rename one of them.")
    return splits


def _file_records(path: Path) -> dict[str, list[_Record]]:
    """Subfolders or files may be named after splits. If none is, everything is the training split."""
    entries = read_entries(path)
    names = {e.file: SPLITS.get(Path(e.file.relative_to(path).parts[0]).stem) for e in entries if e.file != path}
    if any(names.values()) and (stray := [file for file, name in names.items() if not name]):
        raise ClaimgraphError(f"{stray[0]} is in no split. Move it into train, validation or test, or out of {path}.")
    splits: dict[str, list[_Record]] = {split: [] for split in SPLITS.values()}
    for entry in entries:
        splits[names.get(entry.file) or "train"].append((entry.place, entry.record))
    return splits


def _data_set_records(path: Path) -> dict[str, list[_Record]]:
    import datasets  # slow, and `score` needs only this module's names

    try:
        if path.is_file():
            splits = datasets.Dataset.from_parquet(str(path))
        elif (path / "dataset_dict.json").exists() or (path / "state.json").exists():
            splits = datasets.load_from_disk(str(path))
        else:
            view = "document" if "document" in datasets.get_dataset_config_names(str(path)) else None
            splits = datasets.load_dataset(str(path), view, download_mode="force_redownload")
    except Exception as error:  # datasets and pyarrow have many
        raise ClaimgraphError(f"{path} is no readable data set: {first_line(error)}. Export it again.") from None
    return {
        SPLITS.get(name, name): [(f"{path}, {name} row {number}", row) for number, row in enumerate(rows, 1)]
        for name, rows in (splits if isinstance(splits, dict) else {"train": splits}).items()
    }


def _essay(place: str, record: dict[str, Any], default_id: str, about: About) -> Essay:
    name = default_id if record.get("id") in (None, "") else str(record["id"])
    return Essay(gold_graph(with_roles({**record, "id": name}, about.roles, place), place), record.get("prompt"))

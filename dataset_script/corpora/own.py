"""The user's own corpus: annotation files, or a `datasets` folder or id in the `document` shape."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from claimgraph.dataset_script.corpora.aaec import AAEC, is_from_aaec
from claimgraph.dataset_script.corpus import Corpus, CorpusEssay, gold_graph
from claimgraph.errors import ClaimgraphError, first_line, reading
from claimgraph.evaluate_metric.checking import ScoringError
from claimgraph.evaluate_metric.views import as_graph, default_tags, is_view, with_names
from claimgraph.files import visible_files
from claimgraph.formats.corpus_yaml import SPLITS, About, read_about
from claimgraph.formats.reading import read_entries, with_roles

_Record = tuple[str, dict[str, Any]]  # where it stands, for errors, and the graph
_VIEW = "document"  # the one that holds whole essays, and its folder in an export
logger = logging.getLogger(__name__)


def own_corpus(path: Path, name: str | None = None) -> Corpus:
    about = read_about(path)
    essays = _read(about, path)
    return _corpus(name or path.resolve().stem, path, essays, [about, *_saved_terms(path)])


def _saved_terms(path: Path) -> Iterator[About]:
    """The credit and terms of the export that this is part of, and those that `save_to_disk` kept with each split."""
    if (folder := (path if path.is_dir() else path.parent).resolve()).name == _VIEW:
        yield read_about(folder.parent)
    for file in sorted([*path.glob("dataset_info.json"), *path.glob("*/dataset_info.json")]):
        with reading(file, "JSON"):
            info = json.loads(file.read_bytes())
        yield _stated(info.get("description"), info.get("license"))


def _stated(credit: str | None, terms: str | None) -> About:
    return About(credit or About().credit, terms) if terms else About()


def _corpus(name: str, path: Path, splits: dict[str, list[CorpusEssay]], stated: list[About]) -> Corpus:
    """It has all the terms that are stated for it, and AAEC's if it holds any of that text."""
    if any(is_from_aaec(essay.graph.text) for essays in splits.values() for essay in essays):
        stated = [*stated, About(AAEC.credit, AAEC.terms)]
    credit = _joined([about.credit for about in stated], About().credit)
    terms = _joined([about.terms for about in stated], About().terms)
    return Corpus(name, lambda data_dir: path, lambda source: dict(splits), credit, terms)


def _joined(statements: list[str], default: str) -> str:
    joined = ""
    for statement in statements:
        if statement != default and statement not in joined:
            joined += "; " * bool(joined) + statement
    return joined or default


def hub_corpus(repo_id: str) -> Corpus:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(repo_id, repo_type="dataset", ignore_patterns=["*.py"])
    except Exception as error:  # the client raises its HTTP library's errors too
        raise ClaimgraphError(
            f"there is no file or folder {Path(repo_id).absolute()}, and no data set {repo_id} could be fetched "
            f"from the Hub: {first_line(error)}. Check the corpus's path or name."
        ) from None
    return own_corpus(Path(folder), repo_id)


def corpus_in_memory(splits: Any) -> Corpus:
    """From a `DatasetDict` in any view, or one `Dataset`. The credit and terms are those of its `info`."""
    splits = splits if isinstance(splits, dict) else {"train": splits}
    stated = [_stated(rows.info.description, rows.info.license) for rows in splits.values() if hasattr(rows, "license")]
    place = "the corpus in memory"
    records = _split_records(place, {name: _whole_essays(rows, place) for name, rows in splits.items()})
    essays = {name: own for name, own in _essays(records, About(), place).items() if own}
    return _corpus("in-memory", Path(), essays, stated)


def _whole_essays(rows: Iterable[Any], place: str) -> list[Any]:
    """Rows of the `document` view. Those of another view that share an `essay_id` become an essay's paragraphs."""
    try:
        rows = with_names(rows)
        if not all(isinstance(row, dict) for row in rows):
            raise ScoringError("a split holds something other than rows")
        if not any(map(is_view, rows)):
            return rows
        essays: dict[Any, dict[str, Any]] = defaultdict(lambda: {"text": "", "components": [], "relations": []})
        tags = default_tags(rows)
        for number, row in enumerate(rows):
            essay = essays[row.get("essay_id", number)]
            essay |= {"id": row.get("essay_id"), "prompt": row.get("prompt")}
            _add_paragraph(essay, as_graph(row, tags=tags), f"{number}-")
    except ScoringError as error:
        raise ClaimgraphError(f"{place}: {error}. Give a DatasetDict, as load_corpus does.") from None
    return list(essays.values())


def _add_paragraph(essay: dict[str, Any], graph: dict[str, Any], prefix: str) -> None:
    before = len(essay["text"])
    essay["text"] += graph["text"] + "\n\n"
    for item in graph["components"]:
        moved = {"id": prefix + item["id"], "start": before + item["start"], "end": before + item["end"]}
        essay["components"].append(item | moved | {"text": graph["text"][item["start"] : item["end"]]})
    essay["relations"] += [own | {end: prefix + own[end] for end in ("source", "target")} for own in graph["relations"]]


def _read(about: About, path: Path) -> dict[str, list[CorpusEssay]]:
    files = visible_files(path) if path.is_dir() else [path]
    is_data_set = any(file.suffix.lower() in (".parquet", ".arrow") for file in files)
    return _essays(_data_set_records(path) if is_data_set else _file_records(path), about, path)


def _essays(by_split: dict[str, list[_Record]], about: About, path: Path | str) -> dict[str, list[CorpusEssay]]:
    splits = {
        split: [_essay(*record, f"{split}-{number}", about) for number, record in enumerate(records, 1)]
        for split, records in by_split.items()
    }
    uses = Counter(essay.graph.id for essays in splits.values() for essay in essays)
    if twice := [name for name, count in uses.items() if count > 1]:
        raise ClaimgraphError(f"{path} holds two essays with the id {twice[0]}. Rename one of them.")
    return splits


def _file_records(path: Path) -> dict[str, list[_Record]]:
    """Subfolders or files may be named after splits. If none is, everything is the training split."""
    entries = read_entries(path)
    # The demo saves a note with the model's own marks, which nobody has checked.
    checked = [own for own in entries if own.record.get("teacher_notes") is None or own.record.get("corrected")]
    if len(checked) < len(entries):
        logger.warning(f"{path}: essays with notes and no corrections are left out: {len(entries) - len(checked)}.")
    entries = checked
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
            view = _VIEW if _VIEW in datasets.get_dataset_config_names(str(path)) else None
            splits = datasets.load_dataset(str(path), view, download_mode="force_redownload")
    except Exception as error:  # datasets and pyarrow have many
        raise ClaimgraphError(f"{path} is no readable data set: {first_line(error)}. Export it again.") from None
    splits = splits.with_format(None)  # `save_to_disk` keeps a format such as torch
    splits = splits if isinstance(splits, dict) else {"train": splits}
    if any(is_view(rows.features) for rows in splits.values()):
        raise ClaimgraphError(f"{path} holds the bio or edu view, and so no whole essays. Save the {_VIEW} view.")
    return _split_records(path, splits)


def _split_records(path: Path | str, splits: dict[str, Any]) -> dict[str, list[_Record]]:
    return {
        SPLITS.get(name, name): [(f"{path}, {name} row {number}", row) for number, row in enumerate(rows, 1)]
        for name, rows in splits.items()
    }


def _essay(place: str, record: dict[str, Any], default_id: str, about: About) -> CorpusEssay:
    name = default_id if record.get("id") in (None, "") else str(record["id"])
    return CorpusEssay(gold_graph(with_roles({**record, "id": name}, about.roles, place), place), record.get("prompt"))

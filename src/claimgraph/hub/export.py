"""Write a model or a corpus as a folder that the Hugging Face libraries open without claimgraph."""

import logging
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from datasets import DatasetDict, DatasetInfo
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCardData
from pyarrow import parquet

from claimgraph.checkpoints.folders import find_checkpoint, read_config
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.dataset_script.dataset_script import ArgumentCorpus, load_corpus
from claimgraph.dataset_script.views import views_of
from claimgraph.files import new_folder, write_text
from claimgraph.formats.corpus_yaml import ABOUT_FILE
from claimgraph.hub.cards import CARD, LICENSE, card_of, card_text, model_card_files, render, with_source
from claimgraph.hub.pushing import DATASET_FORMAT_VERSION

logger = logging.getLogger(__name__)


def export_model(model: str, out: Path) -> None:
    """Load and save the model, so that transformers writes this release's model code beside it."""
    with new_folder(out) as folder:
        source = find_checkpoint(model)
        from claimgraph.checkpoints.models import load_model, quiet_loading  # slow, so only once the model is found

        with quiet_loading():
            for part in load_model(source):
                part.save_pretrained(folder)
        card = with_source(card_of(source, out.resolve().name), None)
        for name, text in model_card_files(card, read_config(source)).items():
            write_text(folder / name, text)
        for own in source.glob(f"{LICENSE}*"):
            shutil.copyfile(own, folder / own.name)


def export_dataset(name: str, out: Path, data_dir: Path | None, views: Sequence[str], segmenter: str) -> None:
    """Write Parquet files and a card, with a config for each of `views`, or else for every view of the corpus."""
    corpus = get_corpus(name)
    private = "no redistribution" in corpus.terms.lower()
    with new_folder(out) as folder:
        options = {"edu": {"segmenter": segmenter}}
        views = views or views_of(ArgumentCorpus(corpus=name, data_dir=data_dir).scheme)
        loaded = {view: load_corpus(name, view, data_dir=data_dir, **options.get(view, {})) for view in views}
        for view, splits in loaded.items():
            (folder / view).mkdir()
            for split, rows in splits.items():
                # The card declares the features. In the file they would be in a form that datasets 3 cannot read.
                parquet.write_table(rows.data.table.replace_schema_metadata(), folder / view / f"{split}.parquet")
        write_text(folder / ABOUT_FILE, yaml.safe_dump({"credit": corpus.credit, "terms": corpus.terms}))
        write_text(folder / LICENSE, f"{corpus.credit}\nTerms: {corpus.terms}\n")
        body = render("dataset.md", corpus=corpus, views=loaded, segmenter=Path(segmenter).name, private=private)
        write_text(folder / CARD, card_text(_metadata(corpus, loaded, private), body))
    if private:
        logger.warning(f"The terms of {corpus.name} are: {corpus.terms}. Keep {out} private.")


def _metadata(corpus: Corpus, views: dict[str, DatasetDict], private: bool) -> DatasetCardData:
    configs: list[dict[str, Any]] = [
        {"config_name": view, "data_files": [{"split": str(name), "path": f"{view}/{name}.parquet"} for name in splits]}
        for view, splits in views.items()
    ]
    configs[0]["default"] = True
    card = DatasetCardData(
        pretty_name=corpus.name,
        **_license(corpus.terms),
        tags=["argument-mining"],
        configs=configs,
        claimgraph={"format_version": DATASET_FORMAT_VERSION, "corpus": corpus.name, "private_only": private},
    )
    infos = {view: DatasetInfo(features=next(iter(splits.values())).features) for view, splits in views.items()}
    DatasetInfosDict(infos).to_dataset_card_data(card)
    # From there `load_dataset` puts them in each split's `info`, which stays with any part of it.
    stated = {"description": corpus.credit, "license": corpus.terms}
    declared = _with_sequences(card["dataset_info"])
    card["dataset_info"] = [info | stated for info in (declared if isinstance(declared, list) else [declared])]
    return card


def _with_sequences(info: Any) -> Any:
    """Declare each list of plain values as a `sequence`. As a `list`, it would lack `.feature` on datasets 3."""
    if isinstance(info, list):
        return [_with_sequences(item) for item in info]
    if not isinstance(info, dict):
        return info
    return {
        "sequence" if key == "list" and not isinstance(value, list) else key: _with_sequences(value)
        for key, value in info.items()
    }


def _license(terms: str) -> dict[str, Any]:
    """The card's fields for the terms."""
    if re.fullmatch(r"CC BY(-NC)?(-SA)? 4\.0", terms):
        return {"license": terms.lower().replace(" ", "-")}
    other = {"license": "other", "license_name": "corpus-terms", "license_link": LICENSE}
    return {"license": "odbl"} if "ODbL" in terms else other

"""The `datasets` builder, and `load_corpus`, which uses it on any version of datasets.

As a loading script it needs claimgraph installed, and datasets 3.6 is the last version that runs it.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import datasets
from datasets.exceptions import DatasetGenerationError

from claimgraph.cache import digest_of
from claimgraph.dataset_script.corpora import CORPORA, get_corpus
from claimgraph.dataset_script.corpus import Corpus, CorpusEssay, document_row
from claimgraph.dataset_script.fingerprints import fingerprint
from claimgraph.dataset_script.schemes import infer_scheme
from claimgraph.dataset_script.segmentation import Segmentation
from claimgraph.dataset_script.shuffling import add_shuffled
from claimgraph.dataset_script.views import VIEWS, DocumentView, make_view
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.formats.corpus_yaml import about_file
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Scheme


@dataclass
class ViewConfig(datasets.BuilderConfig):
    """The config's name is the view. `load_corpus` describes the options."""

    corpus: str = "aaec"
    labels: int | None = None
    level: str | None = None
    segmenter: Any = None
    shuffling: str = "none"
    shuffling_percent: float = 0
    seed: int = 0


class ArgumentCorpus(datasets.GeneratorBasedBuilder):
    BUILDER_CONFIG_CLASS = ViewConfig
    BUILDER_CONFIGS = [ViewConfig(name=name, version=datasets.Version("1.0.0")) for name in VIEWS]
    DEFAULT_CONFIG_NAME = "document"

    def __init__(self, *args: Any, data_dir: str | os.PathLike | None = None, **kwargs: Any) -> None:
        self._corpus = get_corpus(str(kwargs.get("corpus", ViewConfig.corpus)))
        # datasets gives this module a copy of `os`, whose `environ` is stale after a `map` with several processes.
        data_dir = data_dir or os.getenv("CLAIMGRAPH_DATA")
        self._source = self._corpus.locate(Path(data_dir).expanduser() if data_dir else None)
        # Left alone, the cache would outlive a change to the files or to the code that reads them.
        kwargs["hash"] = fingerprint(self._source) + digest_of([about_file(self._source)])[:8]
        if kwargs.get("config_name") == "edu":
            kwargs["hash"] += Segmentation(kwargs.get("segmenter")).fingerprint
        super().__init__(*args, **kwargs)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description=self._corpus.credit,
            license=self._corpus.terms,
            homepage=self._corpus.homepage,
            features=self._view().features(),
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        splits = self._corpus.read(self._source)
        if self.config.shuffling != "none":
            rows = map(document_row, splits.get("train", []))
            added = add_shuffled(rows, self.config.shuffling_percent, mode=self.config.shuffling, seed=self.config.seed)
            splits["train"] = [CorpusEssay(Graph.from_dict(row), row["prompt"]) for row in added]
        return [
            datasets.SplitGenerator(split, {"essays": tuple(essays), "split": split})
            for split, essays in splits.items()
            if essays
        ]

    def _generate_examples(self, essays: tuple[CorpusEssay, ...], split: str) -> Iterator[tuple[int, dict[str, Any]]]:
        yield from enumerate(self._view().rows(essays, f"the {split} split of {self._corpus.name}"))

    def _view(self) -> Any:
        return make_view(self.scheme, self.config)

    @cached_property
    def scheme(self) -> Scheme:
        return _scheme_of(self._corpus, self._source)


def _scheme_of(corpus: Corpus, source: Path) -> Scheme:
    return corpus.scheme or infer_scheme([essay.graph for essays in corpus.read(source).values() for essay in essays])


def load_corpus(
    corpus: str | os.PathLike = "aaec",
    view: str = "document",
    *,
    split: str | list[str] | None = None,
    data_dir: str | os.PathLike | None = None,
    **options: Any,
) -> Any:
    """Load a corpus by name, path or Hub id, as a `DatasetDict` in one of its views: document, bio or edu.

    `split` is as for `load_dataset`, such as `test` or `train[:10]`, and gives one `Dataset`.
    `data_dir` defaults to CLAIMGRAPH_DATA; with neither, a named corpus is downloaded. The `bio` view takes the
    options `labels` (3 or 7) and `level` (sentence, paragraph or essay). The `edu` view takes a
    `segmenter`: a checkpoint, a function from a text to the offsets where its EDUs begin, or those offsets by essay
    id. With `shuffling` (closed or open), `shuffling_percent` and `seed`, any view adds shuffled copies to its
    training split. Raises ClaimgraphError for an unknown corpus, view, split or option, or for unreadable files.

    >>> claimgraph.load_corpus("examples/essays").num_rows
    {'train': 18, 'validation': 6}
    >>> len(claimgraph.load_corpus("examples/essays", split="train[:4]"))
    4
    """
    if view not in VIEWS:
        raise UsageError(f"there is no view {view!r}. Choose one of: {', '.join(VIEWS)}.")
    if unknown := sorted(set(options) - set(ViewConfig.__annotations__)):
        raise UsageError(f"there is no option {unknown[0]}. Choose from: {', '.join(ViewConfig.__annotations__)}.")
    builder = ArgumentCorpus(config_name=view, corpus=os.fspath(corpus), data_dir=data_dir, **options)
    try:
        builder.download_and_prepare()
    except DatasetGenerationError as error:
        if isinstance(error.__cause__, ClaimgraphError):
            raise error.__cause__ from None
        raise
    try:
        return builder.as_dataset(split)
    except ValueError as error:
        if split is None:
            raise
        splits = ", ".join(builder.info.splits)
        raise UsageError(f"the corpus {corpus} has no split {split!r}. Its splits are: {splits}.") from error


def load_split(corpus: str, split: str, data_dir: str | os.PathLike | None) -> list[dict[str, Any]]:
    """The `document` rows of one split."""
    return load_corpus(corpus, split=split, data_dir=data_dir).to_list()


def document_splits(corpus: Corpus, data_dir: str | os.PathLike | None) -> dict[str, list[dict[str, Any]]]:
    """The `document` rows of every split. The user's own corpus was read when it was found, and is not read again."""
    if CORPORA.get(corpus.name) is corpus:
        return {str(split): rows.to_list() for split, rows in load_corpus(corpus.name, data_dir=data_dir).items()}
    source = corpus.locate(None)
    view = DocumentView(_scheme_of(corpus, source), ViewConfig())
    return {split: list(view.rows(essays, corpus.name)) for split, essays in corpus.read(source).items() if essays}


def rows_of(splits: Mapping[str, Iterable[dict[str, Any]]], split: str, corpus: str) -> list[dict[str, Any]]:
    if split not in splits:
        raise UsageError(f"the corpus {corpus} has no split {split!r}. Its splits are: {', '.join(splits)}.")
    return list(splits[split])

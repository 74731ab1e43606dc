"""Load a corpus on any supported version of datasets."""

import os
from typing import Any

from datasets import DatasetDict
from datasets.exceptions import DatasetGenerationError

from claimgraph.dataset_script.dataset_script import ArgumentCorpus, ViewConfig
from claimgraph.dataset_script.views import VIEWS
from claimgraph.errors import ClaimgraphError, UsageError


def load_corpus(
    corpus: str | os.PathLike = "aaec",
    view: str = "document",
    *,
    data_dir: str | os.PathLike | None = None,
    **options: Any,
) -> DatasetDict:
    """Load a corpus by name, path or Hub id, as a `DatasetDict` in one of its views: document, bio or edu.

    `data_dir` defaults to CLAIMGRAPH_DATA; with neither, a named corpus is downloaded. The `bio` view takes the
    options `labels` (3 or 7) and `level` (sentence, paragraph or essay). The `edu` view takes a
    `segmenter`: a checkpoint, a function from a text to the offsets where its EDUs begin, or those offsets by essay
    id. With `shuffling` (closed or open), `shuffling_percent` and `seed`, any view adds shuffled copies to its
    training split. Raises ClaimgraphError for an unknown corpus, view or option, or for files that cannot be read.

    >>> claimgraph.load_corpus("examples/essays").num_rows
    {'train': 18, 'validation': 6}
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
    return builder.as_dataset()


def load_split(corpus: str, split: str, data_dir: str | os.PathLike | None) -> list[dict[str, Any]]:
    """The `document` rows of one split."""
    return rows_of(load_corpus(corpus, data_dir=data_dir), split, corpus)


def rows_of(splits: DatasetDict, split: str, corpus: str) -> list[dict[str, Any]]:
    if split not in splits:
        raise UsageError(f"the corpus {corpus} has no split {split!r}. Its splits are: {', '.join(splits)}.")
    return splits[split].to_list()

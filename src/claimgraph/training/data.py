"""The documents of a training run: which corpus they come from, and how they become examples."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from transformers import PreTrainedModel

from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.dataset_script.loading import load_split
from claimgraph.dataset_script.segmentation import segment
from claimgraph.dataset_script.shuffling import add_shuffled
from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.document import Document
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.modeling_edu_ap import ClaimgraphEduAp
from claimgraph.model_code.scheme import Scheme
from claimgraph.training.examples import Example
from claimgraph.training.recipe import Recipe

Rows = Sequence[dict[str, Any]]

logger = logging.getLogger(__name__)


class TrainingData(NamedTuple):
    corpus: Corpus
    scheme: Scheme
    train: Rows
    validation: Rows


def training_data(recipe: Recipe, splits: tuple[Rows, Rows] | None) -> TrainingData:
    """`splits` are training and validation rows to use in place of the corpus's own."""
    corpus = get_corpus(recipe.corpus)
    train, validation = splits or [load_split(recipe.corpus, s, recipe.data_dir) for s in ("train", "validation")]
    return TrainingData(corpus, corpus.scheme, train, validation)


def training_examples(rows: Rows, recipe: Recipe, model: PreTrainedModel) -> list[Example]:
    """With the recipe's shuffled copies, and a warning of what the model cannot learn."""
    documents: Sequence[Any] = rows
    if recipe.shuffling != "none":
        documents = add_shuffled(rows, recipe.shuffling_percent, mode=recipe.shuffling, seed=recipe.seed)
    examples = as_examples(documents, model)
    if lost := sum(len(example.graph.components) - len(example.gold_spans()) for example in examples):
        logger.warning(
            f"{lost} gold components cannot be learnt: they lie in a title, cross a line break, "
            "or share a word with another."
        )
    if not examples:
        raise ClaimgraphError(f"the training split of {recipe.corpus} holds no text. Check the corpus.")
    if len(examples) < len(documents):
        logger.warning(f"{len(documents) - len(examples)} training documents are empty, and are left out.")
    return examples


def as_examples(rows: Rows, model: PreTrainedModel) -> list[Example]:
    """One for each row that has a word."""
    examples = [Example(Document.from_text(row["text"], row.get("prompt")), Graph.from_dict(row)) for row in rows]
    examples = [example for example in examples if example.document.paragraphs]
    if not isinstance(model, ClaimgraphEduAp):
        return examples
    starts = segment([example.document for example in examples], model.segmenter_predictor())
    return [replace(example, edu_starts=own) for example, own in zip(examples, starts, strict=True)]

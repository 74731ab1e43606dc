"""Vary training examples as real essays vary.

The variations draw from the global generator, which Trainer seeds and restores on resuming.
"""

import random
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch

from claimgraph.dataset_script.other_writing import Source, shortened
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import Example, thesis_sentences
from claimgraph.model_code.processing_words import Word
from claimgraph.training.recipe import Recipe


@dataclass(frozen=True)
class TrainingSet(Sequence[Example]):
    """An epoch: each of `examples`, and the recipe's number of `extra` ones. Those all come once before any again.

    With `sources`, it also has texts drawn from those, which teach only whether a text argues.
    """

    examples: Sequence[Example]
    extra: Sequence[Example]
    recipe: Recipe
    sources: Sequence[Source] = ()
    # Shared, so that a data loader's workers see it change.
    epoch: torch.Tensor = field(default_factory=lambda: torch.tensor(0).share_memory_())

    def __len__(self) -> int:
        return self._essays + (self.recipe.other_per_epoch if self.sources else 0)

    @property
    def _essays(self) -> int:
        return len(self.examples) + (self.recipe.extra_per_epoch if self.extra else 0)

    def __getitem__(self, index: Any) -> Any:
        example = self.unvaried(index)
        document = example.document
        if self.recipe.drop_thesis and random.random() < self.recipe.drop_thesis:
            document = without_thesis(document, example.graph)
        if self.recipe.misspell:
            words = [_misspelt(word) if random.random() < self.recipe.misspell else word for word in document.words]
            document = replace(document, words=words)
        return replace(example, document=_with_random_layout(document, self.recipe))

    def unvaried(self, index: int) -> Example:
        if self._essays <= index < len(self):
            return self._other(random.Random(f"{self.recipe.seed} {int(self.epoch)} {index}"))
        is_extra = len(self.examples) <= index < len(self)
        example = self._extra(index - len(self.examples)) if is_extra else self.examples[index]
        return replace(example, argues=True) if self.sources else example

    def _other(self, generator: random.Random) -> Example:
        """An essay with labels comes whole anyway, so here it is always shortened."""
        source = generator.choice(self.sources)
        graph = generator.choice(source.train)
        is_whole = not (graph.components or graph.elements) and generator.random() < 0.5
        text = graph.text if is_whole else shortened(graph, source.argues, generator)
        return Example(Document.from_text(text), Graph(text=text), argues=source.argues)

    def _extra(self, index: int) -> Example:
        turn, place = divmod(int(self.epoch) * self.recipe.extra_per_epoch + index, len(self.extra))
        return self.extra[np.random.default_rng([self.recipe.seed, turn]).permutation(len(self.extra))[place]]


def _with_random_layout(document: Document, recipe: Recipe) -> Document:
    """Sometimes drop the title, or join all into one untitled block, as people type essays."""
    draw = random.random()
    if draw >= recipe.drop_title + recipe.one_block:
        return document
    paragraphs = [document.body] if draw < recipe.one_block else document.paragraphs
    return replace(document, title=range(0), paragraphs=paragraphs)


def without_thesis(document: Document, graph: Graph) -> Document:
    """Cut the sentences that hold the thesis. The text and offsets stay, so their components just have no words."""
    cut = {word for sentence in thesis_sentences(document, graph) for word in sentence}
    kept = [index for index in range(len(document.words)) if index not in cut]
    paragraphs = [range(bisect_left(kept, p.start), bisect_left(kept, p.stop)) for p in document.paragraphs]
    if not any(paragraphs):
        return document
    return replace(document, words=[document.words[i] for i in kept], paragraphs=[p for p in paragraphs if p])


def _misspelt(word: Word) -> Word:
    """The word with a letter left out, doubled or swapped with the next."""
    if len(word.form) < 4:
        return word
    at = random.randrange(1, len(word.form) - 1)
    first, second = word.form[at], word.form[at + 1]
    middle = random.choice([second, first + first + second, second + first])
    return word._replace(form=word.form[:at] + middle + word.form[at + 2 :])

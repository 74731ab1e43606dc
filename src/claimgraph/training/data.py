"""The documents of a training run: their corpora and scheme, their examples, and what a model cannot learn of them."""

import logging
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple
from unicodedata import normalize

from transformers import PreTrainedModel

from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.dataset_script.dataset_script import document_splits, rows_of
from claimgraph.dataset_script.folds import single_fold, without_copies
from claimgraph.dataset_script.other_writing import Source, read_writing
from claimgraph.dataset_script.schemes import infer_scheme
from claimgraph.dataset_script.segmentation import segment
from claimgraph.dataset_script.shuffling import add_shuffled
from claimgraph.dataset_script.views import check_spans
from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.configuration import EduApConfig, ParserConfig, SegmenterConfig
from claimgraph.model_code.elements import COUNTERCLAIM
from claimgraph.model_code.graph import Component, Graph
from claimgraph.model_code.modeling_edu_ap import ClaimgraphEduAp
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_edu_ap import edu_blocks
from claimgraph.model_code.processing_labels import Example, edu_labels
from claimgraph.model_code.scheme import Scheme
from claimgraph.training.augmentation import TrainingSet
from claimgraph.training.labelling import with_probabilities
from claimgraph.training.recipe import Recipe
from claimgraph.training.starting_model import parent_settings

Rows = Sequence[dict[str, Any]]
Splits = Mapping[str, Rows]

logger = logging.getLogger(__name__)


class TrainingData(NamedTuple):
    corpora: list[Corpus]  # the recipe's own, and then the extra ones
    scheme: Scheme
    train: Rows
    validation: Rows
    extra: dict[str, Rows]  # by corpus


def training_data(
    recipe: Recipe, splits: tuple[Rows, Rows] | None, given: Corpus | None = None, held_out: Rows = ()
) -> TrainingData:
    """Load a recipe's corpora. `splits`, which are training and validation rows, or `given` replace the first."""
    corpus = given or get_corpus(recipe.corpus)
    others = {name: get_corpus(name) for name in recipe.extra_corpora}
    own = document_splits(corpus, recipe.data_dir) if others or not splits else {}
    train, validation = splits or train_and_validation(own, recipe.corpus)
    theirs = {name: document_splits(other, recipe.data_dir) for name, other in others.items()}
    schemes = [_scheme_of(other, rows_of(theirs[name], "train", name)) for name, other in others.items()]
    scheme = _joint_scheme(recipe, _scheme_of(corpus, [*train, *validation]), schemes)
    extra = _without_held_out(theirs, [*validation, *held_out, *_held_out(own)])
    if recipe.structure:
        scheme = replace(scheme, structure=recipe.structure)
    if not corpus.scheme:
        logger.info(f"From the data: {_described(scheme)}.")
        _warn_of_twins(scheme)
    if recipe.max_train_documents:
        train = random.Random(recipe.seed).sample(train, min(len(train), recipe.max_train_documents))
    return TrainingData([corpus, *others.values()], scheme, train, validation, extra)


def _held_out(splits: Splits) -> list[dict[str, Any]]:
    return [row for split, rows in splits.items() if split != "train" for row in rows]


def _without_held_out(extra: Mapping[str, Splits], held_out: Rows) -> dict[str, Rows]:
    """Each extra corpus's training rows, without copies of these rows, or of those that another one holds out."""
    kept: dict[str, Rows] = {}
    for name, splits in extra.items():
        rows, others = splits["train"], [row for other in extra if other != name for row in _held_out(extra[other])]
        kept[name] = without_copies(rows, [row["text"] for row in [*held_out, *others]])
        if count := len(rows) - len(kept[name]):
            logger.warning(
                f"{count} of the {len(rows)} essays of {name} are validation or test essays, and are left out."
            )
    return kept


def _scheme_of(corpus: Corpus, rows: Rows) -> Scheme:
    return corpus.scheme or infer_scheme([Graph.from_dict(row) for row in rows])


def _joint_scheme(recipe: Recipe, own: Scheme, extra: Sequence[Scheme]) -> Scheme:
    """The graph's labels come from the first corpus that has graphs, or else from the checkpoint.

    The elements are those of all corpora. Only the parser learns them.
    """
    if not own.component_types and not own.element_types:
        raise ClaimgraphError(f"{recipe.corpus} has no annotated component to learn from. Check the corpus.")
    is_parser = recipe.model_type == "claimgraph-parser"
    schemes = [own, *extra]
    elements = [*dict.fromkeys(name for scheme in schemes for name in scheme.element_types if is_parser)]
    if recipe.init_from and is_parser and (parent := parent_settings(recipe)):
        if not any(scheme.component_types for scheme in schemes):
            logger.warning("No corpus has graphs, so the model's may get worse. Add an extra_corpus that has some.")
        schemes.append(Scheme(**parent["scheme"]))
        if schemes[-1].element_types and not elements:
            logger.warning(f"No corpus has elements, so unlike {recipe.init_from} the new model will give none.")
        elif set(elements) <= set(schemes[-1].element_types):  # a few essays may lack a rare type
            elements = schemes[-1].element_types
    if not (with_graphs := [scheme for scheme in schemes if scheme.component_types]):
        raise ClaimgraphError(
            f"{recipe.corpus} has elements and no annotated component. Train a claimgraph-parser, and give it "
            "init_from: small, or an extra_corpus that has graphs."
        )
    return replace(with_graphs[0], element_types=elements)


def train_and_validation(splits: Splits, corpus: str) -> tuple[list[Any], list[Any]]:
    train = rows_of(splits, "train", corpus)
    if "validation" in splits:
        return train, list(splits["validation"])
    train, validation, _ = single_fold(train, [])
    logger.warning(f"{corpus} has no validation split, so {len(validation)} training documents serve as one.")
    return train, validation


def _described(scheme: Scheme) -> str:
    labels = {
        "types": scheme.component_types,
        "stances": scheme.stances,
        "relations": scheme.relation_types,
        "elements": scheme.element_types,
    }
    parts = [f"{kind} {', '.join(names)}" for kind, names in labels.items() if names]
    reach = "across" if scheme.across_paragraphs else "within"
    return "; ".join([*parts, f"links form a {scheme.structure}, {reach} paragraphs"] if scheme.links else parts)


def _warn_of_twins(scheme: Scheme) -> None:
    for labels in (scheme.component_types, scheme.stances, scheme.relation_types, scheme.element_types):
        for pair in combinations(labels, 2):
            if len({re.sub(r"[\s._]", "", normalize("NFKC", label)).casefold() for label in pair}) == 1:
                logger.warning(
                    f"{pair[0]!r} and {pair[1]!r} are learnt as two labels. If they are one, spell them alike."
                )


def training_examples(data: TrainingData, recipe: Recipe, model: PreTrainedModel) -> TrainingSet:
    """An epoch's examples, with shuffled copies and extra corpora. Warns of what the model cannot learn."""
    rows = data.train
    examples = as_examples(rows, model)
    if not examples:
        raise ClaimgraphError(f"the training split of {recipe.corpus} holds no text. Check the corpus.")
    if len(examples) < len(rows):
        logger.warning(f"{len(rows) - len(examples)} training documents are empty, and are left out.")
    validation = [Example(Document.from_text(row["text"]), Graph.from_dict(row)) for row in data.validation]
    _check_spans(recipe.corpus, examples + validation, recipe)
    if causes := unlearnable(examples, model.config):
        listed = "; ".join(f"{cause}: {count}" for cause, count in causes.items())
        logger.warning(f"{causes.total()} gold annotations cannot be learnt ({listed}).")
    if recipe.shuffling != "none":
        shuffled: Sequence[Any] = add_shuffled(rows, recipe.shuffling_percent, mode=recipe.shuffling, seed=recipe.seed)
        examples += as_examples(shuffled[len(rows) :], model)
    types, extra = model.config.get_scheme().element_types, []
    for corpus, (name, own_rows) in zip(data.corpora[1:], data.extra.items(), strict=True):
        extra += with_probabilities(_extra_examples(name, own_rows, recipe, model), corpus, types)
    rare = [own for own in extra if any(element.type == COUNTERCLAIM for element in own.graph.elements)]
    sources = read_writing(recipe.other_writing, recipe.data_dir) if recipe.other_writing else []
    sources += [Source("", True, [example.graph for example in own]) for own in (examples, extra) if sources]
    return TrainingSet(
        examples, extra + rare * recipe.repeat_rare_essays, recipe, [own for own in sources if own.train]
    )


def _extra_examples(name: str, rows: Rows, recipe: Recipe, model: PreTrainedModel) -> list[Example]:
    examples = as_examples(rows, model)
    _check_spans(name, examples, recipe)
    for example in examples:
        if problems := model.config.get_scheme().problems(example.graph):
            raise ClaimgraphError(
                f"{name}, essay {example.graph.id}: {problems[0]}. "
                f"Give an extra_corpus that follows the scheme of {recipe.corpus}."
            )
    return examples


def _check_spans(name: str, examples: Sequence[Example], recipe: Recipe) -> None:
    """Those that cross a paragraph's end are among the `unlearnable`."""
    level = "sentence" if recipe.level == "sentence" else None
    check_spans(name, ((example.document, example.graph) for example in examples), level)


def as_examples(rows: Rows, model: PreTrainedModel) -> list[Example]:
    """An example for each row that has a word."""
    examples = [Example(Document.from_text(row["text"], row.get("prompt")), Graph.from_dict(row)) for row in rows]
    examples = [example for example in examples if example.document.paragraphs]
    if not isinstance(model, ClaimgraphEduAp):
        return examples
    starts = segment([example.document for example in examples], model.segmenter_predictor())
    return [replace(example, edu_starts=own) for example, own in zip(examples, starts, strict=True)]


def unlearnable(examples: Iterable[Example], config: Any) -> Counter[str]:
    if isinstance(config, SegmenterConfig):  # it needs only each unit's first word
        return Counter()
    return Counter(cause for example in examples for cause in _causes(example, config))


def _causes(example: Example, config: Any) -> Iterator[str]:
    document, graph, scheme = example.document, example.graph, config.get_scheme()
    spans = example.gold_spans()
    yield from (_why_no_span(document, component) for component in graph.components if component.id not in spans)
    places = {id_: document.paragraph_of(span.start) for id_, span in spans.items()}
    if isinstance(config, EduApConfig):
        blocks = edu_labels(document, graph, edu_blocks(document, example.edu_starts), scheme)
        places = {id_: index for index, block in enumerate(blocks) for id_ in block.last_nodes}
        yield from ["components that have no EDU of their own"] * (len(spans) - len(places))
    is_parser = isinstance(config, ParserConfig)
    if is_parser:
        short = [span for span in spans.values() if len(span) < config.min_component_words]
        yield from ["components shorter than min_component_words"] * len(short)
        headings = [place for place in places.values() if document.paragraphs[place] not in document.prose]
        yield from ["components in a heading"] * len(headings)
    if not scheme.links:
        return
    order, linked = {id_: index for index, id_ in enumerate(places)}, set()
    for relation in graph.relations:
        if relation.source not in places or relation.target not in places:
            yield "relations of such components"
        elif places[relation.source] != places[relation.target] and not (is_parser and scheme.across_paragraphs):
            yield "relations between paragraphs"
        elif is_parser and abs(order[relation.source] - order[relation.target]) > config.max_link_distance:
            yield "relations longer than max_link_distance"
        elif scheme.structure == "forest" and relation.source in linked:
            yield "further relations from one component, in a forest"
        else:
            linked.add(relation.source)


def _why_no_span(document: Document, component: Component) -> str:
    words = document.touched(component.start, component.end)
    if not words:
        return "components with no word"
    if document.paragraph_of(words.start) < 0:
        return "components in a title"
    if words[-1] in document.references:
        return "components in a reference list"
    if not document.in_one_paragraph(words):
        return "components that cross a paragraph break"
    return "components that overlap another"

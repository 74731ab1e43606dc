"""Training from a script: with claimgraph's own trainer, or with the stock Trainer, for its scores and graphs."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import EvalPrediction, PreTrainedModel, PreTrainedTokenizerBase, TrainerCallback

from claimgraph.dataset_script.corpora.own import corpus_in_memory
from claimgraph.errors import UsageError
from claimgraph.evaluate_metric.protocols import usual_protocol
from claimgraph.evaluate_metric.scoring import Scorer
from claimgraph.inference.parser import Parser, load
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.modeling_base import IGNORE
from claimgraph.model_code.processing_edu_ap import edge_labels, edu_classes
from claimgraph.model_code.processing_rows import Row, passed_rows, row_document
from claimgraph.model_code.processing_tagger import best_tags
from claimgraph.training import run
from claimgraph.training.recipe import make_recipe, read_recipe_file


def train(
    recipe: str | os.PathLike | None = None, *, callbacks: Sequence[TrainerCallback] | None = None, **fields: Any
) -> Parser:
    """Train a model as `claimgraph train` does, or resume its run, and return it as a `Parser`.

    Give a recipe's path, its fields as keywords, or both; keywords win. `corpus` may also be a `DatasetDict` or a
    `Dataset`, in any view. `callbacks` go to Trainer. Raises ClaimgraphError for a wrong field, corpus or folder.

    >>> corpus = claimgraph.load_corpus("examples/essays")
    >>> parser = claimgraph.train(
    ...     model_type="claimgraph-tagger", encoder=encoder_name, corpus=corpus, num_train_epochs=1, output_dir=folder
    ... )
    >>> parser("Ban cars.").text
    'Ban cars.'
    """
    corpus = None
    if isinstance(fields.get("corpus"), Mapping | Dataset):
        corpus = corpus_in_memory(fields["corpus"])
        fields["corpus"] = corpus.name
    values = read_recipe_file(Path(recipe)) if recipe else {}
    values |= {name: _plain(value) for name, value in fields.items()}
    settings = make_recipe(values, os.fspath(recipe or "the recipe"))
    run.train(settings, corpus=corpus, callbacks=callbacks or ())
    return load(Path(settings.output_dir), device="cpu" if settings.use_cpu else None)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def make_compute_metrics(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase
) -> Callable[[EvalPrediction], dict[str, float]]:
    """The `compute_metrics` of a Trainer that uses `DataCollator`. It gives the metric's flat numbers.

    The tagger is scored on its tags, by the `shuffling` protocol. Any other model parses each row from its text: one
    of the `edu` view is scored by `edu-ap`, and a whole essay by the protocol that suits it.

    >>> from transformers import AutoTokenizer
    >>> model = claimgraph.ClaimgraphTagger.from_encoder(encoder_name)
    >>> callable(claimgraph.make_compute_metrics(model, AutoTokenizer.from_pretrained(encoder_name)))
    True
    """
    scheme, tags = model.config.get_scheme(), model.config.word_labels()
    scorer = Scorer("auto" if scheme.links else usual_protocol(scheme.component_types, scheme.links))

    def compute_metrics(prediction: EvalPrediction) -> dict[str, float]:
        if rows := _carried_rows(prediction):
            names = {"class_names": edu_classes(scheme), "edge_names": edge_labels(scheme)}
            graphs = predicted_graphs(prediction, model, tokenizer, rows)
            return scorer(graphs, [{**row, **names} for row in rows], flat=True)
        pairs = [
            (best_tags(logits[gold != IGNORE]), gold[gold != IGNORE])
            for batch in zip(_batches(prediction.predictions), _batches(prediction.label_ids), strict=True)
            for logits, gold in zip(*batch, strict=True)
        ]
        return scorer(*([[tags[tag] for tag in own] for own in side] for side in zip(*pairs, strict=True)), flat=True)

    return compute_metrics


def _batches(gathered: Any) -> list[Any]:
    """Trainer joins its batches into one, unless `eval_do_concat_batches` is off."""
    return gathered if isinstance(gathered, list) else [gathered]


def _carried_rows(output: Any) -> list[Row]:
    return [row for batch in _batches(output.predictions) if isinstance(batch, tuple) for row in passed_rows(batch[1])]


def predicted_graphs(
    output: Any, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, rows: Iterable[Row] | None = None
) -> list[Graph]:
    """The graphs for what `trainer.predict` returned, each with its row's `id`, in the order of its predictions.

    Logits alone do not decide a graph, so the model reads the rows again, which the output carries. A tagger's output
    for rows that have labels does not: give those as `rows`, or ClaimgraphError is raised.

    >>> from transformers import AutoTokenizer, Trainer, TrainingArguments
    >>> model = claimgraph.ClaimgraphParser.from_encoder(encoder_name)
    >>> tokenizer = AutoTokenizer.from_pretrained(encoder_name)
    >>> args = TrainingArguments(folder, remove_unused_columns=False, use_cpu=True, disable_tqdm=True)
    >>> trainer = Trainer(model, args, data_collator=claimgraph.DataCollator(model, tokenizer))
    >>> output = trainer.predict([{"id": "cars", "text": "Ban cars."}])
    >>> [graph.id for graph in claimgraph.predicted_graphs(output, model, tokenizer)]
    ['cars']
    """
    if rows is None and not (rows := _carried_rows(output)):
        raise UsageError("this output holds only logits. Give predicted_graphs the same rows too, as rows=.")
    predict = model.eval().predictor(tokenizer)
    return [
        replace(predict([row_document(row)])[0], id=None if row.get("id") is None else str(row["id"])) for row in rows
    ]

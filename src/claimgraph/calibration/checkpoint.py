"""Calibrate a parser on validation essays, and store the result in its config."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from claimgraph.calibration.arguments import fit_argument
from claimgraph.calibration.elements import fit_elements
from claimgraph.calibration.graphs import outcomes, platt_scaling
from claimgraph.calibration.verdicts import fit_likeness, fit_verdicts
from claimgraph.checkpoints.folders import find_checkpoint, read_config
from claimgraph.dataset_script.dataset_script import load_split
from claimgraph.dataset_script.other_writing import Source, read_writing
from claimgraph.errors import UsageError
from claimgraph.files import write_json
from claimgraph.inference.backends import Backend, open_backend
from claimgraph.model_code.decoding_parser import ParserPredictor
from claimgraph.model_code.decoding_scores import Arrays
from claimgraph.model_code.decoding_verdicts import argument_signs
from claimgraph.model_code.graph import ARGUMENT, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.settings import ParserSettings

_UNCHANGED = [1.0, 0.0]


class _Essay(NamedTuple):
    gold: Graph
    document: Document
    words: Arrays


def calibrate(
    checkpoint: Path,
    corpora: Sequence[str],
    writing: Sequence[str] = (),
    arguments: Sequence[str] = (),
    data_dir: Path | None = None,
) -> None:
    """Fit what the corpora's validation essays have gold for. Any other calibration stays.

    With folders of `writing` that makes no argument, the model also learns to abstain. It counts the
    corpora's texts as arguments, and those of further corpora of `arguments`. `checkpoint` may be a bundle.
    """
    config = read_config(checkpoint)
    if config["model_type"] != "claimgraph-parser":
        raise UsageError(
            f"{checkpoint} is a {config['model_type']}, which has no calibration. Give a claimgraph-parser."
        )

    def graphs(corpus: str, split: str) -> list[Graph]:
        return list(map(Graph.from_dict, load_split(corpus, split, data_dir)))

    validation = [graphs(corpus, "validation") for corpus in corpora]
    sources = [source for name in writing for source in read_writing(name, data_dir)]
    if sources:
        sources += [
            Source(name, True, graphs(name, "train"), own) for name, own in zip(corpora, validation, strict=True)
        ]
        sources += [Source(name, True, graphs(name, "train")) for name in arguments]
    backend = open_backend(find_checkpoint(checkpoint), "auto", None, None, None)
    if not (fitted := fit(backend, [graph for own in validation for graph in own], sources)):
        raise UsageError(
            f"the validation essays have no gold of a kind that {checkpoint} finds. Give a corpus that it learnt from."
        )
    write_json(checkpoint / "config.json", config | {"calibration": (config.get("calibration") or {}) | fitted})


def fit(backend: Backend, golds: Sequence[Graph], sources: Sequence[Source] = ()) -> dict[str, Any]:
    """The parts of a config's `calibration`, each fitted with those before it in place. An essay is read once."""
    parser: Any = backend.predict
    documents = [Document.from_text(gold.text, always_mark=True) for gold in golds]
    with ThreadPoolExecutor(backend.calls) as pool:
        essays = [
            own for own in map(_Essay, golds, documents, pool.map(partial(_read, parser), documents)) if own.words
        ]
    fitted: dict[str, Any] = {}
    verdicts = (parser.settings.calibration or {}).get("verdicts", {})
    if parser.element_stage and (marked := [essay for essay in essays if essay.gold.elements]):
        scores = [parser.element_scores(essay.document, essay.words) for essay in marked]
        fitted["elements"] = fit_elements(scores, [essay.gold for essay in marked])
        fitted["likeness"] = fit_likeness(
            [essay.words["vectors"] for essay in essays], [essay.gold for essay in essays]
        )
        own = _with(parser, fitted | {"verdicts": {}})
        accounts = [own.account(own.element_scores(document, words), words)[0] for _, document, words in essays]
        kept = {ARGUMENT: verdicts[ARGUMENT]} if ARGUMENT in verdicts else {}
        fitted["verdicts"] = verdicts = kept | fit_verdicts(accounts, [essay.gold for essay in essays])
    if sources:
        if not parser.element_stage:
            raise UsageError("only a parser with elements can learn to abstain. Leave out the other writing.")
        argument = fit_argument(sources, partial(_argument_signs, _with(parser, fitted), backend.calls))
        fitted["verdicts"] = verdicts | {ARGUMENT: argument}
    if linked := [essay for essay in essays if essay.gold.components]:
        own = _with(parser, fitted | {"component": _UNCHANGED, "relation": _UNCHANGED})
        found = outcomes([own.parse(essay.document, essay.words) for essay in linked], [essay.gold for essay in linked])
        fitted |= {kind: platt_scaling(items) for kind, items in found.items()}
    return fitted


def _read(parser: ParserPredictor, document: Document) -> Arrays:
    return parser.read_words([document])[0]


def _with(parser: ParserPredictor, parts: dict[str, Any]) -> ParserPredictor:
    """A copy in which these parts of the calibration replace the parser's own."""
    calibration = (parser.settings.calibration or {}) | parts
    return replace(parser, settings=ParserSettings.of(vars(parser.settings) | {"calibration": calibration}))


def _argument_signs(parser: ParserPredictor, threads: int, texts: list[str]) -> np.ndarray:
    def signs(text: str) -> np.ndarray:
        words = _read(parser, document := Document.from_text(text))
        return argument_signs(words["vectors"], parser.element_scores(document, words))

    with ThreadPoolExecutor(threads) as pool:
        return np.array(list(pool.map(signs, texts)))

"""Label essays with a teacher, as an `extra_corpus` for another parser to learn from.

An essay that has elements keeps them, and its graph is decoded to agree with them. What the teacher's element head
says of each word is kept beside the essays.
"""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.dataset_script.corpus import Corpus
from claimgraph.dataset_script.dataset_script import load_split
from claimgraph.errors import UsageError
from claimgraph.formats.corpus_yaml import ABOUT_FILE, about_file
from claimgraph.formats.graph_json import write_json_lines
from claimgraph.inference.backends import open_backend
from claimgraph.model_code.decoding_parser import ParserPredictor
from claimgraph.model_code.decoding_scores import Arrays, log_sigmoid
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import Example, Taught
from claimgraph.overwriting import Guard

_PROBABILITIES = "probabilities.safetensors"
_AT_ONCE = 24  # essays, which fill a call to a GPU

logger = logging.getLogger(__name__)


def write_labelled(
    corpus: str, out: Path, teacher: str | Path, data_dir: Path | None = None, overwrite: bool = False
) -> int:
    """Label the training split, and return how many essays are left out because the teacher finds no thesis.

    Most of those do have one, so a student would learn to miss it. An essay with gold elements is never left out.
    """
    guard = Guard([about_file(Path(corpus))], overwrite)
    guard.check_folder(out)
    source, rows = get_corpus(corpus), load_split(corpus, "train", data_dir)
    backend = open_backend(find_checkpoint(teacher), "auto", None, None, None)
    if not isinstance(parser := backend.predict, ParserPredictor):
        raise UsageError(f"{teacher} is no claimgraph-parser. Give one as the teacher.")
    batches = [rows[start : start + _AT_ONCE] for start in range(0, len(rows), _AT_ONCE)]
    with ThreadPoolExecutor(backend.calls) as pool:
        done = chain.from_iterable(pool.map(partial(_labelled, parser), batches))
        labelled = list(tqdm(done, total=len(rows), unit="essay"))
    if (thesis := parser.scheme.get_roles().thesis) in parser.scheme.component_types:
        labelled = [
            (graph, taught)
            for row, (graph, taught) in zip(rows, labelled, strict=True)
            if row.get("elements") or any(component.type == thesis for component in graph.components)
        ]
    with guard.opened(out / "train.jsonl") as stream:
        write_json_lines([graph for graph, _ in labelled], stream)
    with guard.writing(out / _PROBABILITIES) as temporary:
        save_file({name: array for _, taught in labelled for name, array in taught.items()}, temporary)
    with guard.opened(out / ABOUT_FILE) as stream:
        yaml.safe_dump({"credit": f"{source.credit}, with model-labelled graphs", "terms": source.terms}, stream)
    return len(rows) - len(labelled)


def _labelled(parser: ParserPredictor, rows: Sequence[dict[str, Any]]) -> list[tuple[Graph, Arrays]]:
    documents = [Document.from_text(row["text"], always_mark=True) for row in rows]
    return list(map(partial(_lesson, parser), map(Graph.from_dict, rows), documents, parser.read_words(documents)))


def _lesson(parser: ParserPredictor, gold: Graph, document: Document, words: Arrays) -> tuple[Graph, Arrays]:
    graph = parser.with_elements(document, words, gold.elements) if gold.elements else parser.parse(document, words)
    graph = replace(graph, id=gold.id, verdicts=None)
    if "types" not in words:
        return graph, {}
    starts = np.array([document.words[word].start for word in document.body], dtype=np.int32)
    taught = Taught(starts, *(np.exp(own).astype(np.float16) for own in (words["types"], log_sigmoid(words["begins"]))))
    return graph, dict(zip(_keys(gold, parser.scheme.element_types), taught, strict=True))


def with_probabilities(examples: Sequence[Example], corpus: Corpus, types: Sequence[str]) -> list[Example]:
    """The examples with what a teacher said of their words, if the corpus holds that for these element types."""
    if corpus.scheme or not (file := corpus.locate(None) / _PROBABILITIES).is_file():  # a named corpus has none
        return list(examples)
    stored = load_file(file)
    taught = [_taught(stored, _keys(example.graph, types)) for example in examples]
    if stored and (untaught := sum(own is None for own in taught)):
        logger.warning(
            f"{file} has no probabilities of {', '.join(types)} for {untaught} of {len(taught)} essays, so those teach "
            "only their labels. To use them, label the essays with a teacher that has these types, in this order."
        )
    return [replace(example, taught=own) for example, own in zip(examples, taught, strict=True)]


def _taught(stored: Arrays, keys: list[str]) -> Taught | None:
    return Taught(*map(stored.__getitem__, keys)) if stored.keys() >= set(keys) else None


def _keys(graph: Graph, types: Sequence[str]) -> list[str]:
    """The types' key names them, so that a student with other types does not take them for its own."""
    return [f"{graph.id}/{part}" for part in ("starts", ",".join(types), "begins")]

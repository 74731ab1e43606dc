"""Label essays with an ensemble of parsers, as an `extra_corpus` for another model to learn from.

An essay that has elements keeps them, and its graph is decoded to agree with them.

python -m claimgraph.training.distillation CORPUS OUT TEACHER... [--part K N]
"""

import argparse
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from tqdm import tqdm

from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.dataset_script.corpora import get_corpus
from claimgraph.dataset_script.dataset_script import load_split
from claimgraph.errors import UsageError
from claimgraph.files import replacing, write_text
from claimgraph.formats.corpus_yaml import ABOUT_FILE, about_file
from claimgraph.formats.graph_json import write_json_lines
from claimgraph.formats.overwriting import check_output_file, check_predictions_file, note_predictions
from claimgraph.inference.backends import open_backend
from claimgraph.inference.parser import Parser
from claimgraph.messages import printing_messages
from claimgraph.model_code.decoding_parser import ParserPredictor
from claimgraph.model_code.decoding_scores import Stage
from claimgraph.model_code.graph import Element, Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.settings import ParserSettings


@dataclass(frozen=True)
class _Ensemble(ParserPredictor):
    """The graph's stages give the mean of the members' log-probabilities. Each member keeps its own word vectors."""

    members: Sequence[ParserPredictor] = ()
    known_elements: Mapping[str, tuple[Element, ...]] = field(default_factory=dict)  # by the essay's text

    def read_elements(self, document: Document, words: dict[str, Any]) -> tuple[Element, ...]:
        return self.known_elements.get(document.text) or super().read_elements(document, words)

    def read_words(self, documents: Sequence[Document]) -> list[dict[str, Any]]:
        by_document = zip(*(member.read_words(documents) for member in self.members), strict=True)
        return [
            {"tags": _mean([own["tags"] for own in outputs]), "vectors": [own["vectors"] for own in outputs]}
            if outputs[0]
            else {}
            for outputs in by_document
        ]


def ensemble(checkpoints: Sequence[str | Path], gold: Sequence[Graph] = ()) -> Parser:
    """Several parsers as one. Its elements are those of `gold`, for the essays there, and else the first parser's."""
    backends = [open_backend(find_checkpoint(checkpoint), "auto", None, None, None) for checkpoint in checkpoints]
    members: list[Any] = [backend.predict for backend in backends]
    schemes = [replace(member.scheme, element_types=[]) for member in members if isinstance(member, ParserPredictor)]
    if len(schemes) < len(members) or any(scheme != schemes[0] for scheme in schemes):
        raise UsageError("an ensemble needs claimgraph-parser checkpoints with one scheme. Leave out the others.")
    first, stage = members[0], members[0].element_stage
    calibration = {"elements": (first.settings.calibration or {}).get("elements", {})}
    own: dict[str, Any] = {
        "span_stage": _mean_stage([member.span_stage for member in members]),
        "element_stage": stage and (lambda word_vectors, **inputs: stage(word_vectors=word_vectors[0], **inputs)),
        "settings": ParserSettings.of(vars(first.settings) | {"calibration": calibration}),
    }
    inherited = {part.name: getattr(first, part.name) for part in fields(first)}
    predict = _Ensemble(**inherited | own, members=members, known_elements={g.text: g.elements for g in gold})
    return Parser(min(backends, key=lambda backend: backend.calls)._replace(predict=predict))


def _mean_stage(stages: list[Stage]) -> Stage:
    def run(word_vectors: list[np.ndarray], **inputs: np.ndarray) -> dict[str, np.ndarray]:
        outputs = [stage(word_vectors=own, **inputs) for stage, own in zip(stages, word_vectors, strict=True)]
        return {name: _mean([output[name] for output in outputs]) for name in outputs[0]}

    return run


def _mean(log_probabilities: list[np.ndarray]) -> np.ndarray:
    return np.mean(log_probabilities, axis=0)


def write_labelled(corpus: str, out: Path, teachers: Sequence[str | Path], part: int = 1, parts: int = 1) -> int:
    """Label a part of the training split, and return how many essays are left out because the teachers find no thesis.

    Most of those do have one, so a student would learn to miss it. An essay with gold elements is never left out.
    """
    if not 1 <= part <= parts:
        raise UsageError(
            f"there is no part {part} of {parts}. Give the part, counted from 1, and then how many there are."
        )
    check_output_file(out / ABOUT_FILE, [about_file(Path(corpus))])
    check_predictions_file(out / "train.jsonl")
    source, rows = get_corpus(corpus), load_split(corpus, "train", None)[part - 1 :: parts]
    parser = ensemble(teachers, [Graph.from_dict(row) for row in rows])
    graphs = tqdm(parser.stream(row["text"] for row in rows), total=len(rows), unit="essay")
    labelled = [replace(graph, id=row["id"]) for row, graph in zip(rows, graphs, strict=True)]
    if (thesis := parser._scheme.get_roles().thesis) in parser._scheme.component_types:
        labelled = [
            graph
            for row, graph in zip(rows, labelled, strict=True)
            if row.get("elements") or any(component.type == thesis for component in graph.components)
        ]
    with replacing(out / "train.jsonl") as temporary, temporary.open("w", encoding="utf-8") as stream:
        write_json_lines(labelled, stream)
    note_predictions(out / "train.jsonl")
    write_text(
        out / ABOUT_FILE,
        yaml.safe_dump({"credit": f"{source.credit}, with model-labelled graphs", "terms": source.terms}),
    )
    return len(rows) - len(labelled)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpus")
    options.add_argument("out", type=Path)
    options.add_argument("teachers", nargs="+")
    options.add_argument(
        "--part", nargs=2, type=int, default=(1, 1), metavar=("K", "N"), help="every Nth essay from the Kth"
    )
    given = options.parse_args()
    with printing_messages():
        left_out = write_labelled(given.corpus, given.out, given.teachers, *given.part)
    print(f"Essays left out, as no thesis was found in them: {left_out}.", file=sys.stderr)

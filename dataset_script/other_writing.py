"""Texts that are labelled only with whether they argue, from which a parser learns to abstain.

Length and paragraphs would give each source of them away. So a text is also shown as a few of its sentences.
"""

import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pyarrow import ArrowException, json

from claimgraph.errors import ClaimgraphError, first_line
from claimgraph.formats.corpus_yaml import About, read_about
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_labels import thesis_sentences
from claimgraph.model_code.processing_words import split_sentences

NAME = "other-writing"
_ABOUT = About(
    "the CLEAR and CLASSE corpora, by Scott Crossley et al.; SEFORA; and the coursework of the IES Writing Achievement "
    "study, by Jill Burstein, Daniel McCaffrey et al.",
    "CC BY-NC-SA 4.0",
)
_MAX_SENTENCES = 6


class Source(NamedTuple):
    """Texts of one kind, with any gold that shows where they argue."""

    name: str
    argues: bool
    train: Sequence[Graph]
    validation: Sequence[Graph] = ()
    test: Sequence[Graph] = ()


def writing_folder(name: str, data_dir: str | os.PathLike | None) -> Path:
    """The public set lies in the data folder, under its name. Any other name is a path."""
    return Path(data_dir or os.environ.get("CLAIMGRAPH_DATA", ""), name) if name == NAME else Path(name).expanduser()


def about_writing(name: str) -> dict[str, str]:
    """Its entry in a config's `trained_on`."""
    about = _ABOUT if name == NAME else read_about(Path(name).expanduser())
    return {"name": Path(name).name, "credit": about.credit, "terms": about.terms}


def read_writing(name: str, data_dir: str | os.PathLike | None = None) -> list[Source]:
    """A folder of JSON Lines files, whose rows have a `text`, a `split` and `argues`: true, false, or null to skip."""
    folder, sources = writing_folder(name, data_dir), []
    for file in sorted(folder.glob("*.jsonl")):
        try:
            rows = json.read_json(file).select(["text", "split", "argues"]).drop_null().to_pylist()
        except (ArrowException, KeyError) as error:
            raise ClaimgraphError(f"{file}: {first_line(error)}. Give each row a text, a split and argues.") from None
        for argues in sorted({row["argues"] for row in rows}):
            own = [row for row in rows if row["argues"] == argues and row["text"].strip()]
            splits = ([Graph(text=row["text"]) for row in own if row["split"] == name] for name in Source._fields[2:])
            sources.append(Source(file.stem, argues, *splits))
    if not any(source.train and source.argues is False for source in sources):
        raise ClaimgraphError(
            f'{folder} has no .jsonl file with a row of "split": "train" and "argues": false. Add some such texts.'
        )
    return sources


def shortened(graph: Graph, argues: bool, generator: random.Random) -> str:
    """A few sentences of a text that argue as the whole does: with its thesis, or a paragraph with a claim and premise.

    An argument with no gold to show where it argues stays whole.
    """
    document = Document.from_text(graph.text)
    sentences = [own for paragraph in document.prose for own in split_sentences(document.words, paragraph)]
    if graph.relations and generator.random() < 0.5:
        claim = graph.components[generator.choice(graph.relations).target]
        paragraph = document.paragraphs[document.paragraph_of(document.touched(claim.start, claim.end).start)]
        return document.place(paragraph)["text"]
    theses = thesis_sentences(document, graph)[:1]
    if not sentences or (argues and not theses):
        return graph.text
    start, count = generator.randrange(len(sentences)), generator.randrange(_MAX_SENTENCES) + (not theses)
    chosen = [sentence for sentence in sentences[start : start + count] if sentence not in theses]
    chosen = [*theses, *chosen] if generator.random() < 0.7 else [*chosen, *theses]
    return generator.choice("  \n").join(document.place(sentence)["text"] for sentence in chosen)

"""The views of a corpus: the columns of each, and the rows that one essay gives."""

from collections.abc import Iterator
from typing import Any

from datasets import ClassLabel, Features, Sequence, Value

from claimgraph.dataset_script.corpus import Essay
from claimgraph.dataset_script.document_view import document_row
from claimgraph.dataset_script.shuffling import check_shuffling
from claimgraph.errors import UsageError
from claimgraph.model_code.bio import tag_names
from claimgraph.model_code.document import Document
from claimgraph.model_code.scheme import Scheme
from claimgraph.model_code.tagging import gold_tags, tagger_scheme, tagger_units

_OFFSETS = {"start": Value("int32"), "end": Value("int32")}
_STRING = Value("string")


class DocumentView:
    def __init__(self, scheme: Scheme, config: Any) -> None:
        if config.labels or config.level:
            raise UsageError("labels and level are options of the bio view. Choose that view, or remove them.")
        check_shuffling(config.shuffling, config.shuffling_percent, "essay")

    def features(self) -> Features:
        return Features(
            {
                "id": _STRING,
                "text": _STRING,
                "title": _STRING,
                "prompt": _STRING,
                "paragraphs": [_OFFSETS],
                "components": [{"id": Value("int32"), "type": _STRING, **_OFFSETS, "text": _STRING, "stance": _STRING}],
                "relations": [{"source": Value("int32"), "target": Value("int32"), "type": _STRING}],
            }
        )

    def rows(self, essay: Essay) -> Iterator[dict[str, Any]]:
        yield document_row(essay)


class BioView:
    """One row per sentence, paragraph or essay: the words and tags that the tagger trains on."""

    def __init__(self, scheme: Scheme, config: Any) -> None:
        self._level = config.level or "paragraph"
        try:
            self._types = tagger_scheme(scheme, config.labels or 7, self._level).component_types
        except ValueError as error:
            raise UsageError(str(error)) from None
        check_shuffling(config.shuffling, config.shuffling_percent, self._level)

    def features(self) -> Features:
        return Features(
            {
                "id": _STRING,
                "essay_id": _STRING,
                "tokens": Sequence(_STRING),
                "ner_tags": Sequence(ClassLabel(names=tag_names(self._types))),
                "offsets": Sequence(Sequence(Value("int32"))),
            }
        )

    def rows(self, essay: Essay) -> Iterator[dict[str, Any]]:
        document = Document.from_text(essay.graph.text)
        for number, unit in enumerate(tagger_units(document, self._level)):
            words = document.words[unit.start : unit.stop]
            yield {
                "id": f"{essay.graph.id}-{number}",
                "essay_id": essay.graph.id,
                "tokens": [word.form for word in words],
                "ner_tags": gold_tags(document, essay.graph, unit, self._types).tolist(),
                "offsets": [[word.start, word.end] for word in words],
            }


VIEWS = {"document": DocumentView, "bio": BioView}

"""The views of a corpus: the columns of each, and the rows that essays give."""

from collections.abc import Iterable, Iterator
from typing import Any

from datasets import ClassLabel, Features, Sequence, Value

from claimgraph.dataset_script.corpus import Essay
from claimgraph.dataset_script.document_view import document_row
from claimgraph.dataset_script.edu_view import EduView
from claimgraph.dataset_script.shuffling import check_shuffling
from claimgraph.errors import UsageError
from claimgraph.model_code.bio import tag_names
from claimgraph.model_code.document import Document
from claimgraph.model_code.scheme import Scheme
from claimgraph.model_code.tagging import gold_tags, tagger_scheme, tagger_units

_OFFSETS = {"start": Value("int32"), "end": Value("int32")}
_STRING = Value("string")


class DocumentView:
    options = ()

    def __init__(self, scheme: Scheme, config: Any) -> None:
        check_shuffling(config.shuffling, config.shuffling_percent, "essay")
        self._has_elements = bool(scheme.element_types)

    def features(self) -> Features:
        elements = {"elements": [{"type": _STRING, **_OFFSETS, "text": _STRING}]} if self._has_elements else {}
        return Features(
            {
                "id": _STRING,
                "text": _STRING,
                "title": _STRING,
                "prompt": _STRING,
                "paragraphs": [_OFFSETS],
                "components": [{"id": Value("int32"), "type": _STRING, **_OFFSETS, "text": _STRING, "stance": _STRING}],
                "relations": [{"source": Value("int32"), "target": Value("int32"), "type": _STRING}],
                **elements,
            }
        )

    def rows(self, essays: Iterable[Essay]) -> Iterator[dict[str, Any]]:
        elements: dict[str, Any] = {"elements": []} if self._has_elements else {}
        return (elements | document_row(essay) for essay in essays)


class BioView:
    """One row per sentence, paragraph or essay: the words and tags that the tagger trains on."""

    options = ("labels", "level")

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

    def rows(self, essays: Iterable[Essay]) -> Iterator[dict[str, Any]]:
        return (row for essay in essays for row in self._essay_rows(essay))

    def _essay_rows(self, essay: Essay) -> Iterator[dict[str, Any]]:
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


VIEWS: dict[str, Any] = {"document": DocumentView, "bio": BioView, "edu": EduView}


def views_of(scheme: Scheme) -> list[str]:
    return ["document"] if scheme.element_types and not scheme.component_types else list(VIEWS)


def make_view(scheme: Scheme, config: Any) -> Any:
    for name, view in VIEWS.items():
        if name != config.name and (given := [key for key in view.options if getattr(config, key) is not None]):
            raise UsageError(f"{given[0]} is among the options of the {name} view. Choose that view, or remove it.")
    if config.name not in views_of(scheme):
        raise UsageError(f"the {config.name} view shows components, and this corpus has only elements. Use document.")
    return VIEWS[config.name](scheme, config)

"""The Python interface: load a model, and turn texts into graphs."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol, overload

from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.document import Document
from claimgraph.model_code.given_spans import Spans, spans_as_words
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Scheme

_WORDS_AT_ONCE = 8000  # enough to batch by length, and few enough to keep memory flat


class _Predictor(Protocol):
    @property
    def scheme(self) -> Scheme: ...

    def __call__(
        self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None
    ) -> list[Graph]: ...


class Parser:
    """A loaded model. Get one from `claimgraph.load`."""

    def __init__(self, predictor: _Predictor) -> None:
        self._predict = predictor

    @property
    def _scheme(self) -> Scheme:
        return self._predict.scheme

    @overload
    def __call__(self, texts: str, *, spans: Spans | None = None) -> Graph: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(self, texts: Iterable[str], *, spans: Iterable[Spans] | None = None) -> list[Graph]: ...

    def __call__(self, texts: str | Iterable[str], *, spans: Any = None) -> Graph | list[Graph]:
        """A str gives one graph, and an iterable a list of graphs in order.

        `spans` fixes the components: (start, end) offsets for a str, or one list of them per text.
        """
        if isinstance(texts, str):
            return self([texts], spans=None if spans is None else [spans])[0]
        if isinstance(texts, Mapping | bytes) or not isinstance(texts, Iterable):
            raise TypeError(
                f"expected a str or an iterable of str, but got {type(texts).__name__}. Pass the text itself."
            )
        if spans is None:
            return list(self.stream(texts))
        texts, spans = list(texts), list(spans)
        if len(texts) != len(spans):
            raise ClaimgraphError(f"there are {len(texts)} texts and {len(spans)} lists of spans. Give one each.")
        return [self._with_spans(Document.from_text(text), given) for text, given in zip(texts, spans, strict=True)]

    def stream(self, texts: Iterable[str]) -> Iterator[Graph]:
        """The graphs in order, reading only a few texts ahead."""
        chunk: list[Document] = []
        size = 0
        for text in [texts] if isinstance(texts, str) else texts:
            chunk.append(Document.from_text(text))
            size += 1 + len(chunk[-1].words)
            if size >= _WORDS_AT_ONCE:
                yield from self._predict(chunk)
                chunk, size = [], 0
        yield from self._predict(chunk)

    def _with_spans(self, document: Document, spans: Spans) -> Graph:
        try:
            document, words = spans_as_words(document, spans)
        except ValueError as error:
            raise ClaimgraphError(str(error)) from None
        return self._predict([document], [words])[0]


def load(model: str | os.PathLike = "small", *, device: str | None = None) -> Parser:
    """Load a bundled model by name, a checkpoint folder or a Hub id. The default device is CUDA, if any."""
    folder = find_checkpoint(model)
    from claimgraph.checkpoints.models import load_predictor  # slow, so only once the model is found

    return Parser(load_predictor(folder, device))


_load_once = lru_cache(maxsize=2)(load)


def parse(text: str, model: str | os.PathLike = "small") -> Graph:
    """The argument graph of one essay. The model stays loaded between calls."""
    return _load_once(model if isinstance(model, str) else Path(model).absolute())(text)

"""The Python interface: load a model, and turn texts into graphs."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, Protocol, overload

from claimgraph.checkpoints.folders import find_checkpoint
from claimgraph.errors import ClaimgraphError
from claimgraph.model_code.document import Document
from claimgraph.model_code.given_spans import Spans, spans_as_words
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.scheme import Scheme

Prompts = str | Iterable[str | None] | None

_MISSING: Any = object()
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
    def __call__(self, texts: str, *, spans: Spans | None = None, prompt: str | None = None) -> Graph: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(
        self, texts: Iterable[str], *, spans: Iterable[Spans] | None = None, prompt: Prompts = None
    ) -> list[Graph]: ...

    def __call__(self, texts: str | Iterable[str], *, spans: Any = None, prompt: Prompts = None) -> Graph | list[Graph]:
        """A str gives one graph, and an iterable a list of graphs in order.

        `spans` fixes the components: (start, end) offsets for a str, or one list of them per text.
        `prompt` is the task that the writers were set, or one for each text. Only EDU-AP reads it.
        """
        if isinstance(texts, str):
            return self([texts], spans=None if spans is None else [spans], prompt=prompt)[0]
        if isinstance(texts, Mapping | bytes) or not isinstance(texts, Iterable):
            raise TypeError(
                f"expected a str or an iterable of str, but got {type(texts).__name__}. Pass the text itself."
            )
        if spans is None:
            return list(self.stream(texts, prompt=prompt))
        documents, spans = list(_documents(texts, prompt)), list(spans)
        if len(documents) != len(spans):
            raise ClaimgraphError(f"there are {len(documents)} texts and {len(spans)} lists of spans. Give one each.")
        return [self._with_spans(document, given) for document, given in zip(documents, spans, strict=True)]

    def stream(self, texts: Iterable[str], *, prompt: Prompts = None) -> Iterator[Graph]:
        """The graphs in order, reading only a few texts ahead."""
        chunk: list[Document] = []
        size = 0
        for document in _documents([texts] if isinstance(texts, str) else texts, prompt):
            chunk.append(document)
            size += 1 + len(document.words)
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


def _documents(texts: Iterable[str], prompts: Prompts) -> Iterator[Document]:
    if prompts is None or isinstance(prompts, str):
        yield from (Document.from_text(text, prompts) for text in texts)
        return
    for text, prompt in zip_longest(texts, prompts, fillvalue=_MISSING):
        if text is _MISSING or prompt is _MISSING:
            raise ClaimgraphError("the numbers of texts and prompts differ. Give one prompt, or one for each text.")
        yield Document.from_text(text, prompt)


def load(model: str | os.PathLike = "small", *, device: str | None = None, decoding: str | None = None) -> Parser:
    """Load a bundled model by name, a checkpoint folder or a Hub id. The default device is CUDA, if any.

    `decoding="paper"` gives EDU-AP its paper's post-processing, whose graphs need not be valid.
    """
    folder = find_checkpoint(model)
    from claimgraph.checkpoints.models import load_predictor  # slow, so only once the model is found

    return Parser(load_predictor(folder, device, **({"decoding": decoding} if decoding else {})))


_load_once = lru_cache(maxsize=2)(load)


def parse(text: str, model: str | os.PathLike = "small") -> Graph:
    """The argument graph of one essay. The model stays loaded between calls."""
    return _load_once(model if isinstance(model, str) else Path(model).absolute())(text)

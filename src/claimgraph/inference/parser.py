"""The Python interface: load a model, and turn texts into graphs."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import count, zip_longest
from pathlib import Path
from threading import Semaphore
from typing import Any, overload

from claimgraph.checkpoints.folders import checkpoint_files, find_checkpoint, lasting_name, model_version
from claimgraph.errors import ClaimgraphError
from claimgraph.inference.backends import Backend, Predictor, open_backend
from claimgraph.model_code.graph import Graph
from claimgraph.model_code.processing_document import Document, Spans, spans_as_words
from claimgraph.model_code.scheme import Scheme

Prompts = str | Iterable[str | None] | None

_MISSING: Any = object()
_AHEAD = 4  # chunks for each thread, so that one long essay does not leave the others idle


class Parser:
    """A loaded model, which `claimgraph.load` gives. Threads and forked processes can share it, and it can be pickled.

    >>> parser = claimgraph.load()
    >>> [graph.text for graph in parser(["Ban cars.", "Plant trees."])]
    ['Ban cars.', 'Plant trees.']
    """

    def __init__(self, backend: Backend | Predictor, source: "_Source | None" = None) -> None:
        self._backend = backend if isinstance(backend, Backend) else Backend(backend)
        self._source = source
        self._slots: dict[int, Semaphore] = {}  # by process: a fork may copy one that a thread holds

    def __reduce__(self) -> tuple[Callable[..., "Parser"], tuple]:
        """A pickle holds only how to load the model again."""
        if self._source is None:
            raise TypeError("only a parser from claimgraph.load can be pickled")
        return self._source.reduced()

    @property
    def _scheme(self) -> Scheme:
        return self._backend.predict.scheme

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, texts: str, *, spans: Spans | None = None, prompt: str | None = None, always_mark: bool = False
    ) -> Graph: ...

    @overload
    def __call__(
        self,
        texts: Iterable[str],
        *,
        spans: Iterable[Spans] | None = None,
        prompt: Prompts = None,
        always_mark: bool = False,
    ) -> list[Graph]: ...

    def __call__(
        self, texts: str | Iterable[str], *, spans: Any = None, prompt: Prompts = None, always_mark: bool = False
    ) -> Graph | list[Graph]:
        """Parse one text into a `Graph`, or an iterable of texts into a list of graphs in the same order.

        `spans` fixes the components: (start, end) character offsets for one text, or a list of them for each text.
        `prompt` is the task that the writers were set, or one for each text. Only EDU-AP reads it.
        With `always_mark`, a text is marked although the model finds that it makes no argument, or is not in English.
        Raises TypeError for a text that is no str, and ClaimgraphError for spans or prompts that do not fit the texts.

        >>> graph = claimgraph.load()("Ban cars, since they pollute.", spans=[(0, 8), (16, 28)])
        >>> [component.text for component in graph.components]
        ['Ban cars', 'they pollute']
        """
        if isinstance(texts, str):
            return self([texts], spans=None if spans is None else [spans], prompt=prompt, always_mark=always_mark)[0]
        if spans is None:
            return list(self.stream(texts, prompt=prompt, always_mark=always_mark))
        documents, spans = list(_documents(_many(texts), prompt)), list(spans)
        if len(documents) != len(spans):
            raise ClaimgraphError(f"there are {len(documents)} texts and {len(spans)} lists of spans. Give one each.")
        return [self._with_spans(document, given) for document, given in zip(documents, spans, strict=True)]

    def stream(self, texts: Iterable[str], *, prompt: Prompts = None, always_mark: bool = False) -> Iterator[Graph]:
        """Yield each text's `Graph` in order, reading only a few texts ahead. The rest is as for a call.

        >>> next(claimgraph.load().stream(f"Ban {thing}." for thing in ["cars", "homework"])).text
        'Ban cars.'
        """
        names = (f"Text {number}" for number in count(1))
        return self._stream(_many(texts), prompt, names, always_mark)

    def _stream(
        self, texts: Iterable[str], prompt: Prompts, names: Iterable[str], always_mark: bool = False
    ) -> Iterator[Graph]:
        """`names` are what warnings call the texts."""
        read = map(Document.warn_of_references, _documents(texts, prompt), names)
        documents = (replace(document, always_mark=always_mark) for document in read)
        chunks = _chunks(documents, self._backend.words)
        if self._backend.calls == 1:
            yield from (graph for chunk in chunks for graph in self._predict(chunk))
            return
        pool = ThreadPoolExecutor(self._backend.calls)
        pending: deque[Future[list[Graph]]] = deque()
        try:
            for chunk in chunks:
                pending.append(pool.submit(self._predict, chunk))
                if len(pending) > _AHEAD * self._backend.calls:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def table(self, frame: Any, text_column: Any = None) -> Any:
        """A copy of a pandas DataFrame with the columns of `Graph.summary` added, on the same index.

        The essays are in `text_column`, or else in the column that plainly holds them. A row whose essay is blank or
        is no text has the reason in `problem`. Raises ClaimgraphError if the column is missing or ambiguous.

        >>> import pandas
        >>> frame = pandas.DataFrame({"student": ["007", "008"], "essay": ["Cities should ban cars.", None]})
        >>> table = claimgraph.load().table(frame)
        >>> table["student"].tolist(), table["words"].tolist(), table["problem"][1]
        (['007', '008'], [4, 0], 'The essay is blank.')
        """
        from claimgraph.inference.frames import with_summary

        return with_summary(self.stream, frame, text_column)

    def _predict(self, documents: Sequence[Document], spans: Sequence[Sequence[range]] | None = None) -> list[Graph]:
        with self._slots.setdefault(os.getpid(), Semaphore(self._backend.calls)):
            return self._backend.predict(documents, spans)

    def _with_spans(self, document: Document, spans: Spans) -> Graph:
        try:
            document, words = spans_as_words(document, spans)
        except ValueError as error:
            raise ClaimgraphError(str(error)) from None
        return self._predict([document], [words])[0]


def _many(texts: str | Iterable[str]) -> Iterable[str]:
    """To iterate over a dict or a DataFrame would give its keys or its columns' names."""
    if isinstance(texts, Mapping | bytes) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise TypeError(
            f"expected a str or an iterable of str, but got {type(texts).__name__}. "
            "Pass the text itself, or the column that holds the texts."
        )
    return [texts] if isinstance(texts, str) else texts


def _documents(texts: Iterable[str], prompts: Prompts) -> Iterator[Document]:
    if prompts is None or isinstance(prompts, str):
        yield from (Document.from_text(text, prompts) for text in texts)
        return
    for text, prompt in zip_longest(texts, prompts, fillvalue=_MISSING):
        if text is _MISSING or prompt is _MISSING:
            raise ClaimgraphError("the numbers of texts and prompts differ. Give one prompt, or one for each text.")
        yield Document.from_text(text, prompt)


def _chunks(documents: Iterable[Document], words: int) -> Iterator[list[Document]]:
    chunk: list[Document] = []
    size = 0
    for document in documents:
        chunk.append(document)
        size += 1 + len(document.words)
        if size >= words:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def load(
    model: str | os.PathLike = "small",
    *,
    backend: str = "auto",
    device: str | None = None,
    threads: int | None = None,
    decoding: str | None = None,
) -> Parser:
    """Load a `Parser` from a bundled model's name, a checkpoint folder or a Hub id. No code of the checkpoint runs.

    `backend` is onnx, torch, or auto: onnx for a parser on a CPU. The default `device` is CUDA, if any.
    `threads` caps the cores in use; for torch, that holds for the whole process.
    `decoding="paper"` gives EDU-AP its paper's post-processing, whose graphs need not be valid.
    Raises ClaimgraphError if the model is missing or damaged, or if an option does not suit it.

    >>> parser = claimgraph.load("small", device="cpu", threads=1)
    >>> isinstance(parser("Cities should ban cars."), claimgraph.Graph)
    True
    """
    folder = find_checkpoint(model).absolute()
    settings: dict[str, Any] = {"backend": backend, "device": device, "threads": threads, "decoding": decoding}
    return Parser(open_backend(folder, **settings), _Source(model, folder, settings))


class _Source:
    """What a parser's pickle holds: the model as the user named it, so that another machine can find it.

    It also holds a hash of the weights, since `datasets` names its cached results after the pickle.
    """

    def __init__(self, model: str | os.PathLike, folder: Path, settings: dict[str, Any]) -> None:
        self._folder, self._settings, self._times = folder, settings, _times(folder)
        self._name = lasting_name(model)

    @cached_property
    def version(self) -> str:
        is_replaced = isinstance(self._name, Path) and _times(self._folder) != self._times
        return f"replaced after {self._times}" if is_replaced else model_version(self._name, self._folder)

    def reduced(self) -> tuple[Callable[..., Parser], tuple]:
        return _load_again, (self._name, self.version, tuple(self._settings.items()))


def _times(folder: Path) -> list[int]:
    return [path.stat().st_mtime_ns for path in checkpoint_files(folder) if path.exists()]


def _load_again(*source: Any) -> Parser:
    """A plain function, since `datasets` would pickle a cached one's code and all that it calls."""
    return _unpickled(*source)


@lru_cache(maxsize=2)  # a worker gets the pickle with every task
def _unpickled(model: str | Path, version: str, settings: tuple[tuple[str, Any], ...]) -> Parser:
    parser = load(model, **dict(settings))
    if parser._source and parser._source.version != version:
        raise ClaimgraphError(
            f"the model {model} has other weights here than when the parser was loaded. "
            "Give every machine the same weights and release of claimgraph, and load it again."
        )
    return parser


@lru_cache(maxsize=2)
def _loaded(model: str | Path, times: tuple[int, ...]) -> Parser:
    """`times` are those of a folder's files, so one that is trained again is loaded again."""
    return load(model)


def parse(text: str, model: str | os.PathLike = "small", *, always_mark: bool = False) -> Graph:
    """Parse one essay into its `Graph`. `model` and the errors are as for `load`. It stays loaded between calls.

    `always_mark` is as for a call of a `Parser`.

    >>> graph = claimgraph.parse(Path("examples/essay.txt").read_text(encoding="utf-8"))
    >>> "Premise" in {component.type for component in graph.components}
    True
    """
    name = lasting_name(model)
    parser = _loaded(name, tuple(_times(name)) if isinstance(name, Path) else ())
    return parser(text, always_mark=always_mark)

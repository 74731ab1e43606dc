"""The pipelines: `argument-mining`, from a text to its graph as a dict, and the tagger's `token-classification`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from torch.utils.data import Dataset
from transformers import Pipeline, TokenClassificationPipeline

from .graph import Graph
from .processing_document import Document, Spans, spans_as_words
from .processing_rows import row_document


class ArgumentMiningPipeline(Pipeline):
    """`pipe(text)`, or `pipe(text, spans=[(start, end), ...])` to fix the components.

    It also takes many texts, such as a column of a data set, or rows with a `text` and perhaps a `prompt`.
    `prompt=` is the task that the writers were set, or one for each text. `decoding=` is EDU-AP's: valid or paper.
    With `always_mark=True`, a text is marked although it seems to make no argument, or not to be in English.
    """

    _load_tokenizer = True
    _load_processor = False
    _load_image_processor = False
    _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._predict = self.model.predictor(self.tokenizer)

    def __call__(self, inputs: Any, *args: Any, prompt: Any = None, **kwargs: Any) -> Any:
        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable | Dataset):
            return super().__call__(inputs, *args, prompt=prompt, **kwargs)
        if kwargs.get("spans") is not None:
            raise ValueError("spans belong to one text. Call the pipeline once for each text.")
        inputs = _stock_input(inputs)
        if not isinstance(prompt, str | None):
            inputs, prompt = _with_prompts(inputs, list(prompt)), None
        return super().__call__(inputs, *args, prompt=prompt, **kwargs) if inputs else []

    def _sanitize_parameters(
        self,
        spans: Spans | None = None,
        prompt: str | None = None,
        decoding: str | None = None,
        always_mark: bool | None = None,
    ) -> tuple[dict, dict, dict]:
        if decoding and not hasattr(self.model.config, "decoding"):
            raise ValueError(f"a {self.model.config.model_type} has no decoding. Leave that out.")
        given = {"spans": spans, "prompt": prompt, "always_mark": always_mark}
        given = {name: value for name, value in given.items() if value is not None}
        return given, {"decoding": decoding} if decoding else {}, {}

    def preprocess(
        self, text: Any, spans: Spans | None = None, prompt: str | None = None, always_mark: bool = False
    ) -> dict[str, Any]:
        if isinstance(text, Mapping) and "text" in text:
            text, prompt = text["text"], text.get("prompt") or prompt
        document = Document.from_text(text, prompt, always_mark)
        if spans is None:
            return {"document": document.warn_of_references("The text")}
        return dict(zip(("document", "spans"), spans_as_words(document, spans), strict=True))

    def _forward(self, inputs: dict[str, Any], **settings: Any) -> dict[str, Any]:
        predict = replace(self._predict, **settings)
        if isinstance(inputs["document"], list):  # with a batch_size
            return {"graph": predict(inputs["document"])}
        return {"graph": predict([inputs["document"]], [inputs["spans"]] if "spans" in inputs else None)[0]}

    def postprocess(self, outputs: dict[str, Graph]) -> dict[str, Any]:
        return outputs["graph"].to_dict()


def _with_prompts(texts: Any, prompts: list[str | None]) -> list[dict[str, Any]]:
    rows = [row if isinstance(row, Mapping) else {"text": row} for row in texts]
    if len(rows) != len(prompts):
        raise ValueError(f"there are {len(rows)} texts and {len(prompts)} prompts. Give one, or one for each text.")
    return [{**row, "prompt": prompt} for row, prompt in zip(rows, prompts, strict=True)]


def _stock_input(many: Any) -> Any:
    """transformers takes only a list, a torch data set or a generator for many inputs."""
    if isinstance(many, Mapping) or hasattr(many, "columns"):  # to iterate over it gives the names of its columns
        raise TypeError(f"expected texts, but got a {type(many).__name__}. Pass the column that holds them.")
    if not hasattr(many, "__len__"):
        return (item for item in many)
    return many if isinstance(many, Dataset) else list(many)


class TaggingPipeline(TokenClassificationPipeline):
    """The tagger's components, as the stock pipeline gives entities.

    The stock one joins punctuation to the word before it, reads a whole essay as one paragraph, and takes each tag
    on its own, so few of its spans would be the model's. Here every `aggregation_strategy` gives whole components,
    and `none` gives their words. A word has its component's score, and one outside has None.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._predict = self.model.predictor(self.tokenizer)

    def check_model_type(self, supported_models: Any) -> None:
        """transformers knows only its own classes."""

    def __call__(self, inputs: Any, **kwargs: Any) -> Any:
        return super().__call__(inputs if isinstance(inputs, str) else _stock_input(inputs), **kwargs)

    def preprocess(self, text: Any, is_split_into_words: bool = False, **_: Any) -> Iterator[dict[str, Any]]:
        document = row_document({"tokens": text}) if is_split_into_words else Document.from_text(text)
        yield {"document": document, "is_last": True}

    def _forward(self, inputs: dict[str, Any]) -> dict[str, Any]:
        is_batch = isinstance(inputs["document"], list)
        graphs = self._predict(inputs["document"] if is_batch else [inputs["document"]])
        return {**inputs, "graph": graphs if is_batch else graphs[0]}

    def postprocess(
        self, outputs: list[dict[str, Any]], aggregation_strategy: str = "none", ignore_labels: Any = ("O",)
    ) -> list[dict[str, Any]]:
        document, entities = outputs[0]["document"], []
        for words, name, score in _runs(document, outputs[0]["graph"]):
            if aggregation_strategy != "none":
                entities.append({"entity_group": name, "score": score, **_place(document, words)})
                continue
            for word in words:
                tag = name if name == "O" else f"{'B' if word == words.start else 'I'}-{name}"
                entities.append(
                    {"entity": tag, "score": score, "index": word, **_place(document, range(word, word + 1))}
                )
        return [entity for entity in entities if entity.get("entity_group", entity.get("entity")) not in ignore_labels]


def _runs(document: Document, graph: Graph) -> list[tuple[range, str, float | None]]:
    """The words of each component with its type and score, and as O the words between them."""
    runs: list[tuple[range, str, float | None]] = []
    done = 0
    for component in graph.components:
        words = document.touched(component.start, component.end)
        runs += [(range(done, words.start), "O", None), (words, component.type, component.score)]
        done = words.stop
    return [run for run in [*runs, (range(done, len(document.words)), "O", None)] if run[0]]


def _place(document: Document, words: range) -> dict[str, Any]:
    start, end = document.offsets(words)
    return {"word": document.text[start:end], "start": start, "end": end}

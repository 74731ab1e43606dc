"""The `argument-mining` pipeline: a text in, its graph out as a dict."""

from typing import Any

from transformers import Pipeline

from .graph import Graph
from .processing_document import Document, Spans, spans_as_words


class ArgumentMiningPipeline(Pipeline):
    """`pipe(text)`, or `pipe(text, spans=[(start, end), ...])` to fix the components.

    `prompt=` is the task that the writer was set, for a model that reads it.
    """

    _load_tokenizer = True
    _load_processor = False
    _load_image_processor = False
    _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._predict = self.model.predictor(self.tokenizer)

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(inputs, list | tuple) and not inputs:
            return []
        if kwargs.get("spans") is not None and not isinstance(inputs, str):
            raise ValueError("spans belong to one text. Call the pipeline once for each text.")
        return super().__call__(list(inputs) if isinstance(inputs, tuple) else inputs, *args, **kwargs)

    def _sanitize_parameters(self, spans: Spans | None = None, prompt: str | None = None) -> tuple[dict, dict, dict]:
        given = {"spans": spans, "prompt": prompt}
        return {name: value for name, value in given.items() if value is not None}, {}, {}

    def preprocess(self, text: str, spans: Spans | None = None, prompt: str | None = None) -> dict[str, Any]:
        document = Document.from_text(text, prompt)
        if spans is None:
            return {"document": document.warn_of_references("The text")}
        return dict(zip(("document", "spans"), spans_as_words(document, spans), strict=True))

    def _forward(self, inputs: dict[str, Any]) -> dict[str, Any]:
        if isinstance(inputs["document"], list):  # with a batch_size
            return {"graph": self._predict(inputs["document"])}
        return {"graph": self._predict([inputs["document"]], [inputs["spans"]] if "spans" in inputs else None)[0]}

    def postprocess(self, outputs: dict[str, Graph]) -> dict[str, Any]:
        return outputs["graph"].to_dict()

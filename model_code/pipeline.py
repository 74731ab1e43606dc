"""The `argument-mining` pipeline: a text in, its graph out as a dict."""

from typing import Any

from transformers import Pipeline

from .document import Document
from .graph import Graph


class ArgumentMiningPipeline(Pipeline):
    _load_tokenizer = True
    _load_processor = False
    _load_image_processor = False
    _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._predict = self.model.predictor(self.tokenizer)

    def _sanitize_parameters(self) -> tuple[dict, dict, dict]:
        return {}, {}, {}

    def preprocess(self, text: str) -> dict[str, Any]:
        return {"document": Document.from_text(text)}

    def _forward(self, inputs: dict[str, Any]) -> dict[str, Graph]:
        return {"graph": self._predict([inputs["document"]])[0]}

    def postprocess(self, outputs: dict[str, Graph]) -> dict[str, Any]:
        return outputs["graph"].to_dict()

"""The `document` view: one row per essay, shaped like graph JSON."""

from typing import Any

from claimgraph.dataset_script.corpus import Essay
from claimgraph.model_code.document import Document


def document_row(essay: Essay) -> dict[str, Any]:
    graph = essay.graph
    document = Document.from_text(graph.text)
    return {
        "id": graph.id,
        "text": graph.text,
        "title": document.title_text,
        "prompt": essay.prompt,
        "paragraphs": document.paragraph_offsets(),
        "components": [_without_score(component) for component in graph.components],
        "relations": [_without_score(relation) for relation in graph.relations],
        **({"elements": [_without_score(element) for element in graph.elements]} if graph.elements else {}),
    }


def _without_score(item: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(item).items() if name != "score"}

"""Count the gold annotations that a model can never learn, by cause."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from claimgraph.model_code.configuration import EduApConfig, ParserConfig, SegmenterConfig
from claimgraph.model_code.graph import Component
from claimgraph.model_code.processing_document import Document
from claimgraph.model_code.processing_edu_ap import edu_blocks
from claimgraph.model_code.processing_labels import Example, edu_labels


def unlearnable(examples: Iterable[Example], config: Any) -> Counter[str]:
    if isinstance(config, SegmenterConfig):  # it needs only each unit's first word
        return Counter()
    return Counter(cause for example in examples for cause in _causes(example, config))


def _causes(example: Example, config: Any) -> Iterator[str]:
    document, graph, scheme = example.document, example.graph, config.get_scheme()
    spans = example.gold_spans()
    yield from (_why_no_span(document, component) for component in graph.components if component.id not in spans)
    places = {id_: document.paragraph_of(span.start) for id_, span in spans.items()}
    if isinstance(config, EduApConfig):
        blocks = edu_labels(document, graph, edu_blocks(document, example.edu_starts), scheme)
        places = {id_: index for index, block in enumerate(blocks) for id_ in block.last_nodes}
        yield from ["components that have no EDU of their own"] * (len(spans) - len(places))
    is_parser = isinstance(config, ParserConfig)
    if is_parser:
        short = [span for span in spans.values() if len(span) < config.min_component_words]
        yield from ["components shorter than min_component_words"] * len(short)
    if not scheme.links:
        return
    order, linked = {id_: index for index, id_ in enumerate(places)}, set()
    for relation in graph.relations:
        if relation.source not in places or relation.target not in places:
            yield "relations of such components"
        elif places[relation.source] != places[relation.target] and not (is_parser and scheme.across_paragraphs):
            yield "relations between paragraphs"
        elif is_parser and abs(order[relation.source] - order[relation.target]) > config.max_link_distance:
            yield "relations longer than max_link_distance"
        elif scheme.structure == "forest" and relation.source in linked:
            yield "further relations from one component, in a forest"
        else:
            linked.add(relation.source)


def _why_no_span(document: Document, component: Component) -> str:
    words = document.touched(component.start, component.end)
    if not words:
        return "components with no word"
    if document.paragraph_of(words.start) < 0:
        return "components in a title"
    if not document.in_one_paragraph(words):
        return "components that cross a paragraph break"
    return "components that overlap another"

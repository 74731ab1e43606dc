"""Parse what the readers found, so that each graph keeps its essay's id, file and row."""

from collections.abc import Iterable, Iterator
from itertools import tee

from claimgraph.inference.parser import Parser
from claimgraph.inputs.submission import Essay


def parse_essays(
    parser: Parser, essays: Iterable[Essay], prompt: str | None = None, always_mark: bool = False
) -> Iterator[Essay]:
    """Every essay with its graph, in order. `prompt` is for those with none of their own."""
    kept, for_texts, for_prompts, for_warnings = tee(essays, 4)
    texts, prompts = (essay.text for essay in for_texts), (essay.prompt or prompt for essay in for_prompts)
    graphs = parser._stream(texts, prompts, (str(essay.id) for essay in for_warnings), always_mark)
    return (essay.with_graph(graph) for graph, essay in zip(graphs, kept, strict=True))

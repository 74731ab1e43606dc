"""What several commands share: options, the progress bar, and how a batch with failures ends."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from claimgraph.files import spool
from claimgraph.inputs.submission import Essay
from claimgraph.model_code.graph import Graph
from claimgraph.report.outputs import FORMATS, Output

Model = Annotated[str, typer.Option("--model", "-m", help="A bundled name, a checkpoint folder or a Hub id.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda, cuda:1 and so on. The default is a GPU if there is one.")]
DataDir = Annotated[
    Path | None,
    typer.Option("--data-dir", "--data_dir", help="The corpus's zip or folder. The default is CLAIMGRAPH_DATA."),
]
Backend = Annotated[str, typer.Option(help="onnx, torch, or auto: onnx for a parser on a CPU, and otherwise torch.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Use at most this many cores. The default is all.")]
FormatName = Annotated[
    str | None,
    typer.Option("--format", "-f", help=f"{', '.join(FORMATS)}. The default follows the suffix of -o, else is tree."),
]
OutputPaths = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        help="Write to this file; for brat, or a batch as aif, to this new folder. .xlsx and .parquet hold the "
        "summary. Repeat it to write several.",
    ),
]

T = TypeVar("T")
logger = logging.getLogger(__name__)


def with_progress(
    items: Iterable[T], total: int | Callable[[], int], *, done: int = 0, wanted: bool = True
) -> Iterable[T]:
    """Show a progress bar, in a terminal and for more than one item. A `total` that is slow to count is a function."""
    if not wanted or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    total = total() if callable(total) else total
    return tqdm(items, total=total, initial=done, unit="essay", disable=total < 2, leave=False)


def noting_failures(essays: Iterable[Essay], failures: list[str]) -> Iterator[Essay]:
    """All the essays. The reason of each that failed is logged, and added to `failures`."""
    for essay in essays:
        for note in essay.notes:
            note.log()
        if essay.origin.state == "failed":
            logger.error(essay.origin.problem)
            failures.append(str(essay.origin.problem))
        yield essay


def write_batch(graphs: Iterator[Graph], outputs: Sequence[Output], failures: list[str], *, is_predicted: bool) -> None:
    """Save the graphs, and end the batch. If no essay was read, an earlier output stays as it is."""
    written, start = 0, []

    def counted(graphs: Iterable[Graph]) -> Iterator[Graph]:
        nonlocal written
        for graph in graphs:
            written += graph.origin.state == "read"
            yield graph

    graphs = counted(graphs)
    for graph in graphs:
        start.append(graph)
        if written:
            with spool(chain(start, graphs)) if len(outputs) > 1 else nullcontext(chain(start, graphs)) as kept:
                for output in outputs:
                    output.save(kept, failures)
                    if is_predicted:
                        output.note_predictions()
    end_batch(written, failures)


def end_batch(written: int, failures: list[str]) -> None:
    """Exit with 1 if any input failed."""
    if failures:
        if (total := written + len(failures)) > 1:
            logger.error(f"{len(failures)} of {total} inputs could not be read.")
        raise typer.Exit(1)

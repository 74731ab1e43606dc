"""`claimgraph parse` with an output file: a job that can resume, and that a launcher's processes can share."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from claimgraph.checkpoints.bundles import bundled_names
from claimgraph.checkpoints.folders import find_checkpoint, model_digest
from claimgraph.cli.common import end_batch, with_progress
from claimgraph.files import Spool, digest_of, spool
from claimgraph.inference.journal import Journal
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.sources import Source
from claimgraph.inputs.submission import Essay
from claimgraph.model_code.graph import Graph
from claimgraph.report.outputs import Output

logger = logging.getLogger(__name__)


def journal_for(
    output: Path,
    sources: Sequence[Source],
    options: ReadOptions,
    model: str,
    backend: str,
    prompt: str | None,
    always_mark: bool,
) -> Journal:
    more = [options.prompt_column, *options.keep_columns]
    first = repr(options).partition(", prompt_column")[0] + ")"
    job = {
        "input": digest_of(dict.fromkeys(source.path for source in sources if not source.is_skipped)),
        "choice of columns or encoding": first + (repr(more) if any(more) else ""),
        "model": model_digest(find_checkpoint(model)),
        "backend": backend,
        "prompt": repr(prompt),
        **({"choice of --always-mark": "on"} if always_mark else {}),
    }
    return Journal(output.resolve(), job, model if model in bundled_names() else None)


def run_job(
    journal: Journal,
    outputs: Sequence[Output],
    essays: Iterator[Essay],
    failures: list[str],
    parse: Callable[[Iterator[Essay]], Iterator[Graph]],
    total: Callable[[], int],
    *,
    resume: bool,
) -> None:
    """Parse this process's share of the essays that have no graph yet. `failures` grows as `essays` are read.

    The journal is named after the first output.
    """
    counter = count()
    with journal.locked(resume=resume), spool() as seen:
        readable = (essay for essay, _ in zip(_readable(essays, seen), counter, strict=False))
        share = islice(readable, journal.rank, None, journal.world_size)
        try:
            if done := journal.skip_done(share):
                logger.info(f"Resuming after {done} essays.")
            wanted = not journal.rank
            journal.append(with_progress(parse(share), lambda: total() // journal.world_size, done=done, wanted=wanted))
            read = next(counter)
            with journal.finishing() as is_last:
                if not is_last:  # it must not fail for bad inputs, since the launcher would then stop the others
                    logger.info(f"{journal.path} is complete. The last process to finish writes {journal.output}.")
                    return
                if read:  # if nothing could be read, an earlier output stays as it is
                    _save(journal, outputs, seen, failures)
        except (KeyboardInterrupt, OSError):
            if not journal.is_empty:
                logger.warning(f"The graphs so far are in {journal.path}. To finish, run again with --resume.")
            raise
    end_batch(read, failures)


def _readable(essays: Iterable[Essay], seen: Spool[Essay]) -> Iterator[Essay]:
    """The journal holds only graph JSON, so each essay's file, row and problem wait in `seen`."""
    for essay in essays:
        seen.append(replace(essay, text=""))
        if essay.is_read:
            yield essay


def _save(journal: Journal, outputs: Sequence[Output], seen: Spool[Essay], failures: list[str]) -> None:
    for output in reversed(outputs):
        if output is outputs[0] and (output.format, journal.world_size) == ("jsonl", 1):
            journal.path.replace(journal.output)
        else:
            with closing(journal.graphs()) as graphs:
                output.save((essay.named(next(graphs) if essay.is_read else None) for essay in seen), failures)
        output.note_predictions()

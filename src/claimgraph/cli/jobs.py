"""`claimgraph parse` with an output file: a job that can resume, and that a launcher's processes can share."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path

from claimgraph.checkpoints.bundles import bundled_names
from claimgraph.checkpoints.folders import find_checkpoint, model_digest
from claimgraph.cli.common import end_batch, with_progress
from claimgraph.files import digest_of
from claimgraph.inference.journal import Journal
from claimgraph.inputs.essays import Essay
from claimgraph.inputs.sources import ReadOptions, Source
from claimgraph.model_code.graph import Graph
from claimgraph.report.outputs import Output

logger = logging.getLogger(__name__)


def journal_for(
    output: Path, sources: Sequence[Source], options: ReadOptions, model: str, backend: str, prompt: str | None
) -> Journal:
    job = {
        "input": digest_of(source.path for source in sources),
        "choice of columns or encoding": repr(options),
        "model": model_digest(find_checkpoint(model)),
        "backend": backend,
        "prompt": repr(prompt),
    }
    return Journal(output.resolve(), job, model if model in bundled_names() else None)


def run_job(
    journal: Journal,
    output: Output,
    essays: Iterator[Essay],
    failures: list[str],
    parse: Callable[[Iterator[Essay]], Iterator[Graph]],
    total: Callable[[], int],
    *,
    resume: bool,
) -> None:
    """Parse this process's share of the essays that have no graph yet. `failures` grows as `essays` are read."""
    # Every process reads all input, and one is enough to say what is wrong with it.
    logging.getLogger("claimgraph.inputs").setLevel(logging.CRITICAL if journal.rank else logging.NOTSET)
    counter = count()
    share = islice((essay for essay, _ in zip(essays, counter, strict=False)), journal.rank, None, journal.world_size)
    with journal.locked(resume=resume):
        if done := journal.skip_done(share):
            logger.info(f"Resuming after {done} essays.")
        graphs = with_progress(parse(share), lambda: total() // journal.world_size, done=done, wanted=not journal.rank)
        try:
            journal.append(graphs)
            read = next(counter)
            with journal.finishing() as is_last:
                if not is_last:  # it must not fail for bad inputs, since the launcher would then stop the others
                    logger.info(f"{journal.path} is complete. The last process to finish writes {journal.output}.")
                    return
                if read and (output.format, journal.world_size) == ("jsonl", 1):
                    journal.path.replace(journal.output)
                elif read:  # if nothing could be read, an earlier output stays as it is
                    output.save(journal.graphs(), failures)
        except (KeyboardInterrupt, OSError):
            if not journal.is_empty:
                logger.warning(f"The graphs so far are in {journal.path}. To finish, run again with --resume.")
            raise
    end_batch(read, failures)

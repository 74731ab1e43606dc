"""`claimgraph parse` with an output file: a job that can resume, and that a launcher's processes can share."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from claimgraph.checkpoints.folders import checkpoint_files, find_checkpoint
from claimgraph.cli.common import end_batch, with_progress
from claimgraph.files import digest_of
from claimgraph.inference.journal import Journal
from claimgraph.inputs.essays import Essay
from claimgraph.inputs.sources import ReadOptions, Source
from claimgraph.model_code.graph import Graph
from claimgraph.report.outputs import Output

logger = logging.getLogger(__name__)


def fingerprints(
    sources: Sequence[Source], options: ReadOptions, model: str, backend: str, prompt: str | None
) -> dict[str, str]:
    return {
        "input": digest_of(source.path for source in sources),
        "choice of columns or encoding": repr(options),
        "model": digest_of(checkpoint_files(find_checkpoint(model))),
        "backend": backend,
        "prompt": repr(prompt),
    }


@dataclass(frozen=True)
class Job:
    """`failures` grows as the essays are read."""

    output: Output
    fingerprints: dict[str, str]
    failures: list[str]

    def run(
        self,
        essays: Iterator[Essay],
        parsed: Callable[[Iterator[Essay]], Iterator[Graph]],
        total: Callable[[], int],
        *,
        resume: bool,
    ) -> None:
        assert self.output.path
        journal = Journal.of_this_process(self.output.path, self.fingerprints)
        # Every process reads all input, and one is enough to say what is wrong with it.
        logging.getLogger("claimgraph.inputs").setLevel(logging.CRITICAL if journal.rank else logging.NOTSET)
        read = count()
        own = journal.share(essay for essay, _ in zip(essays, read, strict=False))
        with journal.held(resume=resume):
            if done := journal.skip_done(own):
                logger.info(f"Resuming after {done} essays.")
            graphs = with_progress(
                parsed(own), lambda: total() // journal.world_size, done=done, wanted=not journal.rank
            )
            try:
                journal.append(graphs)
                self._finish(journal, next(read))
            except (KeyboardInterrupt, OSError):
                if not journal.is_empty:
                    logger.warning(f"The graphs so far are in {journal.path}. To finish, run again with --resume.")
                raise

    def _finish(self, journal: Journal, essays: int) -> None:
        """Only the last process fails for bad inputs, since a launcher stops all the others when one does."""
        with journal.finishing() as is_last:
            if not is_last:
                logger.info(f"{journal.path} is complete. The last process to finish writes {journal.output}.")
                return
            if essays and (self.output.format, journal.world_size) == ("jsonl", 1):
                journal.path.replace(journal.output)
            elif essays:  # if nothing could be read, an earlier output stays as it is
                self.output.save(journal.graphs(), self.failures)
        end_batch(essays, self.failures)

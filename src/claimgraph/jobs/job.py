"""A job: read essays or annotations, parse the essays, and save the graphs."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from claimgraph.cache import digest_of
from claimgraph.checkpoints.folders import find_checkpoint, model_digest
from claimgraph.errors import UsageError
from claimgraph.formats.reading import files_of, read_graphs
from claimgraph.inference.essays import parse_essays
from claimgraph.inference.parser import Parser, load
from claimgraph.inputs.essays import count_essays, read_essays
from claimgraph.inputs.options import KEYWORDS, ReadOptions
from claimgraph.inputs.readers import TABLES
from claimgraph.inputs.sources import Source, find_sources, is_batch
from claimgraph.inputs.submission import Essay, Note
from claimgraph.jobs.journal import Journal, Tell
from claimgraph.jobs.outputs import Output, choose_outputs
from claimgraph.model_code.graph import ARGUMENT, ENGLISH, Graph
from claimgraph.overwriting import Guard
from claimgraph.report.facts import withheld
from claimgraph.report.formats import DOCX
from claimgraph.spool import Spool, spool

_UNMARKED: dict[str | None, str] = {ENGLISH: "does not look like English", ARGUMENT: "seems to make no argument"}
Paths = str | os.PathLike | Iterable[str | os.PathLike]
# Wraps the essays as they are parsed. It is also given a way to count them all, and how many were done before.
Progress = Callable[[Iterable[Essay], Callable[[], int], int], Iterable[Essay]]


@dataclass
class Outcome:
    """How many essays were read, and the reason of each input that failed. `tell` gets each note as it comes."""

    read: int = 0
    failures: list[str] = field(default_factory=list)
    tell: Tell = field(default=Note.log, repr=False)

    def counting(self, essays: Iterable[Essay]) -> Iterator[Essay]:
        for essay in essays:
            failure = [str(essay.problem)] if essay.state == "failed" else []
            for note in [*essay.notes, *(Note(reason, logging.ERROR) for reason in failure)]:
                self.tell(note)
            self.read += essay.is_read
            self.failures += failure
            yield essay

    def save(self, essays: Iterator[Essay], outputs: Sequence[Output]) -> None:
        """If no essay was read, that is a failure, and an earlier output stays as it is."""
        start = []
        for essay in essays:
            start.append(essay)
            if essay.is_read:
                with (spool if len(outputs) > 1 else nullcontext)(chain(start, essays)) as kept:
                    for note in chain.from_iterable(output.save(kept) for output in outputs):
                        self.tell(note)
                return
        for essay in start:
            if essay.state == "skipped":
                self.failures.append(f"{essay.file or essay.id}: {essay.problem}")
                self.tell(Note(self.failures[-1], logging.ERROR))


@dataclass(frozen=True)
class Job:
    """What to read, and how to parse it. `loading` has the arguments of `load` for a `model` that is named.

    `by_name` has the options of the sources that have their own.
    """

    sources: Sequence[Source]
    options: ReadOptions
    model: str | Parser
    loading: Mapping[str, Any] = field(default_factory=dict)
    prompt: str | None = None
    always_mark: bool = False
    by_name: Mapping[str, ReadOptions] = field(default_factory=dict)
    progress: Progress = lambda essays, total, done: essays
    wording: Path | None = None

    def count(self) -> int:
        return count_essays(self.sources, self.options)

    def results(self, outcome: Outcome) -> Iterator[Essay]:
        """Every essay, with its graph or the reason for none."""
        essays = outcome.counting(read_essays(self.sources, self.options, self.by_name))
        return iter(self.progress(self._parsed(essays, outcome.tell), self.count, 0))

    def write(self, format: str | None, paths: list[Path], is_batch: bool, overwrite: bool, resume: bool) -> Outcome:
        """Save the results. With a file among the outputs, the job can resume, and a launcher's processes share it."""
        if self.options.needs_table and not any(source.is_table for source in self.sources):
            raise UsageError(f"columns belong to a table, and no input is one. Its name ends in {', '.join(TABLES)}.")
        folder, inputs = Path(str(self.model)).expanduser(), [one.path for one in self.sources if not one.is_skipped]
        guard = Guard([*inputs, *folder.glob("*.safetensors"), *folder.glob("*.json")], overwrite)
        outputs, outcome = choose_outputs(format, paths, is_batch, guard, self.wording), Outcome()
        hands_back = any(output.format == DOCX.name for output in outputs)
        job = replace(self, options=replace(self.options, keeps_originals=hands_back))
        if outputs[0].path and outputs[0].is_stored:
            fingerprint = {
                "input": digest_of(dict.fromkeys(path for path in inputs if path != Path("/dev/stdin"))),
                "choice of columns or encoding": repr(self.options),
                "backend": self.loading.get("backend", "auto"),
                "prompt": repr(self.prompt),
                "choice of --always-mark": repr(self.always_mark),
            }
            journal = Journal(outputs[0].path.resolve(), fingerprint, model_digest(find_checkpoint(str(self.model))))
            return job._through(journal, outputs, resume)
        if resume or int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise UsageError("only a job that writes to a file can resume, or run in several processes. Add -o.")
        outcome.save(job.results(outcome), outputs)
        return outcome

    def _parsed(self, essays: Iterator[Essay], tell: Tell) -> Iterator[Essay]:
        for first in essays:
            if not first.is_read:  # a mistyped name fails before the model is loaded
                yield first
                continue
            parser = self.model if isinstance(self.model, Parser) else load(self.model, **self.loading)
            for essay in parse_essays(parser, chain([first], essays), self.prompt, self.always_mark):
                if (why := _UNMARKED.get(withheld(essay))) and (flag := self.options.names.get("always_mark")):
                    tell(Note(f"{essay.id} {why}, and is left unmarked. To mark it anyway, add {flag}."))
                yield essay

    def _through(self, journal: Journal, outputs: Sequence[Output], resume: bool) -> Outcome:
        """Parse this process's share of the essays that have no graph yet. The last process writes the outputs."""
        outcome = Outcome()
        # Every process reads all input, and one is enough to say what is wrong with it.
        reading = Outcome(tell=lambda note: None) if journal.rank else outcome
        with journal.locked(resume, outcome.tell), spool() as seen:
            essays = _readable(reading.counting(read_essays(self.sources, self.options)), seen)
            share = islice(essays, journal.rank, None, journal.world_size)
            if done := journal.skip_done(share):
                outcome.tell(Note(f"Resuming after {done} essays.", logging.INFO))
            parsed: Iterable[Essay] = self._parsed(share, outcome.tell)
            if not journal.rank:
                parsed = self.progress(parsed, lambda: self.count() // journal.world_size, done)
            journal.append(parsed)
            with journal.finishing(outcome.tell) as is_last, closing(journal.graphs()) as graphs:
                if not is_last:  # it must not fail for bad inputs, since the launcher would then stop the others
                    return Outcome()
                outcome.save((essay.with_graph(next(graphs)) if essay.is_read else essay for essay in seen), outputs)
            if journal.rank:  # the first process may have ended long ago
                for reason in reading.failures:
                    outcome.tell(Note(reason, logging.ERROR))
        return reading


def _readable(essays: Iterable[Essay], seen: Spool[Essay]) -> Iterator[Essay]:
    """The journal holds only graph JSON, so each essay's file, row and problem wait in `seen`."""
    for essay in essays:
        seen.append(replace(essay, text=""))
        if essay.is_read:
            yield essay


def parse_files(
    inputs: Paths,
    outputs: Paths,
    *,
    model: str | os.PathLike = "small",
    format: str | None = None,
    prompt: str | None = None,
    always_mark: bool = False,
    overwrite: bool = False,
    resume: bool = False,
    wording: str | os.PathLike | None = None,
    **options: Any,
) -> Outcome:
    """Do what `claimgraph parse` does. Its other flags are keywords too, such as `text_column` and `device`.

    The result has the number of essays that were `read`, and the reason of each input that failed in `failures`.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     claimgraph.parse_files("examples/essay.txt", [f"{folder}/report.html", f"{folder}/graph.json"])
    Outcome(read=1, failures=[])
    """
    loading: dict[str, Any] = {name: options.pop(name) for name in ("backend", "device", "threads") if name in options}
    name = model if isinstance(model, str) else str(Path(model).absolute())
    paths, reading = _paths(inputs), ReadOptions(**options, names=KEYWORDS)
    if not paths:
        raise UsageError("no essay was given. Name a file or a folder.")
    job = Job(
        find_sources(paths), reading, name, loading, prompt, always_mark, wording=Path(wording) if wording else None
    )
    return job.write(format, _paths(outputs), is_batch(paths), overwrite, resume)


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))


def convert(
    source: Path, format: str | None, paths: Sequence[Path], overwrite: bool, wording: Path | None = None
) -> Outcome:
    """Save annotations in other formats. An entry that cannot be read counts as an essay with that reason."""
    essays = (
        Essay.of_graph(item) if isinstance(item, Graph) else Essay.unread(f"{source.stem}-{number}", item)
        for number, item in enumerate(read_graphs(source), 1)
    )
    start, outcome = list(islice(essays, 2)), Outcome()
    guard = Guard(files_of([source]), overwrite)
    outputs = choose_outputs(format, paths, source.is_dir() or len(start) > 1, guard, wording)
    outcome.save(outcome.counting(chain(start, essays)), outputs)
    return outcome

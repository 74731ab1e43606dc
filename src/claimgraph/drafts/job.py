"""What `claimgraph compare` does: read both sides, parse what is no stored graph, compare, and save."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from claimgraph.corrections.saved import SavedCorrections, current
from claimgraph.drafts.classes import compare_classes, holds_graphs, stored_essays
from claimgraph.drafts.outputs import choose_outputs
from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.formats.reading import files_of
from claimgraph.inference.parser import Parser, load
from claimgraph.inputs.options import ReadOptions
from claimgraph.inputs.sources import Source, find_sources, is_batch
from claimgraph.inputs.submission import Essay, Note
from claimgraph.jobs.job import Job, Outcome, Progress
from claimgraph.overwriting import Guard
from claimgraph.report.students import with_students


@dataclass(frozen=True)
class ComparingJob:
    """`loading` has the arguments of `load`. `corrections` is a folder that the demo saved them in."""

    old: Path
    new: Path
    options: ReadOptions
    model: str
    loading: Mapping[str, Any]
    always_mark: bool
    corrections: Path | None
    progress: Progress

    def write(self, format: str | None, paths: Sequence[Path], overwrite: bool) -> bool:
        """Returns whether all went well: no input failed, and no pair was unclear. A lone draft is no failure."""
        if self.corrections and not self.corrections.is_dir():
            raise UsageError(
                f"{self.corrections} is no folder. Give --corrections the one that the demo saved them in."
            )
        sides = self.old, self.new
        sources = [None if holds_graphs(path) else find_sources([path]) for path in sides]
        inputs = [source.path for own in sources for source in own or [] if not source.is_skipped]
        stored = files_of(path for path, own in zip(sides, sources, strict=True) if own is None)
        outputs, outcome = choose_outputs(format, paths, Guard([*inputs, *stored], overwrite)), Outcome()
        old, new = (self._essays(path, own, outcome) for path, own in zip(sides, sources, strict=True))
        if not all(any(essay.is_read for essay in side) for side in (old, new)):
            return False
        are_files = len(old) == len(new) == 1 and not any(
            path.is_dir() or (own and is_batch([path])) for path, own in zip(sides, sources, strict=True)
        )
        students = compare_classes(old, new, are_files=are_files)
        for student in students:
            message = f"{student.name}: {student.problem}"
            if student.needs_mending:
                outcome.tell(Note(message, logging.ERROR))
            elif student.problem and student.essay.is_read and any(own.path or own.format != "text" for own in outputs):
                outcome.tell(Note(message))
        for output in outputs:
            output.save(students, not are_files)
        return not outcome.failures and not any(student.needs_mending for student in students)

    @cached_property
    def _parser(self) -> Parser:
        return load(self.model, **self.loading)

    def _essays(self, path: Path, sources: Sequence[Source] | None, outcome: Outcome) -> list[Essay]:
        def tell(note: Note) -> None:
            """A note may name only an id, which both sides have."""
            note._replace(text=note.text if str(path) in note.text else f"{path}: {note.text}").log()

        outcome = Outcome(failures=outcome.failures, tell=tell)
        if sources is None:
            found = outcome.counting(stored_essays(path))
        else:
            job = Job(sources, self.options, self._parser, always_mark=self.always_mark, progress=self.progress)
            found = job.results(outcome)
        essays = list(with_students(found))
        for index, place in enumerate(SavedCorrections(self.corrections).places(essays) if self.corrections else []):
            try:
                essays[index] = current(essays[index], place)
            except ClaimgraphError as error:
                outcome.tell(Note(str(error)))
        return essays

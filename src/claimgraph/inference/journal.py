"""The graphs of a long job, kept as they come in a `.partial` file, so that it can resume or be shared.

Under a launcher, process r of n takes every nth essay into a file of its own, and the last to finish merges them.
"""

import glob
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, Self, TypeVar

from filelock import FileLock, Timeout

from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.files import write_json
from claimgraph.formats.graph_json import write_json_lines
from claimgraph.inputs.essays import Essay
from claimgraph.model_code.graph import Graph

FORMAT_VERSION = 1

T = TypeVar("T")


@dataclass(frozen=True)
class Journal:
    """One process's part. `job` holds a fingerprint of each thing that must not change, by name."""

    output: Path
    job: dict[str, str]
    rank: int = 0
    world_size: int = 1

    @classmethod
    def of_this_process(cls, output: Path, job: dict[str, str]) -> Self:
        return cls(output.resolve(), job, int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1)))

    @property
    def path(self) -> Path:
        part = f"-{self.rank + 1}-of-{self.world_size}" if self.world_size > 1 else ""
        return self.output.with_name(f"{self.output.name}.partial{part}")

    @property
    def is_empty(self) -> bool:
        return not (self.path.exists() and self.path.stat().st_size)

    def share(self, items: Iterable[T]) -> Iterator[T]:
        return islice(items, self.rank, None, self.world_size)

    @contextmanager
    def held(self, *, resume: bool) -> Iterator[None]:
        """Lock the part, and check that it may be continued. If it stays empty, nothing is left behind."""
        self.output.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(_locked(self._beside("lock"), timeout=0))
            except Timeout:
                raise ClaimgraphError(f"another process is writing {self.path}. Wait for it, or stop it.") from None
            self._check(resume)
            try:
                self._note(finished=False)
                self.path.touch()
                yield
            finally:
                if self.is_empty and not (self.world_size > 1 and self._noted().get("finished")):
                    self._remove()

    def skip_done(self, essays: Iterator[Essay]) -> int:
        """Take from `essays` those that have a graph, and count them. A line that was cut short is dropped."""
        done = 0
        with self.path.open("r+b") as file:
            end = 0
            for line in file:
                try:
                    graph = json.loads(line if line.endswith(b"\n") else b"")
                except ValueError:
                    break
                if next(essays, None) != Essay(graph["id"], graph["text"]):
                    raise self._changed("input")
                done, end = done + 1, end + len(line)
            file.truncate(end)
        return done

    def append(self, graphs: Iterable[Graph]) -> None:
        with self.path.open("a", encoding="utf-8", newline="", buffering=1) as file:
            write_json_lines(graphs, file)
            os.fsync(file.fileno())

    @contextmanager
    def finishing(self) -> Iterator[bool]:
        """Whether every part is finished, and this process is to write the output. If it does, the parts go."""
        with _locked(self.output.with_name(f".{self.output.name}.lock"), timeout=-1):
            self._note(finished=True)
            notes = [part._noted() for part in self._parts()]
            is_last = all(note.get("finished") for note in notes)
            if is_last and any(note.get("job") != self.job for note in notes):
                raise ClaimgraphError(
                    f"the processes that write {self.output} had different inputs or models. "
                    f"Delete {self.output}.partial*, and give all the same command."
                )
            yield is_last
            for part in self._parts() if is_last else []:
                part._remove()

    def graphs(self) -> Iterator[Graph]:
        """Of all parts, in the order of the input."""
        with ExitStack() as stack:
            files = [stack.enter_context(part.path.open("rb")) for part in self._parts()]
            for line in filter(None, chain.from_iterable(zip_longest(*files))):
                yield Graph.from_dict(json.loads(line))

    def _check(self, resume: bool) -> None:
        others = set(self.output.parent.glob(f"{glob.escape(self.output.name)}.partial*"))
        if others := others - {part.path for part in self._parts()}:
            raise UsageError(
                f"{min(others)} is from a job with another number of processes. Resume with that number, or delete it."
            )
        if self.is_empty:
            return
        if not resume:
            raise UsageError(f"{self.path} holds an unfinished job. Add --resume to finish it, or delete that file.")
        note = self._noted()
        if note.get("format_version") != FORMAT_VERSION:
            raise ClaimgraphError(f"{self.path} lacks a readable {self._beside('job').name} beside it. Delete it.")
        for name, value in self.job.items():
            if note["job"].get(name) != value:
                raise self._changed(name)

    def _changed(self, what: str) -> ClaimgraphError:
        return ClaimgraphError(
            f"the {what} has changed since {self.path} was begun. Resume with the same {what}, or delete that file."
        )

    def _parts(self) -> list["Journal"]:
        return [Journal(self.output, self.job, rank, self.world_size) for rank in range(self.world_size)]

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{suffix}")

    def _note(self, *, finished: bool) -> None:
        write_json(self._beside("job"), {"format_version": FORMAT_VERSION, "job": self.job, "finished": finished})

    def _noted(self) -> dict[str, Any]:
        try:
            return json.loads(self._beside("job").read_bytes())
        except (OSError, ValueError):
            return {}

    def _remove(self) -> None:
        for path in (self._beside("job"), self.path):
            path.unlink(missing_ok=True)


@contextmanager
def _locked(path: Path, timeout: float) -> Iterator[None]:
    """The system frees the lock of a process that is killed."""
    with FileLock(path, timeout=timeout):
        try:
            yield
        finally:
            if os.name == "posix":  # on Windows, releasing removes it
                path.unlink(missing_ok=True)

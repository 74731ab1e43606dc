"""The graphs of a long job, kept as they come in a `.partial` file, so that it can resume or be shared.

Under a launcher, process r of n takes every nth essay into a file of its own, and the last to finish merges them.
"""

import glob
import json
import logging
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from claimgraph.errors import ClaimgraphError, UsageError
from claimgraph.files import write_private
from claimgraph.formats.graph_json import write_json_lines
from claimgraph.inputs.submission import Essay, Note
from claimgraph.model_code.graph import Graph

FORMAT_VERSION = 2
Tell = Callable[[Note], object]


@dataclass(frozen=True)
class Journal:
    """One process's part of a job: its `.partial` file, and a hidden note beside it that describes the job.

    `job` holds a fingerprint of each thing that must not change before the job resumes, and `model` that of the
    weights. A part that other weights or another release began is parsed again, so results are never mixed.
    """

    output: Path
    job: dict[str, str]
    model: str
    rank: int = field(default_factory=lambda: int(os.environ.get("RANK", 0)))
    world_size: int = field(default_factory=lambda: int(os.environ.get("WORLD_SIZE", 1)))

    @property
    def path(self) -> Path:
        part = f"-{self.rank + 1}-of-{self.world_size}" if self.world_size > 1 else ""
        return self.output.with_name(f"{self.output.name}.partial{part}")

    @property
    def is_empty(self) -> bool:
        return not (self.path.exists() and self.path.stat().st_size)

    @property
    def _maker(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "release": version("claimgraph"), "model": self.model}

    @contextmanager
    def locked(self, resume: bool, tell: Tell) -> Iterator[None]:
        """Lock the part, and check that it may be continued. If it stays empty, nothing is left behind."""
        self.output.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(held(self._beside("lock"), timeout=0))
            except Timeout:
                raise ClaimgraphError(f"another process is writing {self.path}. Wait for it, or stop it.") from None
            self._check_resumable(resume, tell)
            try:
                self._write_note(finished=False)
                self.path.touch(0o600)
                yield
            except (KeyboardInterrupt, OSError, UsageError):  # the last, if an output has changed meanwhile
                if not self.is_empty:
                    tell(Note(f"The graphs so far are in {self.path}. To finish, run again with --resume."))
                raise
            finally:
                if self.is_empty and not (self.world_size > 1 and self._read_note().get("finished")):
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
                if not (essay := next(essays, None)) or (essay.id, essay.text) != (graph["id"], graph["text"]):
                    raise self._changed("input")
                done, end = done + 1, end + len(line)
            file.truncate(end)
        return done

    def append(self, graphs: Iterable[Graph]) -> None:
        with self.path.open("a", encoding="utf-8", newline="", buffering=1) as file:
            write_json_lines(graphs, file)
            os.fsync(file.fileno())

    @contextmanager
    def finishing(self, tell: Tell) -> Iterator[bool]:
        """Mark this part as finished, and yield whether it is the last. The last one's block must write the output."""
        with held(self.output.with_name(f".{self.output.name}.lock"), timeout=-1):
            self._write_note(finished=True)
            notes = [part._read_note() for part in self._parts()]
            is_last = all(note.get("finished") and note.get("maker") == self._maker for note in notes)
            if is_last and any(note["job"] != self.job for note in notes):
                raise ClaimgraphError(
                    f"the processes that write {self.output} had different inputs or options. "
                    f"Delete {self.output}.partial*, and give all the same command."
                )
            if not is_last:
                waits = f"{self.output} is written once every process has finished, with the same model"
                tell(Note(f"{self.path} is complete. {waits}.", logging.INFO))
            yield is_last
            for part in self._parts() if is_last else []:
                part._remove()

    def graphs(self) -> Generator[Graph, None, None]:
        """The graphs of all processes, in the order of the input."""
        with ExitStack() as stack:
            files = [stack.enter_context(part.path.open("rb")) for part in self._parts()]
            for line in filter(None, chain.from_iterable(zip_longest(*files))):
                yield Graph.from_dict(json.loads(line))

    def _check_resumable(self, resume: bool, tell: Tell) -> None:
        others = set(self.output.parent.glob(f"{glob.escape(self.output.name)}.partial*"))
        if others := others - {part.path for part in self._parts()}:
            raise UsageError(
                f"{min(others)} is from a job with another number of processes. Resume with that number, or delete it."
            )
        if self.is_empty:
            return
        if not resume:
            raise UsageError(f"{self.path} holds an unfinished job. Add --resume to finish it, or delete that file.")
        note = self._read_note()
        if not note:
            raise ClaimgraphError(f"{self.path} lacks a readable {self._beside('job').name} beside it. Delete it.")
        if note.get("maker") != self._maker:
            tell(Note(f"Another model or release began {self.path}, so its essays are parsed again from the start."))
            self.path.unlink()
        elif changed := [name for name, value in self.job.items() if note["job"].get(name) != value]:
            raise self._changed(changed[0])

    def _changed(self, what: str) -> ClaimgraphError:
        return ClaimgraphError(
            f"the {what} has changed since {self.path} was begun. Resume with the same {what}, or delete that file."
        )

    def _parts(self) -> list["Journal"]:
        return [replace(self, rank=rank) for rank in range(self.world_size)]

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{suffix}")

    def _write_note(self, *, finished: bool) -> None:
        note = {"maker": self._maker, "job": self.job, "finished": finished}
        write_private(self._beside("job"), json.dumps(note).encode())

    def _read_note(self) -> dict[str, Any]:
        try:
            return json.loads(self._beside("job").read_bytes())
        except (OSError, ValueError):
            return {}

    def _remove(self) -> None:
        for path in (self._beside("job"), self.path):
            path.unlink(missing_ok=True)


@contextmanager
def held(path: Path, timeout: float) -> Iterator[None]:
    """Hold a lock file. If the process is killed, the system releases the lock."""
    with FileLock(path, timeout=timeout):
        try:
            yield
        finally:
            if os.name == "posix":  # on Windows, releasing removes it
                path.unlink(missing_ok=True)

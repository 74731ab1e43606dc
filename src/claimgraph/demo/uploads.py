"""The demo's temporary folder, which only its owner can read, and which does not outlive it."""

import os
import secrets
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir

from claimgraph.jobs.journal import held

_PREFIX = "claimgraph-demo-"


@contextmanager
def uploads_folder() -> Iterator[Path]:
    """A running demo holds a lock beside its folder, so those of demos that were killed are known, and deleted."""
    for left in filter(Path.is_dir, Path(gettempdir()).glob(f"{_PREFIX}*")):
        with suppress(OSError), held(left.with_suffix(".lock"), timeout=0):  # a running demo's, or another user's
            shutil.rmtree(left)
    for stop in [signal.SIGTERM, *([signal.SIGHUP] if os.name == "posix" else [])]:
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, signal.default_int_handler)
    folder = Path(gettempdir(), _PREFIX + secrets.token_hex(8))
    with held(folder.with_suffix(".lock"), timeout=0):
        folder.mkdir(0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

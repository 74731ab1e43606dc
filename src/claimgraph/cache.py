"""Where the cache is, and the hashes that name what it holds."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    return Path(os.environ.get("CLAIMGRAPH_CACHE") or platformdirs.user_cache_dir("claimgraph"))


def digest_of(paths: Iterable[Path]) -> str:
    """A hash of the files' contents. One that cannot be read, or is a pipe, counts as empty."""
    digest = hashlib.sha256()
    for path in filter(Path.is_file, paths):
        with suppress(OSError):
            digest.update(sha256_of(path).encode())
    return digest.hexdigest()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

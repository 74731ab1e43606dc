"""Write a folder so that nobody ever reads half of it."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from claimgraph.errors import ClaimgraphError


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A temporary folder, which becomes `path` if the block ends without an error."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ClaimgraphError(f"{path} exists and is not an empty folder. Choose another name, or delete it.")
    path = path.resolve()
    if path == Path.cwd():  # the shell would be left in the folder that was replaced
        raise ClaimgraphError(f"{path} is the current folder. Name a new one.")
    temporary = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    temporary.mkdir(parents=True)
    try:
        yield temporary
        if path.exists():
            path.rmdir()
        temporary.rename(path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)

"""Write files and folders so that nobody ever reads half of one, and list those that people see."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from claimgraph.errors import ClaimgraphError

_PRIVATE = 0o600


@contextmanager
def replacing(path: Path, new_mode: int = 0o666) -> Iterator[Path]:
    """A temporary path, which takes the place of `path` if the block ends without an error.

    Until then only its owner can read it. It gets the permissions of the file that it replaces, or else `new_mode`
    less the umask, whatever the library that writes it would choose.
    """
    if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/stdout
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        temporary.touch(new_mode)
        mode = temporary.stat().st_mode
        with suppress(OSError):  # a memory stick has no permissions
            temporary.chmod(_PRIVATE)
        yield temporary
        if path.exists():
            mode = path.stat().st_mode
            with suppress(OSError, AttributeError):  # only a member may give it to a group, and nobody on Windows
                shutil.chown(temporary, group=path.stat().st_gid)
        with suppress(OSError):
            temporary.chmod(mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def check_new_folder(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ClaimgraphError(f"{path} exists and is not an empty folder. Choose another name, or delete it.")
    if path.resolve() == Path.cwd():  # the shell would be left in the folder that was replaced
        raise ClaimgraphError(f"{path.resolve()} is the current folder. Name a new one.")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A temporary folder, which becomes `path` if the block ends without an error."""
    check_new_folder(path)
    path = path.resolve()
    temporary = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    temporary.mkdir(parents=True)
    try:
        with suppress(OSError):  # an empty folder that was made for it may be private
            shutil.copymode(path, temporary)
        yield temporary
        if path.exists():
            path.rmdir()
        temporary.rename(path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def write_json(path: Path, data: Any) -> None:
    write_text(path, json.dumps(data, indent=2) + "\n")


def write_private(path: Path, data: bytes) -> None:
    """A new file, and its folder if that is new too, are for their owner alone."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with replacing(path, _PRIVATE) as temporary:
        temporary.write_bytes(data)


def visible_files(folder: Path) -> list[Path]:
    """All files below a folder, sorted, without hidden ones such as the ._ twins that macOS makes."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not path.is_dir() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )

"""Errors that the user can mend. The command line prints them without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class ClaimgraphError(ValueError):
    """Bad input. The message names the file, the cause and the remedy."""


class UsageError(ClaimgraphError):
    """A wrong flag, argument or recipe field."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__


@contextmanager
def reading(path: object, kind: str) -> Iterator[None]:
    """Blame the file for whatever a library raises while it reads it: damaged files give errors of every type."""
    try:
        yield
    except ClaimgraphError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise ClaimgraphError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
        raise ClaimgraphError(
            f"{path} cannot be read as {kind} ({first_line(error)}). It may be damaged, have a password, or be "
            "another kind of file. Open it and save it again, with no password."
        ) from None

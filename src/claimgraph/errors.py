"""Errors that the user can mend. The command line prints them without a traceback."""


class ClaimgraphError(ValueError):
    """Bad input. The message names the file, the cause and the remedy."""


class UsageError(ClaimgraphError):
    """A wrong flag, argument or recipe field."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__

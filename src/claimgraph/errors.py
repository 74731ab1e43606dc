"""Errors that the user can mend. The command line prints them without a traceback, and a batch goes on past them."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

_EXTRAS = {
    "dask": ("dask[dataframe,distributed]", "dask"),
    "docx": ("python-docx", "office"),
    "gradio": ("gradio", "demo"),
    "openpyxl": ("openpyxl", "office"),
    "pypdfium2": ("pypdfium2", "office"),
    "striprtf": ("striprtf", "office"),
}
# What the install for parsing alone leaves out.
_FULL_INSTALL = {
    *("accelerate", "datasets", "evaluate", "onnxscript", "pandas", "peft"),
    *("pyarrow", "pydantic", "requests", "tenacity", "torch", "transformers"),
}


class ClaimgraphError(ValueError):
    """Bad input, such as a missing model or a damaged file. The message names the file, the cause and the remedy.

    >>> claimgraph.load("smal")
    Traceback (most recent call last):
    claimgraph.errors.ClaimgraphError: there is no model 'smal'. Give a bundled name ...
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option  # the field of `ReadOptions` that would mend it. Each caller has its own words for that.


class UsageError(ClaimgraphError):
    """A wrong flag, argument or recipe field."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__


@contextmanager
def reading(path: object, kind: str) -> Iterator[None]:
    """Turn any error that is raised while a file is read into ours: libraries raise every type for a damaged one."""
    try:
        with needing_full_install(str(path)):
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


def require(module: str, needed_by: object) -> None:
    if not find_spec(module):
        package, extra = _EXTRAS[module]
        raise ClaimgraphError(
            f"{needed_by} needs {package}, which is not installed. Run `pip install {package}`, "
            f"or `pip install '.[{extra}]'` in a clone of claimgraph."
        )


@contextmanager
def needing_full_install(needed_by: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (package := str(error.name).partition(".")[0]) not in _FULL_INSTALL:
            raise
        raise ClaimgraphError(
            f"{needed_by} needs {package}, which is not installed. Run `pip install .` in a clone of claimgraph, "
            "which adds all that the install for parsing alone leaves out."
        ) from None

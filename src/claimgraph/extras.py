"""Packages that are installed only on request."""

from importlib.util import find_spec

from claimgraph.errors import ClaimgraphError

_EXTRAS = {
    "docx": ("python-docx", "office"),
    "gradio": ("gradio", "demo"),
    "openpyxl": ("openpyxl", "office"),
    "pypdfium2": ("pypdfium2", "office"),
}


def require(module: str, needed_by: object) -> None:
    if not find_spec(module):
        package, extra = _EXTRAS[module]
        raise ClaimgraphError(
            f"{needed_by} needs {package}, which is not installed. Run `pip install {package}`, "
            f"or `pip install '.[{extra}]'` in a clone of claimgraph."
        )

"""Make users' text safe to show in a terminal, or to put on one line of a file."""

import re

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """On one line, and without characters that a terminal would obey."""
    return without_controls(" ".join(text.split()))


def without_controls(text: str) -> str:
    """Line feeds stay."""
    return _CONTROLS.sub("\ufffd", text)

"""Make users' text safe to show in a terminal."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """On one line, and without characters that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", " ".join(text.split()))

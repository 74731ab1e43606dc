"""Keep control characters and colour codes out of what is shown, matched or written as XML."""

import re

from claimgraph.model_code.processing_words import TERMINAL_CODE

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def without_terminal_codes(text: str) -> str:
    return TERMINAL_CODE.sub("", text)


def printable(text: str) -> str:
    """On one line, and without characters that a terminal would obey."""
    return without_controls(" ".join(text.split()))


def without_controls(text: str) -> str:
    """Replace control characters, other than line feeds, with U+FFFD."""
    return _CONTROLS.sub("\ufffd", text)

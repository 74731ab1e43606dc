"""The ways in which annotation tools count characters."""

import re
from collections.abc import Callable, Iterator
from functools import partial

_ASTRAL = "[\U00010000-\U0010ffff]"


def readings(text: str) -> Iterator[Callable[[int], int]]:
    """Functions from a tool's offset to ours. Tools count code points or UTF-16 units, and CRLF as two or as one."""
    yield lambda offset: offset
    for pattern in ("\r\n", _ASTRAL, f"\r\n|{_ASTRAL}"):
        yield partial(_recounted, list(re.finditer(pattern, text)))
    yield lambda offset: max(0, offset - 1)  # a byte order mark was counted


def as_offset(value: object) -> int:
    """Some tools write whole numbers with a point."""
    if not isinstance(value, int | float) or not float(value).is_integer():
        raise ValueError(f"the offset {value!r} is no whole number")
    return int(value)


def _recounted(places: list[re.Match[str]], offset: int) -> int:
    for place in places:
        if place.start() < offset:
            offset += 1 if place[0] == "\r\n" else -1
    return offset

"""A progress bar on stderr."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def with_progress(items: Iterable[T], total: int, *, wanted: bool = True) -> Iterable[T]:
    """Shown only in a terminal, and only for more than one item."""
    from tqdm import tqdm

    shown = wanted and total > 1 and sys.stderr.isatty()
    return tqdm(items, total=total, unit="essay", disable=not shown, leave=False)

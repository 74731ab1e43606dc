"""A progress bar on stderr."""

import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def with_progress(
    items: Iterable[T], total: int | Callable[[], int], *, done: int = 0, wanted: bool = True
) -> Iterable[T]:
    """Shown only in a terminal, and only for more than one item. A function is asked for the total only then."""
    if not wanted or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    total = total() if callable(total) else total
    return tqdm(items, total=total, initial=done, unit="essay", disable=total < 2, leave=False)

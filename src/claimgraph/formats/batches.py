"""Go on with a batch when some of it cannot be read."""

import logging
from collections.abc import Iterable, Iterator
from typing import TypeVar

from claimgraph.errors import ClaimgraphError

T = TypeVar("T")

logger = logging.getLogger(__name__)


def without_failures(items: Iterable[T | ClaimgraphError], failures: list[str]) -> Iterator[T]:
    """Each error is logged, and its message is added to `failures`."""
    for item in items:
        if isinstance(item, ClaimgraphError):
            logger.error(item)
            failures.append(str(item))
        else:
            yield item

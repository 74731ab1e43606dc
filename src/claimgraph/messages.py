"""How a command prints its messages, and ends on an error that the user can mend."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from claimgraph.errors import ClaimgraphError, UsageError, needing_full_install
from claimgraph.terminal import without_controls


class _MessageHandler(logging.Handler):
    """Prints messages above any progress bar, without the control characters that a quoted file may hold."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + without_controls(record.getMessage()), file=sys.stderr)


@contextmanager
def printing_messages() -> Iterator[None]:
    """An error exits with no traceback: with status 2 if it is in the usage, and else with 1."""
    logger = logging.getLogger("claimgraph")
    logger.handlers = [_MessageHandler()]
    logger.setLevel(logging.INFO)
    try:
        with needing_full_install("this command"):
            yield
    except ClaimgraphError as error:
        logger.error(error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        logger.error(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.")
        sys.exit(1)

"""The `claimgraph` command."""

import logging
import os
import sys

import typer

from claimgraph.cli import learn, parse, publish, score, train
from claimgraph.errors import ClaimgraphError, UsageError, needing_full_install
from claimgraph.text import without_controls

_TAKES_ANY_FLAG = {"allow_extra_args": True, "ignore_unknown_options": True}

app = typer.Typer(
    help="Turn a persuasive essay into its argument graph.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(parse.parse)
app.command()(parse.convert)
app.command()(parse.demo)
app.command(context_settings=_TAKES_ANY_FLAG)(learn.learn)
app.command()(score.score)
app.command()(score.evaluate)
app.command(context_settings=_TAKES_ANY_FLAG)(train.train)
app.command(context_settings=_TAKES_ANY_FLAG)(train.experiment)
app.add_typer(publish.app)


class _MessageHandler(logging.Handler):
    """Prints messages above any progress bar, without the control characters that a quoted file may hold."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + without_controls(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    logger = logging.getLogger("claimgraph")
    logger.handlers = [_MessageHandler()]
    logger.setLevel(logging.INFO)
    try:
        with needing_full_install("this command"):
            app(arguments, prog_name="claimgraph")
    except ClaimgraphError as error:
        logger.error(error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        logger.error(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.")
        sys.exit(1)

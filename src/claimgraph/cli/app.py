"""The `claimgraph` command."""

import typer

from claimgraph.cli import compare, learn, papers, parse, publish, score, tools, train
from claimgraph.messages import printing_messages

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
app.command()(compare.compare)
app.command()(parse.demo)
app.command()(parse.wording)
app.command()(learn.learn)
app.command()(score.score)
app.command()(score.evaluate)
app.command(context_settings=_TAKES_ANY_FLAG)(train.train)
app.command(context_settings=_TAKES_ANY_FLAG)(train.experiment)
app.add_typer(tools.app)
app.add_typer(papers.app, name="paper")
app.add_typer(publish.app)


def main(arguments: list[str] | None = None) -> None:
    with printing_messages():
        app(arguments, prog_name="claimgraph")

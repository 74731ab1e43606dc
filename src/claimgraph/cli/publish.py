"""`claimgraph export`, `push` and `dataset export`."""

import typer

app = typer.Typer()

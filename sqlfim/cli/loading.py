"""`sqlfim load`."""

import typer

commands = typer.Typer()

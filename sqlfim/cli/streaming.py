"""`sqlfim stream`."""

import typer

commands = typer.Typer()

"""Commands that list results."""

import typer

commands = typer.Typer()

"""`sqlfim findings` and `sqlfim compare`."""

from sqlfim.cli.commands import Commands

commands = Commands()

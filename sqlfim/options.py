"""Declares an option once, for the API, the command line, its help and the stored settings.

A group of options is a frozen dataclass whose fields are made by `option`:

    @dataclass(frozen=True)
    class Question(Options):
        max_size: int | None = option(COUNT, "At most this many items in an itemset.")

A command takes the whole group (see `cli/commands.py`). Its twin in the API names each option in
its signature, with None for "not given", and reads them all with `Question.among(locals())`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, ClassVar, Self

from sqlfim.errors import ParameterError
from sqlfim.kinds import Kind


@dataclass(frozen=True)
class Option:
    """What one option takes, and what its help says."""

    kind: Kind
    help: str
    default: Any
    #: What the help calls its value, and the heading that it stands under.
    metavar: str | None
    panel: str | None


def option(
    kind: Kind,
    help: str,
    default: Any = None,
    *,
    metavar: str | None = None,
    panel: str | None = None,
) -> Any:
    """A field of a group of `Options`. The help need not state the default, which is added."""
    declared = Option(kind, help, default, metavar or kind.metavar, panel)
    return field(default=default, metadata={"option": declared})


def flag(name: str) -> str:
    """An option's name on the command line."""
    return "--" + name.replace("_", "-")


class Options:
    """A group of options, read and checked. What concerns several goes in `__post_init__`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls) if each.metadata}

    @classmethod
    def given(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a call's arguments that belong to this group, and are not None."""
        return {name: arguments[name] for name in cls.declared() if arguments.get(name) is not None}

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """The group as a call's arguments set it. Any other arguments are passed over."""
        declared, given = cls.declared(), cls.given(arguments)
        return cls(**{name: declared[name].kind.read(given[name], flag(name)) for name in given})

    @classmethod
    def of(cls, **given: Any) -> Self:
        """The group as a user gives it, or as `stored` gave it. An unknown name is refused."""
        if unknown := given.keys() - cls.declared().keys():
            raise ParameterError(f"There is no option {min(unknown)!r}.")
        return cls.among(given)

    def stored(self) -> dict[str, Any]:
        """The options that have a value, ready for JSON. A share stays exact, as in `9/2000`."""
        values = {name: getattr(self, name) for name in self.declared()}
        return {
            name: str(value) if isinstance(value, Fraction) else value
            for name, value in values.items()
            if value is not None and value != ()
        }

"""Lets a command take whole groups of options, each declared once (see `sqlfim.options`).

    @commands.add
    def mine(db: Db, question: Annotated[Given, Question], engine: Engine) -> None:

A parameter whose type is a group gets that group, read and checked. One that is `Given` gets just
what the user typed, to pass on to the API. Names after the group, as in
`Annotated[Given, Sampling, "epsilon", "delta"]`, choose some of its options.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperCommand, TyperGroup

from sqlfim.options import Option, Options, flag

Given = dict[str, Any]


class _PlainSwitches:
    """Its help shows a switch as taking no value, where typer's would show a `<bool>`."""

    def get_params(self, ctx: Any) -> list[Any]:
        parameters: list[Any] = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class Command(_PlainSwitches, TyperCommand):
    """One of the commands."""


class Program(_PlainSwitches, TyperGroup):
    """`sqlfim` itself."""


class Commands(typer.Typer):
    """Some of sqlfim's commands."""

    def add(self, command: Callable[..., None]) -> Callable[..., None]:
        """Register a command, with a parameter for each option in place of each group."""
        parameters = signature(command).parameters
        groups = {name: group for name, each in parameters.items() if (group := _Group.of(each))}
        # By name, so that an option which two groups share is offered once.
        spelled_out = {
            each.name: each.replace(kind=Parameter.KEYWORD_ONLY)
            for name, parameter in parameters.items()
            for each in (groups[name].parameters() if name in groups else [parameter])
        }

        @wraps(command)
        def run(**typed: Any) -> None:
            own = {name: typed[name] for name in parameters if name not in groups}
            command(**own, **{name: group.value(typed) for name, group in groups.items()})

        run.__signature__ = Signature([*spelled_out.values()])  # type: ignore[attr-defined]
        run.__annotations__ = {name: each.annotation for name, each in spelled_out.items()}
        self.command(cls=Command)(run)
        return command


@dataclass(frozen=True)
class _Group:
    """The options that one parameter of a command stands for."""

    options: type[Options]
    names: list[str]
    as_typed: bool

    @classmethod
    def of(cls, parameter: Parameter) -> "_Group | None":
        kind, *notes = get_args(parameter.annotation) or [parameter.annotation]
        if kind == Given:
            options, *names = notes
            return cls(options, names or list(options.declared()), as_typed=True)
        if isinstance(kind, type) and issubclass(kind, Options):
            return cls(kind, notes or list(kind.declared()), as_typed=False)
        return None

    def parameters(self) -> list[Parameter]:
        declared = self.options.declared()
        return [_parameter(name, declared[name]) for name in self.names]

    def value(self, typed: Given) -> Given | Options:
        given = {name: typed[name] for name in self.names if typed[name] not in (None, [])}
        return given if self.as_typed else self.options.among(given)


def _parameter(name: str, option: Option) -> Parameter:
    """An option as typer wants it. It is None unless it is typed, so that its default stands."""
    # A switch that is neither on nor off by default can be set either way.
    either_way = option.kind.typed_as is bool and option.default is None
    declared = typer.Option(
        f"{flag(name)}/{flag('no_' + name)}" if either_way else flag(name),
        help=option.help + _by_default(option.default),
        metavar=option.metavar,
        rich_help_panel=option.panel,
        show_default=False,
    )
    annotation = Annotated[option.kind.typed_as | None, declared]  # type: ignore[name-defined]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _by_default(default: object) -> str:
    if default is None or default == () or default is False:
        return ""
    if isinstance(default, Fraction):
        return f" By default, {float(default):g}."
    return f" By default, {default:,}." if isinstance(default, int) else f" By default, {default}."

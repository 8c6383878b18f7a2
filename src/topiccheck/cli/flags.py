"""Options as command-line flags."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from topiccheck.options import RULES, Options, flag


def with_flags(names: Iterable[str]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command that takes **flags a flag for each of these options, unless it declares that one itself.

    Values arrive as typed, and as None where left out, so that the library alone checks them and fills in defaults.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = {name: p for name, p in inspect.signature(command).parameters.items() if p.kind != p.VAR_KEYWORD}
        added = [_parameter(name) for name in names if name not in own and RULES[name].metavar is not None]
        parameters = [*own.values(), *added]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate


def given(flags: dict[str, Any]) -> dict[str, Any]:
    off = {name: False for name, rule in RULES.items() if rule.opposite and flags.get(name) is False}
    return {name: value for name, value in flags.items() if value not in (None, False, [])} | off


def _parameter(name: str) -> inspect.Parameter:
    rule, default = RULES[name], getattr(Options, name)
    text = f"{rule.help} Default: {flag(name) if rule.opposite else default}." if default else rule.help
    written = f"{flag(name)}/{rule.opposite}" if rule.opposite else flag(name)
    option = typer.Option(
        written, metavar=rule.metavar or None, help=text, rich_help_panel=rule.group, show_default=False
    )
    switch = bool | None if rule.opposite else bool
    kind: Any = switch if rule.kind is bool else list[str] | None if rule.repeats else str | None
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[kind, option],
    )

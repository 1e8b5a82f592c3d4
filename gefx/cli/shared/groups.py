"""Groups of options that several commands share.

A command declares one parameter whose type is a dataclass of options. typer sees the dataclass's fields,
and the command gets them back as one object.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

import typer


def option_maker(section: str) -> Callable[[str, str | None, str], Any]:
    """Gives `option(flags, metavar, help)`, for options that --help lists under `section`."""
    return lambda flags, metavar, text: typer.Option(
        *flags.split(), metavar=metavar, help=text, rich_help_panel=section, show_default=False
    )


def with_groups_expanded(command: Callable[..., Any]) -> Callable[..., Any]:
    own = _parameters(command)
    groups: dict[str, Any] = {
        each.name: each.annotation for each in own if dataclasses.is_dataclass(each.annotation)
    }
    if not groups:
        return command
    members = {name: _parameters(group) for name, group in groups.items()}
    flat = [each for each in own if each.name not in groups]
    flat += [each.replace(name=f"{name}_{each.name}") for name in groups for each in members[name]]

    @functools.wraps(command)
    def expanded(**values: Any) -> Any:
        for name, group in groups.items():
            values[name] = group(**{each.name: values.pop(f"{name}_{each.name}") for each in members[name]})
        return command(**values)

    expanded.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in flat}
    return expanded


def _parameters(function: Any) -> list[inspect.Parameter]:
    found = inspect.signature(function, eval_str=True).parameters.values()
    return [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in found]

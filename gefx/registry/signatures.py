"""A primitive's or view's definition and options become a Function, or an error that says what is wrong."""

import inspect
import keyword
import re
from collections.abc import Mapping
from typing import Any

from gefx.errors import PluginError
from gefx.registry.functions import BATCH, COMPILED, PLAIN, Function
from gefx.registry.parameters import MAX_PARAMETERS, Choice, Parameter, Pattern, as_parameter

_RESERVED = ("aq", "part", "x")
_MOST_SERIES = {"primitive": 2, "view": 3}


def identity(kind: str, definition: Any, name: str | None) -> dict[str, Any]:
    """The fields that every plugin has."""
    if not callable(definition):
        raise PluginError(f"@gefx.{kind} takes its options by keyword; got {definition!r}.")
    summary = (inspect.getdoc(definition) or "").partition("\n")[0]
    name = name or getattr(definition, "__name__", "")
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_-]*", name):
        raise PluginError(f"A {kind} cannot be named {name!r}. Give it a name= of letters, digits and _.")
    return {"kind": kind, "name": name, "definition": definition, "description": summary}


def _arguments(title: str, definition: Any, declared: Mapping[str, object], compiled: bool) -> list[str]:
    """The arguments that gefx fills, by position. Any after them keep their defaults."""
    try:
        arguments = list(inspect.signature(definition).parameters.values())
    except ValueError:
        raise PluginError(f"{title} has no Python signature. Wrap it in a def.") from None
    filled = [
        argument
        for argument in arguments
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
        and (argument.default is argument.empty or argument.name in (*declared, "rate"))
    ]
    for argument, expected in zip(filled, arguments, strict=False):
        if argument is not expected or argument.kind is argument.KEYWORD_ONLY:
            raise PluginError(
                f'{title} is given "{argument.name}" by position, so it must come before any * and any '
                "argument that keeps its default."
            )
        if argument.annotation in (int, float, "int", "float") and argument.name not in (*declared, "rate"):
            raise PluginError(
                f'{title} takes the number "{argument.name}". Say which values the search may try: '
                f'parameters={{"{argument.name}": [...]}}.'
            )
    if compiled and len(filled) < len(arguments):
        raise PluginError(
            f'{title} is compiled, so it cannot take the extra "{arguments[len(filled)].name}".'
        )
    return [argument.name for argument in filled]


def _check_patterns(title: str, kind: str, parameters: dict[str, Parameter]) -> None:
    patterns = [pattern for pattern in parameters.values() if isinstance(pattern, Pattern)]
    if len(patterns) > (kind == "primitive"):
        raise PluginError(f"{title} has too many patterns: a primitive may have one, and a view none.")
    if patterns and patterns[0].step:
        step = parameters.get(patterns[0].step)
        if not (isinstance(step, Choice) and step.whole and step.values[0] > 0):
            raise PluginError(
                f"{title} has a pattern whose step must name a parameter of whole numbers from 1."
            )


def _phrase(title: str, name: str, phrase: str | None, channels: int, parameters: list[str]) -> str:
    series = [f"{{{channel}}}" for channel in range(channels)]
    if phrase is None:
        settings = ", ".join(f"{key} {{{key}}}" for key in parameters)
        return f"{name.replace('_', ' ')}{f' ({settings})' if settings else ''} of {' and '.join(series)}"
    fields = [*series, *(f"{{{key}}}" for key in parameters)]
    if not isinstance(phrase, str) or not all(
        f"{{{used}}}" in fields for used in re.findall(r"\{(\w*)", phrase)
    ):
        raise PluginError(f"{title} has the phrase {phrase!r}, whose only fields can be {', '.join(fields)}.")
    return phrase


def make_function(
    kind: str,
    target: Any,
    *,
    name: str | None = None,
    batch: bool = False,
    compiled: bool = False,
    parameters: Mapping[str, object] | None = None,
    min_length: int = 2,
    phrase: str | None = None,
) -> Function:
    """See `gefx.primitive` for the options."""
    known = identity(kind, getattr(target, "py_func", target) if compiled else target, name)
    name, declared = str(known["name"]), parameters or {}
    title = f'The {kind} "{name}"'
    if not name.isidentifier() or keyword.iskeyword(name) or name in _RESERVED or name.isupper():
        raise PluginError(
            f'A formula cannot call a {kind} named "{name}". Give it another, lower-case name=.'
        )
    if not isinstance(declared, Mapping):
        raise PluginError(f'{title} needs parameters like {{"lag": range(1, 9)}}; got {declared!r}.')
    if not isinstance(min_length, int) or not 0 < min_length <= 1_000_000:
        raise PluginError(f"{title} needs a min_length from 1 to 1,000,000; got {min_length!r}.")
    if compiled and not inspect.isfunction(known["definition"]):
        raise PluginError(f"{title} is compiled, so it must be a plain def.")
    names = _arguments(title, known["definition"], declared, compiled)
    takes_rate = names[-1:] == ["rate"] and "rate" not in declared
    channels, most = len(names) - len(declared) - takes_rate, _MOST_SERIES[kind]
    evolved = names[channels : channels + len(declared)]
    misplaced = set(evolved) != set(declared) or "rate" in names[:channels]
    if not 1 <= channels <= most or misplaced or len(declared) > MAX_PARAMETERS:
        raise PluginError(
            f"{title} takes ({', '.join(names)}). It must take 1 to {most} series, then up to "
            f'{MAX_PARAMETERS} parameters declared in parameters=, then "rate" if it needs the sampling rate.'
        )
    kinds = {key: as_parameter(key, declared[key]) for key in evolved}
    _check_patterns(title, kind, kinds)
    return Function(
        **known,
        form=COMPILED if compiled else BATCH if batch else PLAIN,
        channels=channels,
        parameters=kinds,
        takes_rate=takes_rate,
        min_length=min_length,
        phrase=_phrase(title, name, phrase, channels, evolved),
    )

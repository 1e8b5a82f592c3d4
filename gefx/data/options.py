"""What the user says about a file, and what a model remembers of the one that it was trained on."""

import math
import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import NoneType
from typing import Any

from gefx.errors import ModelError, SettingsError, suggest

ROLES = ("label", "id", "group", "time")
NO_COLUMN = "none"

_CARRIED_OVER = ("window", "stride", "time_format", "channels_last", "ignore")
_LAYOUT_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys((*ROLES, "table", "time_format"), (str,)),
    **dict.fromkeys(("channels", "columns", "ignore", "labels"), (list,)),
    **dict.fromkeys(("window", "stride", "width", "channels_last"), (int,)),
    **dict.fromkeys(("rate", "step", "label_chance"), (int, float)),
    "length": (int, NoneType),
}


@dataclass(frozen=True)
class Options:
    """The keywords of `gefx.read`, which documents them. `known` is the layout of the training file."""

    label: str | None = None
    id: str | None = None
    group: str | None = None
    time: str | None = None
    labels: Path | None = None
    channels: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    table: str | None = None
    window: int | str | None = None
    stride: int | str | None = None
    rate: float | None = None
    header: bool | None = None
    skip_rows: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    time_format: str | None = None
    sheet: str | None = None
    channels_last: bool = False
    known: dict[str, Any] = field(default_factory=dict)

    @property
    def wanted_channels(self) -> tuple[str, ...]:
        return self.channels or tuple(self.known.get("channels", ()))


def make_options(given: dict[str, Any], layout: dict[str, Any] | None) -> Options:
    """Check the options. One that is not given follows the layout, where that holds for any file."""
    known = _checked_layout(layout or {})
    names = [each.name for each in fields(Options) if each.name != "known"]
    for name in given.keys() - names:
        raise SettingsError(f'gefx.read has no option "{name}".{suggest(name, names)}')
    values = {name: known[name] for name in _CARRIED_OVER if name in known}
    values |= {name: value for name, value in given.items() if value is not None}
    for role in values.keys() & ROLES:
        values[role] = NO_COLUMN if values[role] is False else str(values[role])
    for name in values.keys() & {"channels", "ignore"}:
        listed = values[name].split(",") if isinstance(values[name], str) else values[name]
        values[name] = tuple(str(each).strip() for each in listed)
    if "labels" in values:
        if not isinstance(values["labels"], str | os.PathLike):
            raise SettingsError("labels must be the path of a file. Labels in memory go to fit(X, y).")
        values["labels"] = Path(values["labels"])
    if "separator" in values:
        values["separator"] = {"tab": "\t", "\\t": "\t", "space": " "}.get(*[values["separator"]] * 2)
    options = Options(**values, known=known)
    _check(options)
    return options


def _check(options: Options) -> None:
    rate, separator = options.rate, options.separator
    allowed = {
        "table": (options.table in ("wide", "long"), '"wide" or "long"'),
        "decimal": (options.decimal in (".", ","), '"." or ","'),
        "rate": (isinstance(rate, int | float) and 0 < rate < math.inf, "a positive number of Hz"),
        "skip_rows": (isinstance(options.skip_rows, int) and options.skip_rows >= 0, "0 or more"),
        "separator": (separator in tuple(",;\t |:"), 'one of , ; | : "tab" and "space"'),
    }
    for name, (fine, wording) in allowed.items():
        if getattr(options, name) is not None and not fine:
            raise SettingsError(f"{name} must be {wording}; got {getattr(options, name)!r}.")
    if options.stride is not None and options.window is None:
        raise SettingsError("A stride is the step between windows: give --window too.")


def _checked_layout(layout: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(layout, dict):
        raise ModelError(f"The layout is damaged: expected a mapping, found {layout!r:.40}.")
    for name, value in layout.items():
        fine = isinstance(value, _LAYOUT_TYPES.get(name, object))
        if fine and isinstance(value, list):
            fine = all(isinstance(each, str) for each in value)
        elif fine and isinstance(value, int | float):
            fine = 0 <= value < math.inf
        if not fine:
            raise ModelError(f'The layout is damaged: "{name}" cannot be {value!r:.40}.')
    return layout

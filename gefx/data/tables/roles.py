"""Which columns hold the label, id, group and time."""

import re
from collections.abc import Sequence
from typing import Any

from gefx.data.names import listing, match_names, name_key
from gefx.data.options import NO_COLUMN, ROLES, Options
from gefx.errors import DataError, suggest

_OWNERS = ("group", "subject", "patient", "participant", "user", "person", "machine", "device")
_USUAL_NAMES = {  # best first
    "label": (
        "label", "labels", "class", "classlabel", "classid", "labelid", "classname", "target", "category",
        "activity", "activityid", "gesture", "diagnosis", "condition", "fault", "faulttype", "anomaly",
        "isanomaly", "status", "state",
    ),
    "group": tuple(owner + ending for owner in _OWNERS for ending in ("", "id", "s")),
    "id": (
        "id", "ids", "caseid", "case", "seriesid", "series", "uniqueid", "recordingid", "recording", "record",
        "sampleid", "instance", "trial", "run", "session", "name", "file", "filename",
    ),
    "time": (
        "timestamp", "datetime", "time", "t", "ts", "date", "ds", "seconds", "secs", "sec", "ms", "millis",
        "elapsed", "elapsedtime", "timestep", "timepoint", "timeindex", "timeidx", "step", "frame", "cycle",
    ),
}  # fmt: skip
_RANKS = {name: (role, rank) for role, names in _USUAL_NAMES.items() for rank, name in enumerate(names)}
_TIME_IN_UNITS = re.compile(r"(?:t|time|timestamp|elapsed)(s|secs?|seconds|ms|us|u03bcs|ns|min|h|utc)")
_ENDS_IN_ID = re.compile(r".*(?:[\s_.-][iI][dD]|[a-z]I[dD])")
_ROW_NUMBERS = re.compile(r"|unnamed0|index|idx|row|no|nr")


def usual_role(name: str) -> tuple[str, int] | None:
    """The role that a column of this name usually has, and how good a name it is for that (0 is best)."""
    if name[-1:].isdigit():
        return None
    key = name_key(name)
    if key in _RANKS:
        return _RANKS[key]
    if _TIME_IN_UNITS.fullmatch(key):
        return "time", 2
    return ("id", len(_RANKS)) if _ENDS_IN_ID.fullmatch(name) else None


def time_unit(name: str) -> str | None:
    """The unit that a time column's name states, as in "time_ms" or "Time (s)"."""
    key = name_key(name)
    unit = stated[1] if (stated := _TIME_IN_UNITS.fullmatch(key)) else key
    return {"sec": "s", "secs": "s", "seconds": "s", "millis": "ms", "u03bcs": "us"}.get(unit, unit)


def numbers_rows(name: str) -> bool:
    """Whether this is what a program calls the row numbers that it writes, as pandas does."""
    return _ROW_NUMBERS.fullmatch(re.sub(r"\W", "", name.lower())) is not None


def find_column(name: str, names: Sequence[str], source: str) -> int:
    """The column that an option names: by its header, its number from 1, "first" or "last"."""
    (column,) = match_names([name], names)
    if column is None:
        column = {"first": 0, "last": len(names) - 1}.get(name, int(name) - 1 if name.isdecimal() else -1)
    if not 0 <= column < len(names):
        raise DataError(f'{source} has no column "{name}". It has {listing(names)}.{suggest(name, names)}')
    return column


def find_roles(
    names: list[str], headed: bool, options: Options, source: str
) -> tuple[dict[str, int], list[int]]:
    """The column of each role, and the columns that are left for signal.

    An option comes first, then the training file, then the usual names. A second column with a usual name
    is no signal either: it would most likely give the label away.
    """
    given = {role: name for role in ROLES if (name := getattr(options, role)) is not None}
    roles = {role: find_column(name, names, source) for role, name in given.items() if name != NO_COLUMN}
    for role, column in _remembered(names, headed, options.known).items():
        if role not in given and column not in roles.values():
            roles[role] = column
    if options.known:
        unused = set(match_names(options.ignore, names))
    else:
        unused = {find_column(name, names, source) for name in options.ignore}
    taken = {*roles.values(), *unused, *match_names(options.wanted_channels, names)}
    usual = {column: usual_role(name) for column, name in enumerate(names) if column not in taken}
    ranked = sorted((found, column) for column, found in usual.items() if found)
    for (role, _), column in ranked:
        if role not in given and options.known.get(role) != NO_COLUMN:
            roles.setdefault(role, column)
    spoken_for = {*roles.values(), *unused, *(column for _, column in ranked)}
    return roles, [column for column in range(len(names)) if column not in spoken_for]


def _remembered(names: list[str], headed: bool, known: dict[str, Any]) -> dict[str, int]:
    """The training file's roles. Without headers these go by position, if the columns are as many."""
    wanted = {role: known[role] for role in ROLES if known.get(role, NO_COLUMN) not in ("", NO_COLUMN)}
    if headed == ("width" in known):
        return {}
    if not headed:
        label = wanted.pop("label", "") if known.get("table") == "wide" or len(names) < known["width"] else ""
        if not known.get("length") and known.get("table") == "wide":
            return {}  # the width of unequal cases says nothing
        if label.isdecimal() and len(names) == known["width"] - 1:  # the same, but for the label
            wanted = {
                role: str(int(at) - (int(at) > int(label))) for role, at in wanted.items() if at.isdecimal()
            }
        elif len(names) != known["width"]:
            return {}
    found = match_names(wanted.values(), names)
    return {role: column for role, column in zip(wanted, found, strict=True) if column is not None}

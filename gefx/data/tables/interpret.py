"""Decide whether a table is wide or long, read it so, and say what each column was taken for."""

import numpy as np

from gefx.data.names import listing, name_key
from gefx.data.options import NO_COLUMN, ROLES, Options
from gefx.data.recordings import Recordings
from gefx.data.tables.long import read_long
from gefx.data.tables.roles import find_roles, numbers_rows
from gefx.data.tables.table import Table
from gefx.data.tables.unheaded import guess_roles, label_memory
from gefx.data.tables.wide import numbered_columns, read_wide
from gefx.errors import DataError

_FEWEST_POINTS = 8  # fewer columns than this, with names of their own, are channels
_MANY_POINTS = 24  # this many numbered columns are points in time, unless their name says otherwise
_CHANNEL_STEMS = {"ch", "chan", "channel", "sensor", "eeg", "emg", "dim", "axis", "lead"}
_COUNTERS = {"index", "idx", "sample", "point"}  # time, within a recording that has an id
_POINT_STEMS = {"", "h", "hh", "hour", "v", "value", "sample", "point"}


def interpret(table: Table, options: Options) -> Recordings:
    roles, free = find_roles(table.names, table.headed, options, table.source)
    row_numbers, free = _split_unnamed(table, free) if table.headed else (None, free)
    runs = numbered_columns(table.names, free) if table.headed else {}
    shape = options.table or _shape(table, roles, free, runs, options)
    if shape == "wide":
        if table.headed:
            _settle_wide_roles(table, roles, free, row_numbers, options)
        else:
            roles |= guess_roles(table, free, options, taken=roles.keys())
        found, signal = read_wide(table, roles, _without(free, roles), runs, options)
        if found.labels is not None and not table.headed and isinstance(found.series, np.ndarray):
            found.layout |= label_memory(found.labels, found.series)
    else:
        _settle_long_roles(table, roles, free, row_numbers, options)
        found, signal = read_long(table, roles, _without(free, roles), options)

    found.layout |= {"table": shape} | {role: table.names[column] for role, column in roles.items()}
    found.layout |= {role: NO_COLUMN for role in ROLES if getattr(options, role) == NO_COLUMN}
    found.layout |= {} if table.headed else {"width": len(table.names)}
    used = {*signal, *roles.values()}
    unused = [name for column, name in enumerate(table.names) if name and column not in used]
    found.notes[:0] = [
        f"{shape} table in {table.kind}",
        *(f"{role} from column {_called(table, roles[role])}" for role in ROLES if role in roles),
        *([f"not used: {listing(unused)}"] if unused else []),
    ]
    return found


def _called(table: Table, column: int) -> str:
    return f'"{table.names[column]}"' if table.headed and table.names[column] else str(column + 1)


def _without(free: list[int], roles: dict[str, int]) -> list[int]:
    return [column for column in free if column not in roles.values()]


def _split_unnamed(table: Table, free: list[int]) -> tuple[int | None, list[int]]:
    """Set aside a column of row numbers, and the empty ones that spreadsheets leave."""
    unnamed = [column for column in free if not table.names[column][-1:].isdigit() or column < 2]
    unnamed = [column for column in unnamed if numbers_rows(table.names[column])]
    filled = [column for column in unnamed if table.frame[column].count()]
    for column in filled:
        if not table.names[column] and any(table.names[:column]):
            row = int(table.frame[column].notna().to_numpy().argmax())
            raise DataError(f"{table.place(row, column)}: the header has no name for this cell.")
    return (filled[0] if filled else None), [column for column in free if column not in unnamed]


def _shape(
    table: Table, roles: dict[str, int], free: list[int], runs: dict[str, list[int]], options: Options
) -> str:
    stem, count = next(((name_key(stem) if stem else "", len(run)) for stem, run in runs.items()), (None, 0))
    if stem in ("t", "time"):
        return "wide"
    many = count >= _MANY_POINTS and stem not in _CHANNEL_STEMS
    if "time" in roles:  # a row may still be a whole case, with its date
        daily = stem in _POINT_STEMS and table.worded([roles["time"]])
        return "wide" if many and (daily or _ids_are_unique(table, roles)) else "long"
    if many and (not options.window or count > 64):
        return "wide"
    if len(free) == 1:
        return "long"
    if options.known.get("table") in ("wide", "long"):
        return str(options.known["table"])
    if options.window:
        return "wide" if len(free) > max(len(table), 64) else "long"
    if not table.headed:
        return "wide"
    if "id" in roles:
        return "long" if len(table.coded(roles["id"])[0]) <= len(table) / 2 else "wide"
    return "long" if len(free) < _FEWEST_POINTS and not runs and len(table) > 1 else "wide"


def _ids_are_unique(table: Table, roles: dict[str, int]) -> bool:
    return "id" in roles and len(table.coded(roles["id"])[0]) == len(table)


def _settle_wide_roles(
    table: Table, roles: dict[str, int], free: list[int], row_numbers: int | None, options: Options
) -> None:
    """Columns whose names say less than the usual ones. Among channels, "y" would be an axis."""
    edges = {name_key(table.names[column]): column for column in free[:3] + free[-3:]}
    if options.label is None and "y" in edges:
        roles.setdefault("label", edges["y"])
    words = table.worded(_without(free[:1], roles))
    names = next((column for column in words if len(table.coded(column)[0]) == len(table)), None)
    for column in (roles.pop("time", None), edges.get("sample"), names, row_numbers):
        if column is not None and options.id is None:
            roles.setdefault("id", column)


def _settle_long_roles(
    table: Table, roles: dict[str, int], free: list[int], row_numbers: int | None, options: Options
) -> None:
    if options.id is None and len(table) > 1 and _ids_are_unique(table, roles):
        del roles["id"]  # it numbers the rows, not recordings
    if options.time is not None:
        return
    if "time" in roles:
        _join_date(table, roles["time"])
        return
    counters = [
        at for at, name in enumerate(table.names) if name_key(name) in _COUNTERS and at not in roles.values()
    ]
    if counters and "id" in roles and {*free} - {*counters} and table.frame[counters[0]].dtype.kind == "i":
        roles["time"] = counters[0]
        return
    first = free[0] if row_numbers is None and len(free) > 1 else row_numbers
    if (
        first is not None
        and len(table) > 2
        and _runs_like_time(table, first, first == row_numbers, roles, options)
    ):
        roles["time"] = first


def _join_date(table: Table, column: int) -> None:
    """Loggers often write the day and the time of day in two columns."""
    days = [place for place, name in enumerate(table.names) if name_key(name) == "date" and place != column]
    if days and ":" in "".join(table.sample(column)[:1])[:3]:
        table.frame[column] = table.frame[days[0]].astype(str) + " " + table.frame[column].astype(str)


def _runs_like_time(
    table: Table, column: int, numbers_the_rows: bool, roles: dict[str, int], options: Options
) -> bool:
    """A first column of dates, or one that rises in even steps, is time whatever it is called."""
    if table.names[column] in options.wanted_channels:
        return False
    if table.worded([column]):
        return all(cell[:4].isdecimal() and cell[4:5] == "-" for cell in table.sample(column))
    steps = np.diff(table.numbers([column])[:200, 0])
    rises = steps[steps > 0]  # it falls back where the next recording starts
    if numbers_the_rows or len(rises) <= max(6, 0.8 * len(steps)) or not steps.all():
        return False
    restarts = "id" in roles or "group" in roles
    return (restarts or len(rises) == len(steps)) and bool(np.allclose(rises, rises[0], rtol=0.02, atol=0))

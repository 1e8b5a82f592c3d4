"""Decide whether a table is wide or long, read it so, and say what each column was taken for."""

import numpy as np

from gefx.data.names import listing, name_key
from gefx.data.options import NO_COLUMN, ROLES, Options
from gefx.data.recordings import Recordings
from gefx.data.tables.long import read_long
from gefx.data.tables.roles import find_roles, numbers_rows
from gefx.data.tables.table import Table
from gefx.data.tables.unheaded import guess_roles, label_memory
from gefx.data.tables.wide import counts_points, numbered_columns, read_wide
from gefx.errors import DataError

_FEWEST_POINTS = 8  # fewer columns than this, with names of their own, are channels


def interpret(table: Table, options: Options) -> Recordings:
    roles, free = find_roles(table.names, options, table.source)
    row_numbers, free = _split_unnamed(table, free) if table.headed else (None, free)
    runs = numbered_columns(table.names, free) if table.headed else {}
    shape = options.table or _shape(table, roles, free, runs, options)
    if shape == "wide":
        roles.pop("time", None) if "id" in roles or options.id else roles.update(
            {"id": roles.pop("time")} if "time" in roles else {}
        )
        roles |= (
            _wide_extras(table, roles, free, row_numbers, options)
            if table.headed
            else guess_roles(table, roles, free, options)
        )
        found, signal = read_wide(table, roles, _without(free, roles), runs, options)
        if found.labels is not None and not table.headed and isinstance(found.series, np.ndarray):
            found.layout |= label_memory(found.labels, found.series)
    else:
        _settle_long_roles(table, roles, free, row_numbers, options)
        found, signal = read_long(table, roles, _without(free, roles), options)

    found.layout |= {"table": shape} | {role: table.names[column] for role, column in roles.items()}
    found.layout |= {role: NO_COLUMN for role in ROLES if getattr(options, role) == NO_COLUMN}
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
    if counts_points(runs):
        return "wide"
    if "time" in roles or len(free) == 1:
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


def _wide_extras(
    table: Table, roles: dict[str, int], free: list[int], row_numbers: int | None, options: Options
) -> dict[str, int]:
    """Names that say less than the usual ones. Among channels, "y" would be an axis."""
    extras = {}
    edges = {name_key(table.names[column]): column for column in free[:3] + free[-3:]}
    if "label" not in roles and options.label is None and "y" in edges:
        extras["label"] = edges["y"]
    if "id" not in roles and options.id is None:
        worded = sorted(table.worded(free[:1]) - set(extras.values()))
        named = [column for column in worded if len(table.coded(column)[0]) == len(table)]
        for column in ([edges["sample"]] if "sample" in edges else named) or [row_numbers]:
            extras |= {} if column is None else {"id": column}
    return extras


def _settle_long_roles(
    table: Table, roles: dict[str, int], free: list[int], row_numbers: int | None, options: Options
) -> None:
    if "id" in roles and options.id is None and len(table.coded(roles["id"])[0]) == len(table) > 1:
        del roles["id"]  # it numbers the rows, not recordings
    if options.time is not None:
        return
    if "time" in roles:
        _join_date(table, roles["time"])
        return
    first = free[0] if row_numbers is None and len(free) > 1 else row_numbers
    if first is not None and len(table) > 2 and _runs_like_time(table, first, first == row_numbers, options):
        roles["time"] = first


def _join_date(table: Table, column: int) -> None:
    """Loggers often write the day and the time of day in two columns."""
    days = [place for place, name in enumerate(table.names) if name_key(name) == "date" and place != column]
    if days and ":" in "".join(table.sample(column)[:1])[:3]:
        table.frame[column] = table.frame[days[0]].astype(str) + " " + table.frame[column].astype(str)


def _runs_like_time(table: Table, column: int, numbers_the_rows: bool, options: Options) -> bool:
    """A first column of dates, or one that rises in even steps, is time whatever it is called."""
    if table.names[column] in options.wanted_channels:
        return False
    if table.worded([column]):
        return all(cell[:4].isdecimal() and cell[4:5] == "-" for cell in table.sample(column))
    steps = np.diff(table.numbers([column])[:200, 0])
    return (
        not numbers_the_rows
        and len(steps) > 6
        and steps[0] > 0
        and bool(np.allclose(steps, steps[0], rtol=0.05, atol=0))
    )

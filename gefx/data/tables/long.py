"""Tables with a point in time to a row, and a column to a channel."""

from pathlib import Path

import numpy as np

from gefx.data.gaps import MOST_GAPS
from gefx.data.labels import encode, label_key, typed
from gefx.data.names import listing, match_names
from gefx.data.options import Options
from gefx.data.recordings import Recordings
from gefx.data.tables.clock import Clock, check_rate, read_clock, regular_step
from gefx.data.tables.table import Table
from gefx.errors import DataError

_LONGEST_BREAK = 100_000  # points; a longer break in a recording that will be cut is shortened to this


def read_long(
    table: Table, roles: dict[str, int], free: list[int], options: Options
) -> tuple[Recordings, list[int]]:
    """The recordings, sorted by id and time, and the columns that hold their signal."""
    signal = _channel_columns(table, free, options)
    ids, owners = _recordings(table, roles)
    clock = read_clock(table, roles["time"], options) if "time" in roles else None
    order = _sorted_rows(owners, clock)
    counts = np.bincount(owners)
    firsts = np.cumsum(counts) - counts
    found = Recordings(
        [], [], ids=ids, channels=tuple(table.names[c] for c in signal) if table.headed else None
    )
    if "group" in roles:
        groups, codes = table.filled(roles["group"])
        found.groups = typed(groups)[codes[order[firsts]]]

    holes = np.zeros(len(order), dtype=np.int64)  # how many rows are missing before each
    if clock is not None:
        clock = Clock(clock.values[order], clock.tick)
        step = _step(table, clock, order, firsts, ids, found, options)
        if step:
            holes = _holes(clock, step, firsts, found, options, table.source)
    places = np.arange(len(order)) + np.cumsum(holes)
    starts = places[firsts]
    values = table.numbers(signal).T.take(order, axis=1)
    if places[-1] >= len(order):
        spread = np.full((len(signal), places[-1] + 1), np.nan)
        spread[:, places] = values
        values = spread
    if len(set(np.diff(starts, append=values.shape[1]))) == 1:
        found.series = values.reshape(len(signal), len(ids), -1).transpose(1, 0, 2)
    else:
        found.series = np.split(values, starts[1:], axis=1)

    following = np.repeat(np.arange(len(order)), holes + 1) if options.window else None
    if clock is not None and following is not None:
        early = (places[following] - np.arange(len(following))) * (step or 0)
        found.times = np.split(
            (clock.ticks[following] - early.astype(clock.ticks.dtype)).view(clock.values.dtype), starts[1:]
        )
    if "label" in roles:
        found.labels = _label_of_each(table, roles["label"], owners, ids, options)
        if found.labels is None and following is not None:
            labels = table.labels(roles["label"], not options.known, order[following])
            found.point_labels = None if labels is None else np.split(labels, starts[1:])
    return found, signal


def _channel_columns(table: Table, free: list[int], options: Options) -> list[int]:
    wanted = match_names(options.wanted_channels, table.names) if table.headed else []
    if wanted and None not in wanted:
        return [column for column in wanted if column is not None]
    worded = table.worded(free) if table.headed else set()
    signal = [column for column in free if column not in worded and table.frame[column].count()]
    if not signal:
        raise DataError(f"{table.source} has no columns of numbers. It has {listing(table.names)}.")
    names = [table.names[column] for column in signal]
    if twice := {name for name in names if names.count(name) > 1}:
        raise DataError(f"{table.source} has more than one column called {listing(twice)}. Rename them.")
    return signal


def _recordings(table: Table, roles: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """The ids, sorted so that the order of the rows does not matter, and each row's place among them."""
    parts = [table.filled(roles[role]) for role in ("group", "id") if role in roles]
    if not parts:
        return np.array([Path(table.source).name.split(".")[0]]), np.zeros(len(table), dtype=np.int64)
    names, codes = parts[-1]
    if len(parts) == 2:
        pairs, joint = np.unique(parts[0][1] * len(names) + codes, return_inverse=True)
        if len(pairs) > len(names):  # each subject numbers its own trials
            names, codes = parts[0][0][pairs // len(names)] + "/" + names[pairs % len(names)], joint
    ids, ranks = encode(typed(names))
    return ids, ranks[codes]


def _sorted_rows(owners: np.ndarray, clock: Clock | None) -> np.ndarray:
    import pandas as pd

    if clock is None:
        return np.argsort(owners, kind="stable")
    ticks = clock.ticks
    span = int(ticks.max()) - int(ticks.min()) + 1
    if ticks.dtype.kind == "i" and span * (int(owners.max()) + 1) < 2**63:
        return np.argsort(
            owners * span + (ticks - ticks.min())
        )  # one key sorts several times faster than two
    ranks, moments = pd.factorize(ticks, sort=True)
    return np.argsort(owners * len(moments) + ranks)


def _step(
    table: Table,
    clock: Clock,
    order: np.ndarray,
    firsts: np.ndarray,
    ids: np.ndarray,
    found: Recordings,
    options: Options,
) -> float | None:
    """Refuse repeated times, settle the rate, and return the interval in ticks if rows may be missing."""
    steps = np.diff(clock.ticks)
    within = np.ones(len(steps), dtype=bool)
    within[firsts[1:] - 1] = False
    if (repeated := within & (steps == 0)).any():
        at = int(repeated.argmax())
        earlier, later = sorted(order[at : at + 2])
        raise DataError(
            f'{table.place(later)}: "{ids[np.searchsorted(firsts, at, side="right") - 1]}" has the time '
            f"{clock.values[at]} twice, here and in {table.unit} {table.frame.index[earlier]}. Remove one row, "
            "name the column that tells them apart with --id, or keep the file's order with --time none."
        )
    step = regular_step(steps[within])
    if step is None:
        found.notes += ["the times are uneven: points are taken in order"] * bool(within.any())
    elif clock.tick:
        found.rate = float(f"{1 / (step * clock.tick):.6g}")
    if options.known:
        if options.rate == options.known.get("rate") and options.known.get("clocked"):
            check_rate(found.rate, options.rate, table.source)
        return step if "step" in options.known else None
    found.layout |= {"clocked": True} if found.rate and not options.rate else {}
    found.layout |= {"step": step} if step else {}
    return step


def _holes(
    clock: Clock, step: float, firsts: np.ndarray, found: Recordings, options: Options, source: str
) -> np.ndarray:
    steps = np.diff(clock.ticks, prepend=clock.ticks[:1])
    steps[firsts] = 0
    holes = np.zeros(len(steps), dtype=np.int64)
    late = np.flatnonzero(steps > 1.5 * step)
    if not len(late):
        return holes
    holes[late] = np.minimum(np.rint(steps[late] / step) - 1, _LONGEST_BREAK)
    counts = np.diff(firsts, append=len(steps))
    missing = np.add.reduceat(holes, firsts)
    if options.window:
        return np.minimum(holes, max(int(10 * len(steps) / len(late)), 1))
    if (sparse := missing > MOST_GAPS * (counts + missing)).any():
        assert found.ids is not None
        raise DataError(
            f'{source}: by its times, most of "{found.ids[sparse.argmax()]}" is missing. '
            "Cut it with --window, or take the rows as evenly spaced with --time none."
        )
    return holes


def _label_of_each(
    table: Table, column: int, owners: np.ndarray, ids: np.ndarray, options: Options
) -> np.ndarray | None:
    """A recording's label may stand in all of its rows or in some. None if it changes, and windows are cut."""
    found, codes = table.coded(column)
    written = np.flatnonzero((found != "")[codes])
    rows = np.empty(len(ids), dtype=np.int64)
    rows[owners] = np.arange(len(owners))
    rows[owners[written[::-1]]] = written[::-1]
    meanings = encode([label_key(label) for label in found])[1][codes]
    changes = meanings[written] != meanings[rows][owners[written]]
    if not changes.any():
        return table.labels(column, not options.known, rows)
    if options.window or options.known:
        return None
    row = written[changes.argmax()]
    raise DataError(
        f'{table.place(row, column)}: the label of "{ids[owners[row]]}" changes from "{found[codes[rows[owners[row]]]]}" '
        f'to "{found[codes[row]]}". To cut the recording into labelled cases, give --window; '
        "if this is no label, --label none."
    )

"""Tables with a point in time to a row, and a column to a channel."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from gefx.data.labels import encode, label_key, typed
from gefx.data.names import listing, match_names
from gefx.data.options import Options
from gefx.data.recordings import Recordings
from gefx.data.tables.clock import read_clock
from gefx.data.tables.table import Table
from gefx.data.tables.timeline import Timeline, lay_out
from gefx.errors import DataError

_THREADS = 4


def read_long(
    table: Table, roles: dict[str, int], free: list[int], options: Options
) -> tuple[Recordings, list[int]]:
    """The recordings, sorted by id and time, and the columns that hold their signal."""
    signal = _channel_columns(table, free, options)
    # pandas parses a large file on several cores; the steps below release the GIL and keep up with it.
    with ThreadPoolExecutor(_THREADS) as pool:
        timing = pool.submit(read_clock, table, roles["time"], options) if "time" in roles else None
        ids, owners = _recordings(table, roles)
        coding = pool.submit(table.coded, roles["label"]) if "label" in roles else None
        clock = timing.result() if timing else None
        line = lay_out(table, ids, owners, clock, options)
        values = np.empty((len(signal), len(line.rows)))
        columns = [table.numbers([column])[:, 0] for column in signal]
        list(pool.map(lambda column, out: column.take(line.rows, out=out, mode="clip"), columns, values))
        if coding:
            coding.result()
    values[:, line.holes] = np.nan
    found = Recordings([], line.notes, ids=ids, rate=line.rate, layout=line.layout)
    if len(set(np.diff(line.starts, append=len(line.rows)))) == 1:
        found.series = values.reshape(len(signal), len(ids), -1).transpose(1, 0, 2)
    else:
        found.series = line.split(values)
    if table.headed:
        found.channels = tuple(table.names[column] for column in signal)
    if "group" in roles:
        groups, codes = table.filled(roles["group"])
        found.groups = typed(groups)[codes[line.rows[line.starts]]]
    if clock is not None and options.window:
        found.times = line.split(line.times(clock))
    if "label" in roles:
        _add_labels(found, table, roles["label"], line, ids, options)
    return found, signal


def _channel_columns(table: Table, free: list[int], options: Options) -> list[int]:
    wanted = match_names(options.wanted_channels, table.names) if table.headed else []
    if wanted and None not in wanted:
        return [column for column in wanted if column is not None]
    signal = [column for column in table.numeric(free) if table.sample(column)]
    if not signal:
        raise table.no_numbers()
    names = [table.names[column] for column in signal]
    if len(set(names)) < len(names):
        twice = sorted({name for name in names if names.count(name) > 1})
        raise DataError(f"{table.source} has more than one column called {listing(twice)}. Rename them.")
    return signal


def _recordings(table: Table, roles: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """The ids, sorted so that the order of the rows does not matter, and each row's place among them."""
    parts = [table.filled(roles[role]) for role in ("group", "id") if role in roles]
    if not parts:
        return np.array([Path(table.source.removesuffix(".gz")).stem]), np.zeros(len(table), dtype=np.int64)
    names, codes = parts[-1]
    if len(parts) == 2:
        groups, members = parts[0]
        homes = np.empty(len(names), dtype=members.dtype)
        homes[codes] = members
        if (homes[codes] != members).any():  # each subject numbers its own trials
            pairs, codes = encode(members.astype(np.int64) * len(names) + codes)
            names = groups[pairs // len(names)] + "/" + names[pairs % len(names)]
    ids, ranks = encode(typed(names))
    return ids, ranks[codes]


def _add_labels(
    found: Recordings, table: Table, column: int, line: Timeline, ids: np.ndarray, options: Options
) -> None:
    """A recording's label may stand in all of its rows or in some. It may change only if windows are cut."""
    texts, codes = table.coded(column)
    unsigned = np.min_scalar_type(len(texts))  # a narrow type keeps the reordering within the CPU's cache
    meanings = (encode([label_key(text) for text in texts])[1] + 1).astype(unsigned)
    meanings[texts == ""] = 0
    of_points = meanings.take(codes).take(line.rows)
    highest = np.maximum.reduceat(of_points, line.starts)
    lowest = np.minimum.reduceat(of_points - 1, line.starts) + 1  # an empty cell wraps round to the top
    strict = not options.known
    if (highest == lowest).all():
        points = line.starts.copy()
        for case in np.flatnonzero(of_points[points] != highest).tolist():
            points[case] += (line.span(of_points, case) > 0).argmax()
        found.labels = table.labels(column, strict, line.rows[points])
    elif options.window:
        labels = table.labels(column, strict, line.rows)
        found.point_labels = None if labels is None else line.split(labels)
    elif strict:
        case = int((highest != lowest).argmax())
        rows = line.span(line.rows, case)[line.span(of_points, case) > 0]
        row = rows[(meanings[codes[rows]] != meanings[codes[rows[0]]]).argmax()]
        raise DataError(
            f'{table.place(row, column)}: the label of "{ids[case]}" changes from "{texts[codes[rows[0]]]}" '
            f'to "{texts[codes[row]]}". To cut the recording into labelled cases, give --window; '
            "if the column is no label, --ignore it."
        )

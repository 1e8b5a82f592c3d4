"""Putting the rows of a long table in order, with room for those that its times show to be missing."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gefx.data.gaps import MOST_GAPS
from gefx.data.options import Options
from gefx.data.tables.clock import Clock, regular_step
from gefx.data.tables.table import Table
from gefx.errors import DataError

_MOST_GROWTH = (
    10  # breaks in a recording that will be cut are shortened to keep within this many times its size
)


@dataclass
class Timeline:
    """All recordings end to end.

    rows    for each point, its row of the table; for a missing point, the row after it
    starts  the first point of each recording
    holes   the points that are missing
    step    the clock's ticks from one point to the next
    """

    rows: np.ndarray
    starts: np.ndarray
    holes: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    step: float = 0
    rate: float | None = None
    layout: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def split(self, per_point: np.ndarray) -> list[np.ndarray]:
        return np.split(per_point, self.starts[1:], axis=-1)

    def span(self, per_point: np.ndarray, recording: int) -> np.ndarray:
        last = recording + 1 == len(self.starts)
        return per_point[self.starts[recording] : None if last else self.starts[recording + 1]]

    def times(self, clock: Clock) -> np.ndarray:
        """The time of each point. That of a missing one is counted back from the next row."""
        ticks = clock.ticks[self.rows]
        present = np.delete(np.arange(len(ticks)), self.holes)
        early = present[np.searchsorted(present, self.holes)] - self.holes
        ticks[self.holes] -= (early * self.step).astype(ticks.dtype)
        return ticks.view(clock.values.dtype)


def lay_out(
    table: Table, ids: np.ndarray, owners: np.ndarray, clock: Clock | None, options: Options
) -> Timeline:
    counts = np.bincount(owners)
    line = Timeline(_sorted_rows(owners, clock), np.cumsum(counts) - counts)
    if clock is None or counts.max() < 2:
        return line
    steps = np.diff(clock.ticks[line.rows])
    steps[line.starts[1:] - 1] = -1  # from one recording to the next
    if not steps.all():
        at = int(np.flatnonzero(steps == 0)[0])
        earlier, later = sorted(line.rows[at : at + 2])
        raise DataError(
            f'{table.place(later)}: "{ids[owners[later]]}" has the same time here as in {table.unit} '
            f"{table.frame.index[earlier]}. Remove the duplicate, name the column that tells the two apart "
            "with --id, or keep the file's order with --time none."
        )
    _settle_step(line, steps, clock, options)
    if line.step and len(late := np.flatnonzero(steps > 1.5 * line.step)):
        missing = np.rint(steps[late] / line.step) - 1
        if options.window:
            missing = np.minimum(missing, _MOST_GROWTH * len(steps) // len(late))
        elif (
            sparse := _mostly_missing(np.bincount(owners[line.rows[late]], missing, len(ids)), counts)
        ).any():
            raise DataError(
                f'{table.source}: by its times, most of "{ids[sparse.argmax()]}" is missing. '
                "Cut it with --window, or take the rows as evenly spaced with --time none."
            )
        _make_room(line, late + 1, missing.astype(np.int64))
    return line


def _mostly_missing(missing: np.ndarray, present: np.ndarray) -> np.ndarray:
    return missing > MOST_GAPS * (missing + present)


def _sorted_rows(owners: np.ndarray, clock: Clock | None) -> np.ndarray:
    import pandas as pd

    if clock is None:
        return np.argsort(owners, kind="stable")
    keys = clock.ticks - clock.ticks.min()
    row_bits = len(keys).bit_length()
    if keys.dtype.kind == "i":  # whole seconds, say, counted in microseconds
        unit = max(int(np.gcd.reduce(keys[:1000])), 1)
        if unit > 1 and not any((part // unit * unit != part).any() for part in np.array_split(keys, 100)):
            keys //= unit
    span = int(keys.max()) + 1
    if keys.dtype.kind != "i" or span * (int(owners.max()) + 1) >= 2**63:
        keys, moments = pd.factorize(clock.ticks, sort=True)
        span = len(moments)
    keys += owners * span
    if int(keys.max()).bit_length() + row_bits > 63:
        return np.argsort(keys)
    # Recording, time and row packed into one integer: NumPy sorts values four times as fast as it argsorts.
    keys <<= row_bits
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    keys &= (1 << row_bits) - 1
    return keys


def _settle_step(line: Timeline, steps: np.ndarray, clock: Clock, options: Options) -> None:
    """A model keeps the step of its training file, so that a case's gaps do not depend on other cases."""
    sample = steps[:1_000_000][steps[:1_000_000] > 0]
    step, tick = regular_step(sample), clock.tick or 1
    remembered = options.known.get("step", 0) / tick
    single = sample[np.abs(sample - remembered) < 0.4 * remembered]
    if len(single) >= 0.1 * len(sample) > 0:  # else the file has other units, or another rate
        step, line.step = float(single.mean()), remembered
    elif step and (remembered or not options.known):
        line.step = step
    if step and clock.tick:
        line.rate = float(f"{1 / (step * tick):.6g}")
    line.layout = {"step": line.step * tick} if line.step else {}
    line.notes = [] if step else ["the times are uneven: points are taken in order"]


def _make_room(line: Timeline, places: np.ndarray, missing: np.ndarray) -> None:
    """Put `missing` points before each of `places`."""
    copies = np.ones(len(line.rows), dtype=np.int64)
    copies[places] += missing
    present = np.cumsum(copies) - 1
    line.rows, line.starts = np.repeat(line.rows, copies), present[line.starts]
    line.holes = np.delete(np.arange(len(line.rows)), present)

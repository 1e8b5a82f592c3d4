"""Time columns: their order, the sampling rate, and the rows that are missing."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from gefx.data.options import Options
from gefx.data.tables.roles import time_unit
from gefx.data.tables.table import Table
from gefx.errors import DataError

SECONDS = {"d": 86400, "h": 3600, "min": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_SPREADSHEET_DAYS = (25_000, 60_000)  # 1968 to 2064
_RATE_TOLERANCE = 0.05


@dataclass
class Clock:
    """`values` are numbers or datetime64. `tick` is the seconds in one of their units, if that is known."""

    values: np.ndarray
    tick: float | None

    @property
    def ticks(self) -> np.ndarray:
        return self.values.view(np.int64) if self.values.dtype.kind == "M" else self.values


def read_clock(table: Table, column: int, options: Options) -> Clock:
    cells = table.frame[column]
    if cells.dtype.kind in "Mm" or options.time_format or table.worded([column]):
        return _dates(table, column, options)
    values = cells.to_numpy() if cells.dtype == np.int64 else table.numbers([column])[:, 0]
    if not (finite := np.isfinite(values)).all():
        raise DataError(f"{table.place(int(finite.argmin()), column)}: the time is missing.")
    return Clock(values, SECONDS.get(time_unit(table.names[column]) or "") or _unstated_tick(values))


def regular_step(steps: np.ndarray) -> float | None:
    """The sampling interval, if nearly all steps are that or a multiple of it."""
    if not len(steps):
        return None
    sample = steps.astype(np.float64)
    ratios = sample / np.quantile(sample, 0.25, method="lower")
    single = ratios < 1.5
    on_grid = single | (np.abs(ratios - np.rint(ratios)) < 0.1 * np.minimum(ratios, 2))
    regular = on_grid.mean() >= 0.95 and single.mean() >= 0.5 and (ratios < 0.5).mean() < 0.001
    return float(sample[single].mean()) if regular else None


def same_rate(one: float, other: float) -> bool:
    return abs(one / other - 1) <= _RATE_TOLERANCE


def _unstated_tick(values: np.ndarray) -> float | None:
    """Unix times show their unit by their size. Other fractions are seconds; other whole numbers count."""
    first = float(values.min())
    for tick in (1, 1e-3, 1e-6, 1e-9):
        if 6e8 < first * tick < 4e9:
            return tick
    if _SPREADSHEET_DAYS[0] < first < _SPREADSHEET_DAYS[1] or (values[:1000] % 1 == 0).all():
        return None
    return 1


def _dates(table: Table, column: int, options: Options) -> Clock:
    import pandas as pd

    cells = table.frame[column]
    example = str(cells.iloc[0]).strip()
    if not options.time_format and (cells.dtype.kind == "m" or ":" in example[:3]):
        spelled = cells.astype(str) + ":00" * (example.count(":") == 1)
        times, tick = pd.to_timedelta(spelled, errors="coerce").dt.total_seconds().to_numpy(), 1.0
    else:
        times = None if options.time_format else _arrow_dates(cells, example)
        if times is None:
            form = options.time_format or "ISO8601"
            try:
                dates = pd.to_datetime(
                    cells if cells.dtype.kind == "M" else cells.astype(str).str.strip(),
                    format=form,
                    errors="coerce",
                    utc=True,
                )
            except (ValueError, re.error) as error:
                raise DataError(f"--time-format {form}: {error}.") from error
            times = dates.dt.tz_localize(None).to_numpy()
        tick = SECONDS[np.datetime_data(times.dtype)[0]]
    if (failed := np.isnan(times)).any():
        row = int(failed.argmax())
        if not (cell := table.texts(column)[row]):
            raise DataError(f"{table.place(row, column)}: the time is missing.")
        raise DataError(
            f'{table.place(row, column)}: expected a number or an ISO time, found "{cell}". '
            'For other dates give the form, such as --time-format "%d/%m/%Y %H:%M:%S".'
        )
    return Clock(times, tick)


def _arrow_dates(cells: Any, example: str) -> np.ndarray | None:
    """Where pandas holds the text in Arrow, Arrow reads uniform ISO times ten times as fast."""
    if getattr(cells.dtype, "storage", None) != "pyarrow":
        return None
    import pyarrow as pa

    zone = "UTC" if re.search(r":.*[Z+-]", example) else None
    try:
        return pa.array(cells).cast(pa.timestamp("us", zone)).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None

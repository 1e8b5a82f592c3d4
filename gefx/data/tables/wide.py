"""Tables with a case to a row."""

import re
from collections import defaultdict

import numpy as np

from gefx.data.labels import typed
from gefx.data.names import listing, match_names, name_key
from gefx.data.options import Options
from gefx.data.recordings import Recordings
from gefx.data.tables.table import Table
from gefx.errors import DataError

_NUMBERED = re.compile(r"(.*?)(\d{1,9})", re.S)
_SUMMARIES = {"total", "totals", "sum", "mean", "average"}
_FEWEST_NUMBERED = 4


def numbered_columns(names: list[str], columns: list[int]) -> dict[str, list[int]]:
    """The runs such as t0, t1, ... that make up most of the columns, by stem, each in its numbers' order.

    Several runs with the same numbers (acc_x_0, ..., acc_y_0, ...) are channels.
    """
    runs: dict[str, dict[int, int]] = defaultdict(dict)
    for column in columns:
        match = _NUMBERED.fullmatch(names[column])
        if match and runs[match[1]].setdefault(int(match[2]), column) != column:
            return {}
    longest = max(runs.values(), key=len, default={})
    alike = {stem: run for stem, run in runs.items() if run.keys() == longest.keys()}
    in_dates = any(stem.endswith(("-", ":", ".", "/", ",")) or stem[:1].isdigit() for stem in alike)
    others = len(columns) - len(alike) * len(longest)
    if len(longest) < _FEWEST_NUMBERED or in_dates or others > len(columns) / 2:
        return {}
    if any(len(run) >= _FEWEST_NUMBERED for stem, run in runs.items() if stem not in alike):
        return {}
    return {stem: [run[number] for number in sorted(run)] for stem, run in alike.items()}


def read_wide(
    table: Table, roles: dict[str, int], free: list[int], runs: dict[str, list[int]], options: Options
) -> tuple[Recordings, list[int]]:
    """The cases, and the columns that hold their signal."""
    if runs:
        signal = [column for run in runs.values() for column in run]
    elif table.headed and (remembered := options.known.get("columns")):
        found = match_names(remembered, table.names)
        if missing := [name for name, column in zip(remembered, found, strict=True) if column is None]:
            raise DataError(f"{table.source} lacks the column(s) {listing(missing)} of the training file.")
        signal = [column for column in found if column is not None]
    else:
        signal = table.numeric(free)
    if not signal:
        raise table.no_numbers()
    values = table.numbers(signal)
    _check_whole(table, values)
    cases = Recordings(values.reshape(len(table), max(len(runs), 1), -1), [])
    if len(runs) > 1:
        cases.channels = tuple(re.sub(r"[\s_]+t?$", "", stem) for stem in runs)
    names = [table.names[column] for column in signal]
    # Dates and times differ from file to file, and a name that repeats finds no column.
    if not runs and len(set(names)) == len(names) and not any(name[:1].isdigit() for name in names):
        cases.layout["columns"] = names
    if "label" in roles:
        cases.labels = table.labels(roles["label"], strict=not options.known)
    if "group" in roles:
        groups, codes = table.filled(roles["group"])
        cases.groups = typed(groups)[codes]
    if "id" in roles:
        ids, codes = table.filled(roles["id"])
        if name_key(ids[codes[-1]]) in _SUMMARIES:
            raise DataError(f'{table.place(-1)}: "{ids[codes[-1]]}" sums up the cases above. Remove the row.')
        cases.ids = typed(ids)[codes]
        if len(ids) < len(codes) and cases.groups is None and options.group is None:
            cases.groups = cases.ids  # rows that share an id are of one subject or machine
    return cases, signal


def _check_whole(table: Table, values: np.ndarray) -> None:
    if table.cut_off and len(values) > 1 and np.isnan(values[-1, -1]) and not np.isnan(values[:-1, -1]).any():
        raise DataError(
            f"{table.place(-1)}: the file stops in the middle of a case, as if cut short. "
            "If it is whole, end the line."
        )

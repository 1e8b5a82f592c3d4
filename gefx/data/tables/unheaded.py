"""Without a header, only the values can tell a label from a first reading."""

from collections.abc import Container
from typing import Any

import numpy as np

from gefx.data.labels import label_key
from gefx.data.options import NO_COLUMN, Options
from gefx.data.tables.cells import is_whole, mostly_words
from gefx.data.tables.table import Table
from gefx.errors import DataError

_BEYOND_CHANCE = 1e-3
_MOST_LABELS = 200


def guess_roles(table: Table, free: list[int], options: Options, taken: Container[str]) -> dict[str, int]:
    """The id and label of a wide table, where no option names them."""
    guessed: dict[str, int] = {}
    if len(free) < 2:
        return guessed
    if options.id is None and "id" not in taken and _is_id(table, free, options):
        guessed["id"], free = free[0], free[1:]
    if options.label is None and "label" not in taken and len(free) > 1:
        column = _remembered_label(table, free, options) if options.known else _label(table, free)
        guessed |= {} if column is None else {"label": column}
    return guessed


def label_memory(labels: np.ndarray, series: np.ndarray) -> dict[str, Any]:
    """The labels, and the chance that a first reading is taken for one, for `_remembered_label`."""
    keys = sorted({label_key(label) for label in np.unique(labels)})
    starts = series[:1000, 0, 0]
    hits = sum(label_key(start) in keys for start in starts)
    chance = (hits + 1) / (len(starts) + 2) if (starts == np.round(starts)).any() else 0.0
    return {"labels": keys[:_MOST_LABELS], "label_chance": round(chance, 4)}


def _is_id(table: Table, free: list[int], options: Options) -> bool:
    cells = table.sample(free[0])
    if len(set(cells)) < len(cells):
        return False
    if mostly_words(cells):
        labels = any(label_key(cell) in options.known.get("labels", ()) for cell in cells)
        return not labels and (len(cells) > 2 or mostly_words(table.sample(free[1])) or "id" in options.known)
    if options.known and ("id" not in options.known or len(free) == options.known.get("length")):
        return False
    return len(cells) > 4 and all(map(is_whole, cells)) and set(np.diff(table.numbers(free[:1])[:, 0])) == {1}


def _label(table: Table, free: list[int]) -> int | None:
    first, last = table.sample(free[0]), table.sample(free[-1])
    if mostly_words(first):
        return free[0]
    if mostly_words(last):
        return free[-1]
    whole_signal = _whole_signal(table, free)
    if all(map(is_whole, first)):
        classes = len(table.coded(free[0])[0])
        like_ucr = table.kind.startswith(("tab", "space"))
        if not whole_signal and (classes > 1 or like_ucr or label_key(first[0]) != "0"):
            return free[0]
        if like_ucr and classes <= len(table) / 2 and classes < _spread(table, free):
            return free[0]
        raise _ambiguous(table, free[0], "first")
    if len(last) == min(len(table), 200) and all(map(is_whole, last)) and not whole_signal:
        return free[-1] if len(table.coded(free[-1])[0]) > 1 else None
    return None


def _remembered_label(table: Table, free: list[int], options: Options) -> int | None:
    known = options.known
    if known.get("label") == NO_COLUMN and not known.get("length"):
        return None
    at_end = known.get("label", "").isdecimal() and int(known["label"]) > 2
    column = free[-1] if at_end else free[0]
    cells = table.sample(column)
    if mostly_words(cells):
        return column
    familiar = np.array([label_key(cell) in known.get("labels", ()) for cell in cells] or [False])
    if not familiar.all() and not all(map(is_whole, cells)):
        return None
    if familiar.all() and known.get("label_chance", 1) ** len(cells) < _BEYOND_CHANCE:
        return column
    if length := known.get("length"):
        width = len(free) - (not table.sample(free[-1]))  # a separator may end each line
        if width <= length:
            return None
        if width == length + 1 and (familiar.any() or "labels" not in known):
            return column
    elif familiar.mean() < 0.5 and known.get("label_chance") and "labels" in known:
        return None
    if not _whole_signal(table, free) and not known.get("label_chance"):
        return column
    raise _ambiguous(table, column, "last" if at_end else "first")


def _inner(free: list[int]) -> list[int]:
    return free[1:-1][:: max(len(free) // 8, 1)] or free[1:]


def _whole_signal(table: Table, free: list[int]) -> bool:
    return all(is_whole(cell) for column in _inner(free) for cell in table.sample(column))


def _spread(table: Table, free: list[int]) -> int:
    """How many distinct values the signal takes in a column."""
    return max(len(table.coded(column)[0]) for column in _inner(free))


def _ambiguous(table: Table, column: int, position: str) -> DataError:
    return DataError(
        f'{table.place(0, column)}: the file has no header, and "{table.texts(column)[0]}" may be a label '
        f"or a reading. Say which: --label {position}, or --label none."
    )

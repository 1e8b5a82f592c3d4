"""Labels, and perhaps groups, in a file of their own."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gefx.data.formats.arrays import label_array, load_arrays
from gefx.data.formats.files import SUFFIXES, read_table, reading
from gefx.data.formats.text import suffix_of
from gefx.data.labels import label_key, typed
from gefx.data.names import listing
from gefx.data.options import Options
from gefx.data.recordings import Recordings
from gefx.data.tables.roles import find_roles, numbers_rows
from gefx.data.tables.table import Table
from gefx.errors import DataError


def labels_beside(path: Path) -> Path | None:
    """For pumps.csv, the file pumps_labels.csv if there is one."""
    stem = path.name[: len(path.name.lower().removesuffix(".gz")) - len(suffix_of(path))]
    beside = (path.parent / f"{stem}_labels{suffix}" for suffix in sorted(SUFFIXES))
    return next((other for other in beside if other.is_file()), None)


def attach_labels(found: Recordings, path: Path, options: Options) -> None:
    """Match by id where the file has ids, and otherwise by order."""
    with reading(path):
        if suffix_of(path) == ".npy":
            values = load_arrays(path)["x"]
            _check_count(values.size, found, path)
            found.labels = label_array(values, str(path), options)
        else:
            _from_table(found, path, options)
    if found.labels is not None:
        found.point_labels = None
        found.notes.append(f"labels from {path.name}")


def _from_table(found: Recordings, path: Path, options: Options) -> None:
    plain = Options(encoding=options.encoding, known={"id": found.layout.get("id", "id")})
    table = read_table(path, plain)
    if not table.headed and len(table) == len(found.series) + 1:
        table = read_table(path, replace(plain, header=True, skip_rows=0))
    roles, free = find_roles(table.names, table.headed, replace(plain, label=options.label), str(path))
    free = [column for column in free if table.frame[column].count()]
    if "label" not in roles and free and (len(free) == 1 or len(free) + ("id" in roles) == 2):
        roles["label"] = free.pop()
    if "label" not in roles:
        raise DataError(f"{path}: which of {listing(table.names)} is the label? Name it with --label.")
    if "id" not in roles and found.ids is not None:
        named = [column for column in free if not numbers_rows(table.names[column])]
        if (key := next(iter(named), roles.get("group"))) is not None:
            roles["id"] = key
    if "id" in roles and found.ids is not None:
        rows = _rows_by_id(table, roles["id"], found.ids)
        if (rows < 0).any():
            if options.known and not options.labels:
                return  # a model's input needs no labels, and nobody asked for these
            raise DataError(f"{path} has no label for {listing(found.ids[rows < 0], 5)}.")
    else:
        _check_count(len(table), found, path)
        rows = np.arange(len(table))
    found.labels = table.labels(roles["label"], not options.known, rows)
    if "group" in roles and found.groups is None and options.group is None:
        groups, codes = table.filled(roles["group"])
        found.groups = typed(groups)[codes[rows]]


def _check_count(count: int, found: Recordings, path: Path) -> None:
    if count != len(found.series):
        raise DataError(f"{path} has {count} labels for {len(found.series)} cases.")


def _rows_by_id(table: Table, column: int, ids: np.ndarray) -> np.ndarray:
    names = table.texts(column).tolist()
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if rows.setdefault(name, row) != row:
            raise DataError(f'{table.place(row, column)}: the id "{name}" stands twice.')
    loosely = {label_key(name): row for row, name in enumerate(names)}
    loosely |= {Path(name).stem: row for row, name in enumerate(names) if suffix_of(Path(name)) in SUFFIXES}
    return np.array([rows.get(name, loosely.get(label_key(name), -1)) for name in ids.astype(str).tolist()])

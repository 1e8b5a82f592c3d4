"""`read`: from a path to a Dataset."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gefx.data.channels import choose_channels
from gefx.data.dataset import Dataset
from gefx.data.formats.arrays import demo_path, read_array_chunks
from gefx.data.formats.delimited import read_delimited
from gefx.data.formats.files import SERIES_READERS, TABLE_READERS, read_file, reading
from gefx.data.formats.folder import read_folder
from gefx.data.formats.label_file import attach_labels, labels_beside
from gefx.data.formats.text import suffix_of
from gefx.data.gaps import drop_padding
from gefx.data.options import NO_COLUMN, Options, make_options
from gefx.data.recordings import Recordings
from gefx.data.tables.clock import same_rate
from gefx.data.tables.interpret import interpret
from gefx.data.windows import as_points, cut_windows
from gefx.files import PathLike

CHUNK_VALUES = 1_000_000


def read(path: PathLike, *, layout: dict[str, Any] | None = None, **options: Any) -> Dataset:
    """Read a file of time series, a folder with a file to a recording, or "demo:trace".

    Formats: CSV and other delimited text (wide or long), UCR .tsv, .ts, .arff, .npy, .npz, each also
    gzipped; Parquet and xlsx. Most files need no option.

    layout          that of the training data (`Dataset.layout`), to read new data in the same way
    label, id, group, time
                    the column: its name, its number from 1, "first", "last", or "none"
    labels          a second file with the labels
    channels        the channels to keep, or names for channels that have none
    ignore          columns that are not signal
    table           "wide" (a case to a row) or "long" (a point in time to a row)
    window, stride  cut recordings into cases: points, or a duration such as "2s"
    rate            the sampling rate in Hz
    header, skip_rows, separator, decimal, encoding, time_format, sheet, channels_last
                    for when the file leaves these in doubt
    """
    settings = make_options(options, layout)
    source = os.fspath(path)
    file = demo_path(source) if source.startswith("demo:") else Path(source)
    # With a second file, the option names a column of that one.
    for_series = replace(settings, label=NO_COLUMN) if settings.labels else settings
    found = read_folder(file, for_series) if file.is_dir() else read_file(file, for_series)
    unlabelled = found.labels is None and found.point_labels is None and settings.label != NO_COLUMN
    if labels := settings.labels or (labels_beside(file) if unlabelled else None):
        found.layout.pop("label", None)
        attach_labels(found, labels, settings)
    data = _dataset(found, settings, source)
    if found.test is not None:
        data.test = _dataset(found.test, make_options(options, data.layout), source)
    return data


def read_chunks(
    path: PathLike, *, layout: dict[str, Any] | None = None, chunk_values: int = CHUNK_VALUES, **options: Any
) -> Iterator[Dataset]:
    """As `read`, but a wide text table or a .npy file comes in parts of about `chunk_values` numbers.

    Any other data comes whole. Where the parts have no ids, they are given their row numbers.
    """
    settings = make_options(options, layout)
    file = Path(path)
    parts = None
    if file.is_file() and not settings.labels and file.stat().st_size > chunk_values:
        if file.suffix.lower() == ".npy":
            parts = read_array_chunks(file, settings, chunk_values)
        elif suffix_of(file) not in SERIES_READERS | TABLE_READERS and settings.known.get("table") != "long":
            parts = _table_chunks(file, settings, chunk_values)
    if parts is None:
        yield read(path, layout=layout, **options)
        return
    done = 0
    with reading(file):
        for found in parts:
            if found.ids is None:
                found.ids = np.arange(done, done + len(found.series))
            done += len(found.series)
            yield _dataset(found, settings, str(path))


def _table_chunks(path: Path, options: Options, chunk_values: int) -> Iterator[Recordings]:
    """The first chunk settles what each column is, for all of them."""
    for table in read_delimited(path, options, chunk_values):
        found = interpret(table, options)
        if found.layout["table"] == "long":
            yield read_file(path, options)
            return
        if not table.headed:
            options = replace(
                options, **{role: found.layout.get(role, NO_COLUMN) for role in ("label", "id")}
            )
        options = replace(options, table="wide")
        yield found


def _dataset(found: Recordings, options: Options, source: str) -> Dataset:
    found = choose_channels(found, options, source)
    known = options.known
    layout = dict(found.layout)
    if options.rate and found.rate and not same_rate(options.rate, found.rate):
        layout["times_mislead"] = True  # as when they are in minutes; the next file's will be too
    found.rate = options.rate or (None if known.get("times_mislead") else found.rate) or known.get("rate")
    if options.window is None:
        unequal = "length" in known and known["length"] is None
        series = drop_padding(found.series, known.get("length"), unequal)
        data = Dataset(series, found.labels, found.ids, found.groups)
    else:
        layout["window"] = as_points(options.window, "window", found.rate, 2)
        layout["stride"] = as_points(
            layout["window"] if options.stride is None else options.stride, "stride", found.rate, 1
        )
        if found.times is None and found.point_labels is None:
            found.series = drop_padding(found.series, unequal=True)
        data = cut_windows(found, layout["window"], layout["stride"], training=not known)
    if len(data.X[0]) == 1:
        data.X = data.X[:, 0] if isinstance(data.X, np.ndarray) else [case[0] for case in data.X]
    remembered = {
        "channels": list(found.channels or ()),
        "rate": found.rate,
        "ignore": list(options.ignore),
        "time_format": options.time_format,
        "channels_last": options.channels_last,
    }
    layout |= {name: value for name, value in remembered.items() if value}
    layout["length"] = data.X.shape[-1] if isinstance(data.X, np.ndarray) else None
    return replace(data, channels=found.channels, rate=found.rate, layout=layout, notes=tuple(found.notes))

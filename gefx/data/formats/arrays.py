"""NumPy's .npy and .npz, and the demo data that tslearn ships as one."""

import importlib.util
import tokenize
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from gefx.data.classes import checked_labels
from gefx.data.formats.text import open_bytes
from gefx.data.labels import tidy_text
from gefx.data.names import listing
from gefx.data.options import NO_COLUMN, Options
from gefx.data.recordings import Recordings
from gefx.data.shapes import as_series, check_axes
from gefx.errors import DataError, GefxError

_DAMAGE = (
    ValueError,
    EOFError,
    SyntaxError,
    RuntimeError,
    MemoryError,
    tokenize.TokenError,
    zipfile.BadZipFile,
)
_KEYS = {
    "series": ("x", "data", "series"),
    "labels": ("y", "labels", "label"),
    "ids": ("ids", "id"),
    "groups": ("groups", "group"),
    "channels": ("channels",),
    "rate": ("rate", "fs"),
}


def demo_path(name: str) -> Path:
    """Where tslearn keeps the file. Importing tslearn to ask would take seconds."""
    if name.lower() != "demo:trace":
        raise DataError(f'There is no "{name}". The demo data is demo:trace.')
    package = importlib.util.find_spec("tslearn")
    if package is None or package.origin is None:
        raise DataError("demo:trace comes with tslearn, which is not installed: pip install tslearn")
    return Path(package.origin).parent / ".cached_datasets" / "Trace.npz"


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays by lower-case name; that of a .npy file is "x"."""
    with _as_data_error(path), open_bytes(path) as stream:
        loaded = np.load(stream)
        return (
            {"x": loaded} if isinstance(loaded, np.ndarray) else {key.lower(): loaded[key] for key in loaded}
        )


def read_arrays(path: Path, options: Options) -> Recordings:
    arrays = load_arrays(path)
    if len(arrays) == 1:
        arrays = {"x": next(iter(arrays.values()))}
    found = _split(arrays, "_train" if "x_train" in arrays else "", path, options)
    found.test = _split(arrays, "_test", path, options) if "x_test" in arrays else None
    return found


def read_array_chunks(path: Path, options: Options, chunk_values: int) -> Iterator[Recordings]:
    with _as_data_error(path):
        shape = np.load(path, mmap_mode="r").shape
    if len(shape) < 2 or not all(shape) or (len(shape) == 2 and _is_one_recording(shape, options)):
        yield read_arrays(path, options)
        return
    rows = max(chunk_values // int(np.prod(shape[1:])), 1)
    for start in range(0, shape[0], rows):
        # Mapped anew each time, so that the pages already read are given back.
        yield _split(
            {"x": np.array(np.load(path, mmap_mode="r")[start : start + rows])}, "", path, options, True
        )


def label_array(values: np.ndarray, source: str, options: Options) -> np.ndarray | None:
    found, codes = np.unique(values.ravel(), return_inverse=True)
    texts = np.array([tidy_text(label) for label in found], dtype=str)
    labels = checked_labels(texts, codes, lambda row: f"{source}, case {row}", strict=not options.known)
    return values.ravel() if labels is not None and values.dtype.kind in "biuf" else labels


@contextmanager
def _as_data_error(path: Path) -> Iterator[None]:
    try:
        yield
    except GefxError:
        raise
    except _DAMAGE as error:
        if "object" in str(error).lower() and "contains pickled" not in str(error):
            raise DataError(
                f"{path} holds Python objects, and loading those can run code. "
                "Save plain numbers or text; pad unequal cases with NaN."
            ) from error
        raise DataError(f"{path} is not a whole NumPy file, or is too large for memory.") from error


def _is_one_recording(shape: tuple[int, ...], options: Options) -> bool:
    """Whether a two-dimensional array is the channels of one recording, rather than cases."""
    if options.table:
        return options.table == "long"
    return options.channels_last or (bool(options.window) and shape[1] <= 64 and shape[0] > 4 * shape[1])


def _split(
    arrays: Mapping[str, Any], ending: str, path: Path, options: Options, rows_are_cases: bool = False
) -> Recordings:
    held = {
        part: arrays[name]
        for part, keys in _KEYS.items()
        for key in keys[::-1]
        if (name := key + ending * (part not in ("channels", "rate"))) in arrays
    }
    if "series" not in held:
        raise DataError(f'{path} has no array called "X". It has {listing(arrays)}.')
    channels = tuple(map(tidy_text, held["channels"].ravel())) if "channels" in held else None
    values = held["series"]
    if values.ndim == 1:
        values = values[None]
    elif values.ndim == 2 and not rows_are_cases and _is_one_recording(values.shape, options):
        values = (values.T if options.channels_last or values.shape[0] > values.shape[1] else values)[None]
    elif values.ndim == 3 and (options.channels_last or values.shape[2] == 1):
        values = values.transpose(0, 2, 1)
    else:
        check_axes(values.shape, channels or options.wanted_channels)
    found = Recordings(as_series(values), ["NumPy array"], channels=channels)
    for part in held.keys() & {"labels", "ids", "groups"}:
        if held[part].size != len(values):
            raise DataError(f"{path} has {held[part].size} {part} for {len(values)} cases.")
        setattr(
            found, part, held[part].ravel().astype(str if held[part].dtype.kind == "S" else held[part].dtype)
        )
    if "labels" in held:
        found.labels = None if options.label == NO_COLUMN else label_array(held["labels"], str(path), options)
    if "rate" in held:
        if (
            held["rate"].size != 1
            or held["rate"].dtype.kind not in "iuf"
            or not 0 < held["rate"].item() < np.inf
        ):
            raise DataError(f"{path}: the rate must be one positive number.")
        found.rate = float(held["rate"].item())
    return found

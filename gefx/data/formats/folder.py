"""A folder with a file to a recording, and a subfolder to a label."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gefx.data.channels import choose_channels
from gefx.data.classes import checked_labels
from gefx.data.formats.files import SUFFIXES, read_file
from gefx.data.formats.text import suffix_of
from gefx.data.labels import tidy_text, typed
from gefx.data.options import NO_COLUMN, Options
from gefx.data.recordings import Recordings
from gefx.data.tables.clock import same_rate
from gefx.errors import DataError

_NOT_DATA = (".", "~$", "__macosx", "readme", "license", "licence")


def read_folder(folder: Path, options: Options) -> Recordings:
    files = _files(folder, options)
    options = replace(options, table="long")
    parts = [_recording(files[0], options)]
    first = parts[0]
    alike = replace(options, channels=first.channels or ())
    for path in files[1:]:
        parts.append(_recording(path, alike))
        if len(parts[-1].series[0]) != len(first.series[0]):
            raise DataError(
                f"{path} has {len(parts[-1].series[0])} channel(s); {files[0]} has {len(first.series[0])}."
            )
        rate = parts[-1].rate
        if rate and first.rate and not options.rate and not same_rate(rate, first.rate):
            raise DataError(f"{path} is sampled at {rate:g} Hz, but {files[0]} at {first.rate:g} Hz.")
    names = [path.relative_to(folder) for path in files]
    found = replace(first, series=[part.series[0] for part in parts], ids=_ids(names))
    found.notes = [f"folder of {len(files)} files", *first.notes]
    for name in ("labels", "groups", "times", "point_labels"):
        held = [getattr(part, name) for part in parts]
        values = None if any(each is None for each in held) else [each[0] for each in held]
        setattr(found, name, np.array(values) if values and name in ("labels", "groups") else values)
    if any(part.point_labels for part in parts) and all(
        part.point_labels or part.labels is not None for part in parts
    ):
        found.point_labels = [
            (part.point_labels or [np.repeat(np.asarray(part.labels), part.series[0].shape[1])])[0]
            for part in parts
        ]
    if (
        found.labels is None
        and found.point_labels is None
        and options.label != NO_COLUMN
        and not options.labels
    ):
        subfolders, codes = np.unique(
            [tidy_text(name.parts[0]) if name.parent.name else "" for name in names], return_inverse=True
        )
        found.labels = checked_labels(
            subfolders, codes, lambda row: str(files[row]), strict=not options.known
        )
        found.notes += ["label from the subfolder"] * (found.labels is not None)
    return found


def _files(folder: Path, options: Options) -> list[Path]:
    files = sorted(
        path
        for path in folder.rglob("*")
        if suffix_of(path) in SUFFIXES
        and path.is_file()
        and not any(part.lower().startswith(_NOT_DATA) for part in path.relative_to(folder).parts)
        and not (options.labels and options.labels.resolve() == path.resolve())
    )
    if not files:
        raise DataError(f"{folder} holds no data files ({', '.join(sorted(SUFFIXES))}).")
    return files


def _recording(path: Path, options: Options) -> Recordings:
    found = read_file(path, options)
    if len(found.series) != 1:
        raise DataError(f"{path} holds {len(found.series)} cases. In a folder, each file is one recording.")
    if found.series[0].shape[1] == 1 and found.channels is None:  # the points stand in one row
        found.series = [found.series[0].T]
    elif found.series[0].shape[0] > max(found.series[0].shape[1], 64) and found.channels is None:
        raise DataError(f"{path} looks like a table of cases. In a folder, each file is one recording.")
    return choose_channels(found, options, str(path))


def _ids(names: list[Path]) -> np.ndarray:
    """The file's name without its extension or, where that is not unique, more of its path."""
    stems = [Path(name.as_posix().removesuffix(".gz")).with_suffix("") for name in names]
    choices = (
        [stem.name for stem in stems],
        [stem.as_posix() for stem in stems],
        [name.as_posix() for name in names],
    )
    return typed(
        np.array([tidy_text(each) for each in next(ids for ids in choices if len(set(ids)) == len(ids))])
    )

"""A folder with a file to a recording, and a subfolder to a label."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gefx.data.channels import choose_channels
from gefx.data.classes import checked_labels
from gefx.data.formats.files import SUFFIXES, read_file
from gefx.data.formats.text import suffix_of
from gefx.data.labels import encode, tidy_text, typed
from gefx.data.options import NO_COLUMN, Options
from gefx.data.recordings import Recordings
from gefx.data.tables.clock import same_rate
from gefx.errors import DataError

_NOT_DATA = (".", "~$", "__macosx", "readme", "license", "licence")


def read_folder(folder: Path, options: Options) -> Recordings:
    files = _files(folder, options)
    options = replace(options, table="long")
    first = _recording(files[0], options)
    parts = [first]
    for path in files[1:]:
        parts.append(part := _recording(path, replace(options, channels=first.channels or ())))
        if (count := len(part.series[0])) != len(first.series[0]):
            raise DataError(f"{path} has {count} channel(s); {files[0]} has {len(first.series[0])}.")
        if part.rate and first.rate and not options.rate and not same_rate(part.rate, first.rate):
            raise DataError(f"{path} is sampled at {part.rate:g} Hz, but {files[0]} at {first.rate:g} Hz.")
    names = [path.relative_to(folder) for path in files]
    labels, groups = _of_all(part.labels for part in parts), _of_all(part.groups for part in parts)
    changing = any(part.point_labels for part in parts)
    found = replace(
        first,
        series=[part.series[0] for part in parts],
        notes=[f"folder of {len(files)} file(s)", *first.notes],
        ids=_ids(names),
        labels=None if labels is None else np.array(labels),
        groups=None if groups is None else np.array(groups),
        times=_of_all(part.times for part in parts),
        point_labels=_of_all(map(_point_labels, parts)) if changing else None,
    )
    if labels is None and found.point_labels is None and options.label != NO_COLUMN:
        subfolders = [tidy_text(name.parts[0]) if name.parent.name else "" for name in names]
        found.labels = checked_labels(*encode(subfolders), lambda row: str(files[row]), not options.known)
        found.notes += [] if found.labels is None else ["label from the subfolder"]
    return found


def _of_all(held: Iterable[Any]) -> list[Any] | None:
    """Each file's one entry, if every file has one."""
    held = list(held)
    return None if any(each is None for each in held) else [each[0] for each in held]


def _point_labels(part: Recordings) -> list[np.ndarray] | None:
    return part.point_labels if part.labels is None else [np.repeat(part.labels, part.series[0].shape[1])]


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
    for ids in ([stem.name for stem in stems], map(Path.as_posix, stems), map(Path.as_posix, names)):
        texts = [tidy_text(each) for each in ids]
        if len(set(texts)) == len(texts):
            break
    return typed(np.array(texts))

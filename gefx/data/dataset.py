"""What a reader returns."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

Series = np.ndarray | list[np.ndarray]


@dataclass(eq=False, repr=False)
class Dataset:
    """Cases as they were read, with what is known about each.

    X         (cases, time), (cases, channels, time), or a list of per-case arrays of unequal length.
              Gaps are still NaN; padding has been dropped.
    y         a label per case, spelled as in the file
    ids       a name per case
    groups    the subject, machine or recording of each case; no fold splits one
    channels  the channels' names, as in the file
    rate      the sampling rate in Hz
    starts    for windows cut from recordings: the time at which each starts
    spans     for windows: (cases, 2), the first and the past-last point in the recording
    layout    how the file was read; `read(path, layout=...)` reads another in the same way
    test      the test split, where the data comes with one
    recordings  for windows: the recording that each was cut from
    notes     how the file was read, in words
    """

    X: Series
    y: np.ndarray | None = None
    ids: np.ndarray | None = None
    groups: np.ndarray | None = None
    channels: tuple[str, ...] | None = None
    rate: float | None = None
    starts: np.ndarray | None = None
    spans: np.ndarray | None = None
    layout: dict[str, Any] = field(default_factory=dict)
    test: "Dataset | None" = None
    recordings: np.ndarray | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        held = [
            name
            for name, value in vars(self).items()
            if value is not None and name not in ("layout", "notes")
        ]
        return f"Dataset({len(self)} cases; {', '.join(held)})"

    def take(self, rows: Any) -> "Dataset":
        """The cases at `rows`: positions, a mask or a slice."""
        per_case = ("X", "y", "ids", "groups", "starts", "spans", "recordings")
        return replace(self, **{name: take_rows(getattr(self, name), rows) for name in per_case})


def take_rows(values: Any, rows: Any) -> Any:
    """Index an array or a list alike; None stays None."""
    if isinstance(values, list):
        return [values[row] for row in np.arange(len(values))[rows]]
    return None if values is None else np.asarray(values)[rows]


def case_name(ids: np.ndarray | None, row: int) -> str:
    """How messages speak of a case: by its id, or else by its position from 0."""
    return f"case {row}" if ids is None else f'case "{ids[row]}"'

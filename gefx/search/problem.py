"""The training cases, and the task that their labels set."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gefx.data import Cases, Dataset, as_cases, find_labels, label_key, make_folds
from gefx.data.dataset import take_rows
from gefx.data.labels import encode
from gefx.errors import DataError
from gefx.registry import MULTI_CLASS, NORMAL_ONLY, ONE_CLASS
from gefx.registry.contracts import Folds

MIN_NORMAL = 3
FITNESS_FOLDS = 3
LARGEST, SMALLEST = 1e100, 1e-100


@dataclass(eq=False)
class Problem:
    """`labels` are codes from 0; in the one-class tasks 0 is normal. `names` become `Model.labels`."""

    task: str
    cases: Cases
    labels: np.ndarray
    names: np.ndarray
    groups: np.ndarray | None = None
    spans: np.ndarray | None = None
    rate: float | None = None
    layout: dict[str, Any] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> "Problem":
        groups, spans = take_rows(self.groups, rows), take_rows(self.spans, rows)
        return replace(
            self, cases=self.cases.take(rows), labels=self.labels[rows], groups=groups, spans=spans
        )

    def folds(self, count: int, rng: np.random.Generator) -> Folds:
        """(train, test) rows. Faults or classes too scarce to be folded are only ever trained on."""
        attempts = [self.labels] if self.task == MULTI_CLASS else [self.labels, self.labels != 0]
        for labels in attempts:
            try:
                return make_folds(labels, count, rng, self.groups, self.spans)
            except DataError:
                if self.task == MULTI_CLASS and np.bincount(labels).min() > 1:
                    raise
        folded = np.bincount(self.labels)[self.labels] > 1 if self.task == MULTI_CLASS else self.labels == 0
        rows, others = np.flatnonzero(folded), np.flatnonzero(~folded)
        folds = make_folds(
            self.labels[rows], count, rng, take_rows(self.groups, rows), take_rows(self.spans, rows)
        )
        return [
            (np.union1d(rows[train], self.apart(others, rows[test])), rows[test]) for train, test in folds
        ]

    def apart(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Those of `rows` that share no group with `others`."""
        return rows if self.groups is None else rows[~np.isin(self.groups[rows], self.groups[others])]

    def fitness_folds(self, count: int, rng: np.random.Generator) -> Folds:
        """In the one-class tasks, normal cases train, and faults that share no group with them test."""
        folds = self.folds(count, rng)
        if self.task == MULTI_CLASS:
            return folds
        faults, found = np.flatnonzero(self.labels), []
        for train, test in folds:
            normal = train[self.labels[train] == 0]
            test = np.union1d(test, self.apart(faults, normal))
            if 0 < np.count_nonzero(self.labels[test]) < len(test):
                found.append((normal, test))
        if not found:
            raise DataError(
                "No fold holds both normal cases and faults without splitting a group. Add groups."
            )
        return found


def _checked_labels(y: Any, count: int) -> np.ndarray:
    labels = np.asarray(y)
    if labels.shape not in ((count,), (count, 1)):
        raise DataError(
            f"There are {count} cases, but y has shape {labels.shape}: give one label for each case."
        )
    labels = labels.ravel()
    if labels.dtype.kind in "fO":
        missing = np.isin(labels.astype(str), ["nan", "None", "<NA>", "inf", "-inf"])
        if missing.any():
            raise DataError(f"Input y contains NaN or a missing label, at case {np.argmax(missing)}.")
    if labels.dtype.kind == "f" and (labels % 1).any() and len(np.unique(labels)) > max(2, count // 2):
        raise DataError(
            "Unknown label type: y is continuous, like a regression target. gefx needs class labels."
        )
    return labels


def _classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels as they were spelled, and each case's code. 1 and "1.0" are one class."""
    if labels.dtype == object and len({type(label) for label in labels.tolist()}) == 1:
        labels = np.array(labels.tolist())
    found, codes = encode(labels)
    first: dict[str, int] = {}
    same = [first.setdefault(label_key(label), place) for place, label in enumerate(found)]
    kept, merged = np.unique(same, return_inverse=True)
    return found[kept], merged[codes]


def _check_size(cases: Cases) -> None:
    if (shortest := cases.lengths.min()) < 2:
        raise DataError(
            "A series needs at least 2 points; "
            f"{cases.name(int(cases.lengths.argmin()))} has {shortest} (n_features = 1)."
        )
    parts = cases.series if isinstance(cases.series, list) else [cases.series]
    low, high = min(float(part.min()) for part in parts), max(float(part.max()) for part in parts)
    if low == high:
        raise DataError(f"Every value in the data is {low:g}, so no formula can tell its cases apart.")
    if not SMALLEST < (size := max(-low, high)) < LARGEST:
        raise DataError(
            f"The values reach {size:.1g}; a search needs {SMALLEST:g} to {LARGEST:g}. "
            "Change the data's units."
        )


def make_problem(data: Dataset, normal: Any = "auto") -> Problem:
    """Check the data, and let its labels and `normal` decide the task."""
    cases = as_cases(data)
    count = len(cases)
    if data.groups is not None and np.shape(data.groups) != (count,):
        raise DataError(
            f"There are {count} cases, but groups has shape {np.shape(data.groups)}: give one for each case."
        )
    if data.rate is not None and not (
        isinstance(data.rate, int | float | np.number) and 0 < data.rate < np.inf
    ):
        raise DataError(f"The sampling rate must be a positive number of Hz; got {data.rate!r}.")
    task, names, labels = NORMAL_ONLY, np.array([]), np.zeros(count, dtype=np.int64)
    automatic = isinstance(normal, str) and normal == "auto"
    if normal is not None and data.y is not None:
        names, labels = _classes(_checked_labels(data.y, count))
        if automatic:
            task = MULTI_CLASS if len(names) > 1 else NORMAL_ONLY
        else:
            is_normal = find_labels(normal, names)
            task = NORMAL_ONLY if is_normal.all() else ONE_CLASS
            names, labels = names[is_normal], (np.cumsum(~is_normal) * ~is_normal)[labels]
    elif normal is not None and not automatic:
        raise DataError(
            f'"{normal}" is to be normal, but the data has no labels. Leave normal out to use every case.'
        )
    sizes = np.bincount(labels)
    if task == MULTI_CLASS and sizes.min() < 2:
        raise DataError(
            f'Class "{names[sizes.argmin()]}" has 1 case (n_samples = 1), too few to validate. '
            "Drop it or add cases."
        )
    if task != MULTI_CLASS and sizes[0] < MIN_NORMAL:
        raise DataError(
            f"There are too few normal cases to validate (n_samples = {sizes[0]}); "
            f"at least {MIN_NORMAL} are needed."
        )
    _check_size(cases)
    groups = None if data.groups is None else encode(data.groups)[1]
    return Problem(
        task, cases, labels, names, groups, data.spans, data.rate and float(data.rate), data.layout
    )

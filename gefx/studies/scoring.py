"""What every method in a comparison is given, and how its answers are scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gefx.data import Dataset, label_key
from gefx.data.labels import encode
from gefx.model import auroc
from gefx.search import Settings


@dataclass(frozen=True)
class Task:
    """One-class, with these labels as normal; or multi-class, if there are none."""

    normal: tuple[str, ...] = ()

    @property
    def metric(self) -> str:
        return "auroc" if self.normal else "accuracy"

    def targets(self, labels: Any) -> np.ndarray:
        """For each case, whether it is normal; or its label, spelled one way."""
        found, codes = encode(labels)
        keys = np.array([label_key(label) for label in found])
        return (np.isin(keys, self.normal) if self.normal else keys)[codes]

    def references(self, labels: Any) -> np.ndarray:
        """A mask of the training cases that may be a nearest neighbour."""
        return self.targets(labels) if self.normal else np.ones(len(labels), dtype=bool)

    def nearest(self, distances: np.ndarray, reference_labels: np.ndarray) -> np.ndarray:
        """What 1NN answers, from (cases, references): a distance from normal, or a label."""
        return distances.min(axis=1) if self.normal else reference_labels[distances.argmin(axis=1)]

    def score(self, answers: np.ndarray, labels: Any) -> float:
        """The AUROC of distances from normal, or the accuracy of predicted labels."""
        if self.normal:
            return auroc(answers, ~self.targets(labels))
        return float(np.mean(self.targets(answers) == self.targets(labels)))


class Outcome(NamedTuple):
    """How a method did on one task. `features` is None for one that keeps whole series."""

    score: float
    features: int | None
    note: str = ""


Report = Callable[[float], None]  # takes the share of a method's work that is done

# (train, test, tasks, settings, report). The cases are finite and shaped (channels, time). Work that
# does not depend on the task is done once for all of them.
Method = Callable[[Dataset, Dataset, Sequence[Task], Settings, Report], list[Outcome]]


def labels_of(data: Dataset) -> np.ndarray:
    assert data.y is not None
    return data.y


def unreported(done: float) -> None:
    """The Report of work that nobody watches."""

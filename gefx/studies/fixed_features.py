"""The baselines that compute a fixed set of features in each segment, and use 1NN on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gefx.compute import Formula, Program
from gefx.data import Cases, Dataset
from gefx.search import Settings
from gefx.search.parallel import run_all
from gefx.search.presets import PAPER_PRIMITIVES
from gefx.studies.scoring import Outcome, Report, Task, labels_of
from gefx.studies.segments import cut

CASES_IN_A_PIECE = 256


def primitives(windows: list[np.ndarray]) -> np.ndarray:
    """The paper's 17 primitives, as (windows, 17)."""
    series = [window[None] for window in windows]
    alike = len({len(window) for window in windows}) == 1
    program = Program([Formula(f"{name}(x)").tree for name in PAPER_PRIMITIVES], ("x",), None)
    return program(Cases(np.stack(series) if alike else series))


def catch22(windows: list[np.ndarray]) -> np.ndarray:
    """The catch22 features, as (windows, 22)."""
    from pycatch22 import catch22_all

    # pycatch22 crashes the process on tiny values. Its features ignore scale, and a power of two is exact.
    scaled = (np.ldexp(window, -np.frexp(np.abs(window).max())[1]) for window in windows)
    return np.array([catch22_all(window.tolist())["values"] for window in scaled])


def _pieces(count: int) -> list[slice]:
    return [slice(start, start + CASES_IN_A_PIECE) for start in range(0, count, CASES_IN_A_PIECE)]


def nearest_by_features(train: np.ndarray, labels: np.ndarray, test: np.ndarray, task: Task) -> np.ndarray:
    """What Euclidean 1NN answers for `test`, with features standardised on the cases that it keeps."""
    from scipy.spatial.distance import cdist
    from sklearn.preprocessing import StandardScaler

    kept = task.references(labels)
    scaler = StandardScaler().fit(train[kept])
    references, tested = scaler.transform(train[kept]), scaler.transform(test)
    return np.concatenate(
        [task.nearest(cdist(tested[rows], references), labels[kept]) for rows in _pieces(len(test))]
    )


@dataclass(frozen=True)
class FixedFeatures:
    describe: Callable[[list[np.ndarray]], np.ndarray]
    segment: Callable[[Sequence[np.ndarray], np.random.Generator], np.ndarray]

    def _features(self, data: Dataset, rows: slice, bounds: np.ndarray) -> np.ndarray:
        values = np.hstack([self.describe(windows) for windows in cut(list(data.X[rows]), bounds)])
        return np.clip(np.nan_to_num(values), -1e100, 1e100)  # so that their squares stay finite

    def __call__(
        self, train: Dataset, test: Dataset, tasks: Sequence[Task], settings: Settings, report: Report
    ) -> list[Outcome]:
        bounds = self.segment(list(train.X), np.random.default_rng(settings.seed))
        pieces = [(data, rows, bounds) for data in (train, test) for rows in _pieces(len(data))]
        found = []
        for values in run_all(self._features, pieces, settings.n_jobs):
            found.append(values)
            report(len(found) / len(pieces))
        known, unknown = np.split(np.vstack(found), [len(train)])
        note = f"{len(bounds) - 1} segments" if len(bounds) > 2 else ""
        answers = [nearest_by_features(known, labels_of(train), unknown, task) for task in tasks]
        return [
            Outcome(task.score(answer, test.y), known.shape[1], note)
            for task, answer in zip(tasks, answers, strict=True)
        ]

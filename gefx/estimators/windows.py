"""Statistics over sliding windows, as a scikit-learn transformer."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from gefx.compute import Formula
from gefx.data import as_cases
from gefx.errors import SettingsError
from gefx.estimators.base import Evolved
from gefx.model import Features, Model
from gefx.model.features import flatten
from gefx.registry import NORMAL_ONLY
from gefx.search.sliding import statistic_trees, window_size

OUTPUTS = ("interleaved", "channels")


class WindowFeatures(Evolved):
    """Slide a window along each case, and compute statistics in it.

    length, stride: in points. By default a window is a 25th of a case, and moves by half its length.
    statistics: "basic", "extended", or a list of those, primitives' names and formulas.
    output: "interleaved" gives (cases, windows * statistics), window after window;
        "channels" gives (cases, statistics, windows), on which a network trains fastest.
    standardise: scale each statistic by its mean and standard deviation over the training windows.
    rate, channels, n_jobs: as for `FeatureExtractor`.
    """

    def __init__(
        self,
        length: int | None = None,
        stride: int | None = None,
        statistics: Any = "basic",
        output: str = "interleaved",
        *,
        standardise: bool = True,
        rate: float | None = None,
        channels: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.length, self.stride, self.statistics, self.output = length, stride, statistics, output
        self.standardise, self.rate, self.channels, self.n_jobs = standardise, rate, channels, n_jobs

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn each statistic's scale. Labels play no part."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> np.ndarray:
        """As `fit` and then `transform`, computing the statistics once."""
        raw = self._fit(X)
        return self._arranged(self.model_.features.standardise(raw))

    def transform(self, X: Any) -> np.ndarray:
        """The statistics in each whole window, in the order of `formulas_`."""
        return self._arranged(self._model_for(X).features(X, self.n_jobs))

    def _arranged(self, values: np.ndarray) -> np.ndarray:
        return values if self.output == "channels" else flatten(values)

    def _fit(self, X: Any) -> np.ndarray:
        if self.output not in OUTPUTS:
            raise SettingsError(f'output must be "interleaved" or "channels"; got {self.output!r}.')
        data = self.dataset(X)
        cases = as_cases(data)
        sliding = window_size(cases, self.length, self.stride)
        trees = statistic_trees(self.statistics, cases.channels)
        features = Features(
            formulas=[Formula(tree, cases.channels, data.rate) for tree in trees],
            channels=cases.channels,
            named=cases.named,
            length=int(cases.lengths[0]),
            rate=data.rate,
            centre=np.zeros(len(trees)),
            scale=np.ones(len(trees)),
            sliding=sliding,
        )
        raw = features.raw(cases, self.n_jobs)
        if self.standardise:
            centre, spread = raw.mean(axis=(0, 2)), raw.std(axis=(0, 2))
            varies = spread > 1e-13 * np.abs(centre)  # by more than rounding
            features = replace(features, centre=centre, scale=np.where(varies, spread, 1.0))
        settings = {"preset": "windows", "transformer": self.get_params()}
        run = {"cases": len(cases), "gaps": cases.gaps, "candidates": 0}
        self._adopt(
            Model(NORMAL_ONLY, features, np.array([]), settings=settings, layout=data.layout, run=run), X
        )
        return raw

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """The fitted transformer that `save` wrote."""
        return cls(**model.settings["transformer"])._adopt(model)

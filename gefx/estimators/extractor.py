"""Features alone, for any model downstream."""

from dataclasses import replace
from typing import Any

from gefx.estimators.base import Evolved
from gefx.evolution import Search
from gefx.search import Settings


class FeatureExtractor(Evolved):
    """Evolve a few readable features of time series.

    `X` is (cases, time), (cases, channels, time), a list of per-case arrays, a DataFrame with a case in
    each row, or a Dataset.

    Parameters
    ----------
    n_features : how many features, or "auto" to stop when held-out quality stops rising.
    normal : the label, or labels, of normal cases; the others are known faults. None takes every case as
        normal and ignores `y`. "auto" is multi-class with several labels, and otherwise as None.
    preset : "default", "paper" or "windows". It supplies whatever is left as None.
    grammar : the name of a built-in grammar, or the path of a .lark file.
    fitness, classifier : names of plugins. `classifier` may also be a scikit-learn estimator.
    search : a `gefx.Search` with the hyperparameters of the evolution.
    random_state : the same seed gives the same features, whatever `n_jobs` is.
    n_jobs : how many cores to use; -1 is all.
    packs : packs, or installed plugins, whose primitives and views join the search.
    keep : formulas that become the first features, for the search to build around.
    start_from : formulas that join the first generation.
    time_limit : seconds for the whole fit. Results then depend on the machine's speed.
    rate, channels : the sampling rate in Hz and the channels' names, for arrays.
    windows : with preset="windows", a dict of "length", "stride" and "statistics".

    Attributes
    ----------
    formulas_ : a `gefx.Formula` for each feature.
    n_candidates_ : how many distinct formulas were scored, summed over the features.
    model_ : the `gefx.Model` that `save` writes.
    """

    def __init__(
        self,
        n_features: int | str = 3,
        normal: Any = "auto",
        preset: str = "default",
        grammar: Any = None,
        fitness: Any = None,
        classifier: Any = None,
        search: Search | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        *,
        packs: Any = None,
        keep: Any = None,
        start_from: Any = None,
        time_limit: float | None = None,
        rate: float | None = None,
        channels: Any = None,
        windows: Any = None,
    ) -> None:
        self.n_features, self.normal, self.preset, self.grammar = n_features, normal, preset, grammar
        self.fitness, self.classifier, self.search, self.random_state = (
            fitness,
            classifier,
            search,
            random_state,
        )
        self.n_jobs, self.packs, self.keep, self.start_from = n_jobs, packs, keep, start_from
        self.time_limit, self.rate, self.channels, self.windows = time_limit, rate, channels, windows

    def settings(self) -> Settings:
        return replace(super().settings(), features_only=True)

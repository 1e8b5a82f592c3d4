"""Tuning as a scikit-learn meta-estimator."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from gefx.errors import GefxWarning, SettingsError
from gefx.estimators import Classifier, Detector, FeatureExtractor
from gefx.estimators.base import seed_of
from gefx.files import PathLike
from gefx.search import make_problem
from gefx.studies.tuning import Options, tune


def _passed_on(name: str) -> Callable[..., Any]:
    def method(self: "Tuner", *arguments: Any, **keywords: Any) -> Any:
        check_is_fitted(self, "best_estimator_")
        return getattr(self.best_estimator_, name)(*arguments, **keywords)

    method.__name__, method.__doc__ = name, f"`best_estimator_.{name}`."
    return available_if(lambda tuner: tuner.refit and hasattr(tuner.estimator, name))(method)


class Tuner(MetaEstimatorMixin, BaseEstimator):
    """Search an estimator's hyperparameters with Optuna, and keep its own unless others are clearly better.

    Parameters
    ----------
    estimator : a FeatureExtractor, Detector or Classifier. Its settings are the defaults and the first trial.
    n_trials : trials in the study, earlier ones included. By default 30, or what `time_limit` allows.
    space : edits to the usual space, by name: (low, high), {"low": ..., "high": ..., "log": True}, a list of
        choices, or None to leave a setting alone.
    cv : folds that a trial is scored on.
    time_limit : seconds for the trials and for measuring the best one again; the last fit is extra.
    max_candidates : the most that a trial may score for a feature. By default, what the estimator does.
    batch_size : trials drawn at a time. Results depend on this, and never on `n_jobs`.
    study, study_name : a journal file or a database URL to keep the study in, and its name there.
    refit : whether to fit `best_estimator_` on all the data.
    random_state, n_jobs : by default, the estimator's.

    Attributes
    ----------
    best_estimator_, best_params_ : the answer, and the parameters in which it differs from `estimator`.
    verdict_ : `.defaults`, `.tuned`, `.gain` and `.noise` of the best trial on fresh folds and seeds;
        None if no trial outscored the defaults.
    importances_ : each setting's share in the differences among trials.
    study_ : the Optuna study.
    """

    def __init__(
        self,
        estimator: Any,
        n_trials: int | None = None,
        *,
        space: Mapping[str, Any] | None = None,
        cv: int = Options.cv,
        time_limit: float | None = None,
        max_candidates: int | None = None,
        batch_size: int = Options.batch_size,
        study: PathLike | None = None,
        study_name: str = Options.study_name,
        refit: bool = True,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator, self.n_trials, self.space, self.cv = estimator, n_trials, space, cv
        self.time_limit, self.max_candidates, self.batch_size = time_limit, max_candidates, batch_size
        self.study, self.study_name, self.refit = study, study_name, refit
        self.random_state, self.n_jobs = random_state, n_jobs

    def __sklearn_tags__(self) -> Any:
        return get_tags(self.estimator)

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """After Ctrl-C the tuner holds the result of the trials so far, and nothing is refitted."""
        if not isinstance(self.estimator, FeatureExtractor | Detector | Classifier):
            raise SettingsError(
                f"A Tuner needs a FeatureExtractor, Detector or Classifier; got {self.estimator!r}."
            )
        options = Options(**{field.name: getattr(self, field.name) for field in fields(Options)})
        state = self.estimator.random_state if self.random_state is None else self.random_state
        seed = (
            0 if state is None and self.study is not None else seed_of(state)
        )  # a kept study keeps its folds
        best = clone(self.estimator).set_params(n_jobs=self.n_jobs or self.estimator.n_jobs)
        if best.random_state is None:
            best.set_params(random_state=seed)
        settings = replace(best.settings(), seed=seed)
        problem = make_problem(best.dataset(X, y, groups), settings.normal)
        best._check_task(problem)
        tuning = tune(problem, settings, options)
        self.study_, self.verdict_, self.importances_ = tuning.study, tuning.verdict, tuning.importances
        self.best_params_ = tuning.space.parameters_at(tuning.changes)
        self.best_estimator_ = best.set_params(**self.best_params_)
        if tuning.interrupted:
            raise KeyboardInterrupt
        if tuning.challenger is not None and tuning.verdict is None:
            message = "The time ran out before the best trial was measured again, so the defaults stay."
            warnings.warn(message, GefxWarning, stacklevel=2)
        if self.refit:
            best.fit(X, y, groups)
        return self

    @property
    def classes_(self) -> np.ndarray:
        return self.best_estimator_.classes_

    transform = _passed_on("transform")
    get_feature_names_out = _passed_on("get_feature_names_out")
    predict = _passed_on("predict")
    predict_proba = _passed_on("predict_proba")
    decision_function = _passed_on("decision_function")
    score_samples = _passed_on("score_samples")
    score = _passed_on("score")
    save = _passed_on("save")

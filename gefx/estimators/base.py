"""What the three estimators share."""

from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from gefx.data import Dataset
from gefx.errors import DataError
from gefx.estimators.foreign import as_plugin
from gefx.estimators.notebook import formulas_html
from gefx.files import PathLike
from gefx.model import Model, save_model
from gefx.registry.luggage import Luggage
from gefx.search import Interrupted, Problem, Settings, fit_model, make_problem


def seed_of(random_state: Any) -> int:
    """A whole number stays as it is, so that `random_state=3` and `--seed 3` give the same model."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(1 << 31))
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(1 << 31))


class Evolved(TransformerMixin, BaseEstimator):
    """An estimator whose fit evolves features. All that it learns is in `model_`."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """scikit-learn's own worker processes must search with the user's plugins too."""
        return super().__getstate__() | {"_plugins": Luggage()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({name: value for name, value in state.items() if name != "_plugins"})

    def settings(self) -> Settings:
        """The parameters, as the search takes them."""
        known = {field.name for field in fields(Settings)}
        given = {name: value for name, value in self.get_params(deep=False).items() if name in known}
        return Settings.from_dict(
            given | {"seed": seed_of(self.random_state), "classifier": as_plugin(self.classifier)}
        )

    def dataset(self, X: Any, y: Any = None, groups: Any = None) -> Dataset:
        """The arguments of `fit` as one Dataset. What is given here overrides what a Dataset brings."""
        given = {"y": y, "groups": groups, "rate": self.rate, "channels": self.channels}
        data = X if isinstance(X, Dataset) else Dataset(X)
        return replace(data, **{name: value for name, value in given.items() if value is not None})

    def _check_task(self, problem: Problem) -> None:
        """Refuse a task that this estimator cannot do."""

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Evolve the features. `X` may be a Dataset, which brings its own labels, groups, channels and rate.

        After Ctrl-C the estimator holds the features that were finished.
        """
        settings = self.settings()
        problem = make_problem(self.dataset(X, y, groups), settings.normal)
        self._check_task(problem)
        try:
            return self._adopt(fit_model(problem, settings), X)
        except Interrupted as interrupted:
            self._adopt(interrupted.model, X)
            raise

    def _adopt(self, model: Model, X: Any = None) -> Self:
        for stale in "feature_names_in_", "n_features_in_":
            if hasattr(self, stale):
                delattr(self, stale)
        if hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True)
        elif model.features.length is not None:
            channels = len(model.features.channels)
            self.n_features_in_ = channels if channels > 1 else model.features.length
        self.model_, self.formulas_, self.n_candidates_ = model, model.formulas, model.run["candidates"]
        return self

    def _model_for(self, X: Any) -> Model:
        """The fitted model, once `X` has passed scikit-learn's checks of its columns."""
        if not hasattr(self, "model_"):
            check_is_fitted(self)
        features = self.model_.features
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_") and features.length is not None:
            validate_data(self, X, reset=False, skip_check_array=True)
        shape: Any = getattr(X, "shape", ())
        if len(shape) == 2 and len(features.channels) == 1 and shape[1] < (features.length or 0):
            raise DataError(
                f"This model needs series of {features.length} points: X has {shape[1]} features, "
                f"but {type(self).__name__} is expecting {features.length} features as input."
            )
        return self.model_

    def transform(self, X: Any) -> np.ndarray:
        """The features, standardised as on the training data. `formulas_[i](X)` gives the raw values."""
        return self._model_for(X).transform(X, self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """f1, f2, ..., in the order of `formulas_`."""
        check_is_fitted(self)
        if input_features is not None:
            if not np.array_equal(input_features, getattr(self, "feature_names_in_", input_features)):
                raise DataError("input_features is not equal to feature_names_in_.")
            if len(input_features) != getattr(self, "n_features_in_", len(input_features)):
                raise DataError(f"input_features should have length equal to {self.n_features_in_}.")
        return np.array(self.model_.features.names, dtype=object)

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for `gefx.load` and the command line."""
        check_is_fitted(self)
        save_model(self.model_, path)

    def _repr_html_inner(self) -> str:
        return super()._repr_html_inner() + (formulas_html(self.model_) if hasattr(self, "model_") else "")

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle = super()._repr_mimebundle_(**options)
        return bundle | {"text/html": self._repr_html_inner()} if "text/html" in bundle else bundle

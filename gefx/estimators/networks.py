"""FCN and ResNet as scikit-learn classifiers, for raw series or window features."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gefx.errors import DataError
from gefx.plugins.deep import backend
from gefx.plugins.deep.schedule import Schedule


class _Network(ClassifierMixin, BaseEstimator):
    architecture: str

    def __init__(
        self,
        *,
        max_epochs: int = Schedule.max_epochs,
        patience: int = Schedule.patience,
        learning_rate: float = Schedule.learning_rate,
        min_learning_rate: float = Schedule.min_learning_rate,
        batch_size: int = Schedule.batch_size,
        validation_fraction: float = Schedule.validation_fraction,
        progress: bool | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.max_epochs = max_epochs
        self.patience = patience
        self.learning_rate = learning_rate
        self.min_learning_rate = min_learning_rate
        self.batch_size = batch_size
        self.validation_fraction = validation_fraction
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Train on (cases, time) or (cases, channels, time). Each channel is standardised first."""
        schedule = Schedule(**{field.name: getattr(self, field.name) for field in fields(Schedule)})
        X, y = validate_data(self, X, y, allow_nd=True, dtype=np.float64)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.state_ = backend().fit(
            self.architecture, _with_channels(X), labels, rng, schedule, self.progress
        )
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """(cases, classes), in the order of `classes_`; float32, as the network computes."""
        check_is_fitted(self, "state_")
        X = validate_data(self, X, allow_nd=True, dtype=np.float64, reset=False)
        return backend().probabilities(self.architecture, self.state_, _with_channels(X)).astype(np.float32)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest label of each case."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def history_(self) -> np.ndarray:
        """A row for each epoch: the learning rate, the training loss and the validation loss."""
        return self.state_["history"]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags


def _with_channels(X: np.ndarray) -> np.ndarray:
    if X.ndim > 3 or not X.size:
        raise DataError(f"Expected (cases, time) or (cases, channels, time); got shape {X.shape}.")
    return X[:, None] if X.ndim == 2 else X


class FCN(_Network):
    """A fully convolutional network: 128, 256 and 128 filters of 8, 5 and 3 points.

    max_epochs: the most epochs, over all stages.
    patience: a stage ends after this many epochs without a lower validation loss.
    learning_rate, min_learning_rate: each stage restarts from the best weights at half the rate
        of the last, from the one down to the other. Make them equal for a single stage.
    batch_size: cases in a step of Adam.
    validation_fraction: the share of each class that is held out for early stopping.
    progress: whether to show it on stderr; by default, only on a terminal.
    """

    architecture = "fcn"


class ResNet(_Network):
    """Three residual blocks of 64, 128 and 128 filters. The options are those of `FCN`."""

    architecture = "resnet"

"""FCN and ResNet as scikit-learn classifiers, for raw series or window features."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gefx.data import make_folds
from gefx.errors import DataError, ModelError, import_extra
from gefx.estimators.base import seed_of
from gefx.files import PathLike, atomic_text
from gefx.plugins.deep import backend
from gefx.plugins.deep.schedule import Schedule

FORMAT = "gefx network 1"
STATE = ("mean", "scale", "classes", "weights", "history")
LEARNED = ("classes_", "n_features_in_", "feature_names_in_")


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
        random_state: Any = None,
    ) -> None:
        self.max_epochs = max_epochs
        self.patience = patience
        self.learning_rate = learning_rate
        self.min_learning_rate = min_learning_rate
        self.batch_size = batch_size
        self.validation_fraction = validation_fraction
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on (cases, time) or (cases, channels, time). Each channel is standardised first.

        With `groups`, the cases that are held out for early stopping are whole groups.
        """
        schedule = Schedule(**{field.name: getattr(self, field.name) for field in fields(Schedule)})
        X, y = validate_data(self, X, y, allow_nd=True, dtype=np.float64)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        rng = np.random.default_rng(seed_of(self.random_state))
        folds = max(2, round(1 / schedule.validation_fraction))
        split = None if groups is None else make_folds(labels, folds, rng, groups)[0]
        self.state_ = backend().fit(
            self.architecture, _with_channels(X), labels, rng, schedule, self.progress, split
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

    def save(self, path: PathLike) -> None:
        """Write a safetensors file, for `gefx.load`."""
        check_is_fitted(self, "state_")
        seed = int(self.random_state) if isinstance(self.random_state, int | np.integer) else None
        learned = {name: vars(self).get(name) for name in LEARNED}
        about = [self.architecture, self.get_params() | {"random_state": seed}, learned]
        metadata = {FORMAT: json.dumps(about, default=lambda value: value.tolist())}
        with atomic_text(path) as stream:
            stream.buffer.write(import_extra("safetensors.numpy", "deep").save(self.state_, metadata))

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


def load_network(path: PathLike) -> FCN | ResNet:
    """The network that `save` wrote. No code is run."""
    safetensors = import_extra("safetensors", "deep")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            architecture, parameters, learned = json.loads(file.metadata()[FORMAT])
            network = {"fcn": FCN, "resnet": ResNet}[architecture](**parameters)
            network.state_ = {name: file.get_tensor(name) for name in STATE}
        network.classes_, network.n_features_in_ = np.array(learned["classes_"]), learned["n_features_in_"]
        if learned["feature_names_in_"] is not None:
            network.feature_names_in_ = np.array(learned["feature_names_in_"], dtype=object)
    except (safetensors.SafetensorError, OSError, ValueError, TypeError, KeyError) as error:
        raise ModelError(f"{path} is damaged, or is not a network that gefx saved: {error}") from None
    return network


def holds_tensors(path: PathLike) -> bool:
    """Whether a file starts as safetensors does: a header's length in eight bytes, then the header."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as stream:
        return stream.read(9)[4:] == b"\0\0\0\0{"

"""The `fcn` and `resnet` classifiers. They need the `deep` extra, which is imported only on use."""

from importlib import import_module
from types import ModuleType

import numpy as np

import gefx
from gefx.errors import import_extra
from gefx.plugins.deep.schedule import Schedule, Split


def backend() -> ModuleType:
    """The module that fits and applies networks, or an error that names the extra."""
    import_extra("torch", "deep")
    import_extra("safetensors", "deep")
    return import_module("gefx.plugins.deep.state")


class _NetworkClassifier:
    architecture: str
    sequences = True
    require = staticmethod(backend)

    @classmethod
    def fit_classes(
        cls, features: np.ndarray, labels: np.ndarray, rng: np.random.Generator
    ) -> dict[str, np.ndarray]:
        return backend().fit(cls.architecture, features, labels, rng, Schedule())

    @classmethod
    def fit_split(
        cls, features: np.ndarray, labels: np.ndarray, split: Split, rng: np.random.Generator
    ) -> dict[str, np.ndarray]:
        return backend().fit(cls.architecture, features, labels, rng, Schedule(), split=split)

    @classmethod
    def probabilities(cls, state: dict[str, np.ndarray], features: np.ndarray) -> np.ndarray:
        return backend().probabilities(cls.architecture, state, features)


@gefx.classifier(name="fcn")
class FullyConvolutional(_NetworkClassifier):
    """A fully convolutional network over window features. Needs the deep extra."""

    architecture = "fcn"


@gefx.classifier(name="resnet")
class ResidualNetwork(_NetworkClassifier):
    """A residual network over window features. Needs the deep extra."""

    architecture = "resnet"

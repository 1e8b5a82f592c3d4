"""How long and how fast a network is trained. Needs no torch."""

from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from gefx.errors import SettingsError

Split = tuple[np.ndarray, np.ndarray]  # the rows to train on, and those to validate on


@dataclass(frozen=True)
class Schedule:
    """The training settings; `gefx.FCN` describes each."""

    max_epochs: int = 2000
    patience: int = 50
    learning_rate: float = 1e-3
    min_learning_rate: float = 1e-4
    batch_size: int = 16
    validation_fraction: float = 0.2

    def __post_init__(self) -> None:
        for name, least in (("max_epochs", 1), ("patience", 1), ("batch_size", 2)):
            value = getattr(self, name)
            if not isinstance(value, Integral) or int(value) < least:
                raise SettingsError(f"{name} must be a whole number, {least} or more; got {value!r}.")
        for name in ("learning_rate", "min_learning_rate", "validation_fraction"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not 0 < float(value) < 1:
                raise SettingsError(f"{name} must be a number above 0 and below 1; got {value!r}.")

    def rates(self) -> list[float]:
        """The learning rate of each stage: halved each time, down to the lowest."""
        rates = [self.learning_rate]
        while rates[-1] > self.min_learning_rate:
            rates.append(max(rates[-1] / 2, self.min_learning_rate))
        return rates
